/* The C++ runtime's __cxa_demangle. */
#ifndef ST_BASE_DEMANGLER_H
#define ST_BASE_DEMANGLER_H

#include <stddef.h>

typedef char *st_demangler(const char *mangled, char *buffer, size_t *length, int *status);

/* We borrow the host's runtime and load none, so it may be NULL. It takes the loader's lock. */
st_demangler *st_find_demangler(void);

#endif
