/* Reading a profile from code: the running program's, or a saved one.
 * SPDX-License-Identifier: MIT
 *
 * A profile is a copy: later records do not change it. Any number of threads may read one at a
 * time; merging into it and freeing it need it to themselves. A call that fails returns -1, NULL
 * or 0 as its type suggests, with errno set and a sentence in steptrace_error(). */
#ifndef STEPTRACE_PROFILE_H
#define STEPTRACE_PROFILE_H

#include <stddef.h>
#include <steptrace.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct steptrace_profile steptrace_profile;

/* Each gives a profile for the caller to free: the run so far, a saved JSON file, or the JSON that
 * is left in a stream, which stays open. */
STEPTRACE_API steptrace_profile *steptrace_profile_snapshot(void);
STEPTRACE_API steptrace_profile *steptrace_profile_load(const char *path);
STEPTRACE_API steptrace_profile *steptrace_profile_read(FILE *in);

/* NULL is allowed. */
STEPTRACE_API void steptrace_profile_free(steptrace_profile *profile);

typedef enum steptrace_merge_mode {
    STEPTRACE_MERGE_RUNS = 0,
    STEPTRACE_MERGE_RANKS = 1
} steptrace_merge_mode;

/* Pools `from` into `into`, whose entries and texts are then void. A failure changes nothing. */
STEPTRACE_API int steptrace_profile_merge(steptrace_profile *into, const steptrace_profile *from,
                                          steptrace_merge_mode mode);

/* Prints it in any output format. The stream is flushed and stays open. */
STEPTRACE_API int steptrace_profile_write(const steptrace_profile *profile, const char *format,
                                          FILE *out);

/* The run, or a loop, row, value or problem of one profile. A plain value; 0 means none, and is
 * safe to pass on. */
typedef uint64_t steptrace_entry;

STEPTRACE_API steptrace_entry steptrace_profile_run(const steptrace_profile *profile);

/* The walk, in the JSON's order. Past the end these give 0, which is no failure. Row 0 is the
 * iteration itself. The run's entry in place of a loop gives the problems outside any loop. */
STEPTRACE_API steptrace_entry steptrace_profile_loop(const steptrace_profile *profile,
                                                     size_t index);
STEPTRACE_API steptrace_entry steptrace_profile_row(const steptrace_profile *profile,
                                                    steptrace_entry loop, size_t index);
STEPTRACE_API steptrace_entry steptrace_profile_value(const steptrace_profile *profile,
                                                      steptrace_entry loop, size_t index);
STEPTRACE_API steptrace_entry steptrace_profile_problem(const steptrace_profile *profile,
                                                        steptrace_entry loop, size_t index);

/* A NULL name finds the implicit loop. */
STEPTRACE_API steptrace_entry steptrace_profile_find_loop(const steptrace_profile *profile,
                                                          const char *name);

/* `path` holds `depth` names from the loop down; with none, this finds the iteration. Where rows
 * share a name, a step comes before an inner loop, and that before a mark. */
STEPTRACE_API steptrace_entry steptrace_profile_find_row(const steptrace_profile *profile,
                                                         steptrace_entry loop,
                                                         const char *const *path, size_t depth);
STEPTRACE_API steptrace_entry steptrace_profile_find_value(const steptrace_profile *profile,
                                                           steptrace_entry loop, const char *name);

/* Stores the figure that the JSON has under `field`, such as "calls", "call_ns.p99" or
 * "gpu.total_ns". null is NaN, and true is 1. Fails with ENOENT where the entry has no such field,
 * and stores NaN on any failure. */
STEPTRACE_API int steptrace_profile_get(const steptrace_profile *profile, steptrace_entry entry,
                                        const char *field, double *number);

/* The same for a text, such as "name", "kind" or the run's "meta.KEY". It is UTF-8 and lives as
 * long as the profile. null is NULL, with errno unchanged. */
STEPTRACE_API const char *steptrace_profile_text(const steptrace_profile *profile,
                                                 steptrace_entry entry, const char *field);

#if defined(STEPTRACE_DISABLE) || defined(STEPTRACE_IS_OPTIONAL_)
#include <steptrace/disabled_profile.h>
#endif

#ifdef __cplusplus
}
#endif

#endif
