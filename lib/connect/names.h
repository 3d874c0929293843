/* One copy of each name that the program has used, for any thread. Copies live as long as the
 * process, and equal names are equal pointers. */
#ifndef ST_CONNECT_NAMES_H
#define ST_CONNECT_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These give NULL for NULL, past the limits and without memory. The core counts a step of that
 * name as a `limit` problem. They keep errno. */
const char *st_connect_name(const char *text);
const char *st_connect_wide_name(const wchar_t *text);

/* A Kokkos kernel's label, demangled if it is a type's name. */
const char *st_connect_kernel_name(const char *label);

/* The copy, if there is one already. */
const char *st_connect_find_name(const char *text);

/* What a name would make of the run, if it were given to --iteration. */
struct st_name_use {
    _Atomic bool has_begun, encloses, is_call;
    _Atomic uint64_t first_begin_ns, last_begin_ns;

    /* For an MPI call. Gaps lie between begins, and are even if much like the one before. */
    _Atomic uint64_t calls, last_gap_ns, even_ns;
};

/* Takes a copy from above, not NULL. */
struct st_name_use *st_connect_use(const char *name);

#endif
