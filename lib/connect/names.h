/* One copy of each name that the program has used, for any thread. Copies live as long as the
 * process, and equal names are equal pointers. */
#ifndef ST_CONNECT_NAMES_H
#define ST_CONNECT_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* These give NULL for NULL, past the limits and without memory. The core counts a step of that
 * name as a `limit` problem. They keep errno. */
const char *st_connect_name(const char *text);
const char *st_connect_wide_name(const wchar_t *text);

/* A Kokkos kernel's label, demangled if it is a type's name. */
const char *st_connect_kernel_name(const char *label);

/* The copy, if there is one already. */
const char *st_connect_find_name(const char *text);

/* Whether a range of this name has enclosed anything. Both take a copy from above, not NULL. */
void st_connect_note_enclosing(const char *name);
bool st_connect_encloses(const char *name);

#endif
