/* What a loop keeps when a merge or a file offers more traces or history than it holds. */
#ifndef ST_PROFILE_KEEP_H
#define ST_PROFILE_KEEP_H

#include "profile/profile.h"

/* An empty trace at its place among the slowest, after any of equal duration, or NULL if the
 * iteration is not slow enough. The caller fills it. */
struct st_trace *st_keep_slow_trace(struct st_loop *loop, uint64_t duration_ns);

/* What all traces of a profile may take as JSON, roughly. Six full ones fit if their names are
 * shorter than 100 bytes. */
enum { ST_TRACE_BUDGET = 64 << 20 };

/* Cuts the ends off the largest traces until all fit, and counts them as dropped. Changes nothing
 * without memory. */
bool st_keep_trace_budget(struct steptrace_profile *profile);

/* For a merge. Frees all history but that of the outermost rows and the first values. The others
 * leave the sampled iterations too. False without memory. */
bool st_keep_outer_history(struct st_loop *loop);

/* Bands that lack some of the ranks, as those of a merge by release 1.0, go altogether. */
void st_keep_whole_bands(struct st_loop *loop);

/* The sampled iterations and the points of the bands go with it. */
void st_keep_no_history(struct st_loop *loop);

#endif
