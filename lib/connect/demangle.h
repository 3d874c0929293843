/* Kokkos labels an unlabelled kernel with its functor's mangled type, and "/" and its tag's. */
#ifndef ST_CONNECT_DEMANGLE_H
#define ST_CONNECT_DEMANGLE_H

/* The readable form, for the caller to free, or NULL if the label is to stay as it is. */
char *st_demangle_label(const char *label);

#endif
