/* The functions of <steptrace/profile.h> under STEPTRACE_DISABLE and STEPTRACE_OPTIONAL. Include
 * that, not this file.
 * SPDX-License-Identifier: MIT */
#ifndef STEPTRACE_DISABLED_PROFILE_H
#define STEPTRACE_DISABLED_PROFILE_H

#include <errno.h>

#ifdef __GNUC__
#pragma GCC system_header
#define STEPTRACE_NAN_ __builtin_nan("")
#else
#include <math.h>
#define STEPTRACE_NAN_ NAN
#endif

/* Without the library there is no profile, so every call fails. */
#define STEPTRACE_OR_FAIL_(type, function, parameters, arguments, result) \
    STEPTRACE_IF_LINKED_(type, function, parameters, arguments, errno = ENOSYS; return result)

STEPTRACE_OR_FAIL_(steptrace_profile *, steptrace_profile_snapshot, (void), (), NULL)
STEPTRACE_OR_FAIL_(steptrace_profile *, steptrace_profile_load, (const char *path), (path), NULL)
STEPTRACE_OR_FAIL_(steptrace_profile *, steptrace_profile_read, (FILE * in), (in), NULL)
STEPTRACE_IF_LINKED_(void, steptrace_profile_free, (steptrace_profile * p), (p), (void)0)
STEPTRACE_OR_FAIL_(int, steptrace_profile_merge,
                   (steptrace_profile * into, const steptrace_profile *from,
                    steptrace_merge_mode mode),
                   (into, from, mode), -1)
STEPTRACE_OR_FAIL_(int, steptrace_profile_write,
                   (const steptrace_profile *p, const char *format, FILE *out), (p, format, out),
                   -1)
STEPTRACE_OR_FAIL_(steptrace_entry, steptrace_profile_run, (const steptrace_profile *p), (p), 0)
STEPTRACE_OR_FAIL_(steptrace_entry, steptrace_profile_loop,
                   (const steptrace_profile *p, size_t index), (p, index), 0)
STEPTRACE_OR_FAIL_(steptrace_entry, steptrace_profile_row,
                   (const steptrace_profile *p, steptrace_entry loop, size_t index),
                   (p, loop, index), 0)
STEPTRACE_OR_FAIL_(steptrace_entry, steptrace_profile_value,
                   (const steptrace_profile *p, steptrace_entry loop, size_t index),
                   (p, loop, index), 0)
STEPTRACE_OR_FAIL_(steptrace_entry, steptrace_profile_problem,
                   (const steptrace_profile *p, steptrace_entry loop, size_t index),
                   (p, loop, index), 0)
STEPTRACE_OR_FAIL_(steptrace_entry, steptrace_profile_find_loop,
                   (const steptrace_profile *p, const char *name), (p, name), 0)
STEPTRACE_OR_FAIL_(steptrace_entry, steptrace_profile_find_row,
                   (const steptrace_profile *p, steptrace_entry loop, const char *const *path,
                    size_t depth),
                   (p, loop, path, depth), 0)
STEPTRACE_OR_FAIL_(steptrace_entry, steptrace_profile_find_value,
                   (const steptrace_profile *p, steptrace_entry loop, const char *name),
                   (p, loop, name), 0)
STEPTRACE_IF_LINKED_(int, steptrace_profile_get,
                     (const steptrace_profile *p, steptrace_entry entry, const char *field,
                      double *number),
                     (p, entry, field, number), if (number) *number = STEPTRACE_NAN_;
                     errno = ENOSYS; return -1)
STEPTRACE_OR_FAIL_(const char *, steptrace_profile_text,
                   (const steptrace_profile *p, steptrace_entry entry, const char *field),
                   (p, entry, field), NULL)

#define steptrace_profile_snapshot steptrace_profile_snapshot_if_linked_
#define steptrace_profile_load steptrace_profile_load_if_linked_
#define steptrace_profile_read steptrace_profile_read_if_linked_
#define steptrace_profile_free steptrace_profile_free_if_linked_
#define steptrace_profile_merge steptrace_profile_merge_if_linked_
#define steptrace_profile_write steptrace_profile_write_if_linked_
#define steptrace_profile_run steptrace_profile_run_if_linked_
#define steptrace_profile_loop steptrace_profile_loop_if_linked_
#define steptrace_profile_row steptrace_profile_row_if_linked_
#define steptrace_profile_value steptrace_profile_value_if_linked_
#define steptrace_profile_problem steptrace_profile_problem_if_linked_
#define steptrace_profile_find_loop steptrace_profile_find_loop_if_linked_
#define steptrace_profile_find_row steptrace_profile_find_row_if_linked_
#define steptrace_profile_find_value steptrace_profile_find_value_if_linked_
#define steptrace_profile_get steptrace_profile_get_if_linked_
#define steptrace_profile_text steptrace_profile_text_if_linked_

#endif
