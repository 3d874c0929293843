/* What a loop keeps when a merge or a file offers more traces or history than it holds. */
#ifndef ST_PROFILE_KEEP_H
#define ST_PROFILE_KEEP_H

#include "profile/profile.h"

/* An empty trace at its place among the slowest, after any of equal duration, or NULL if the
 * iteration is not slow enough. The caller fills it. */
struct st_trace *st_keep_slow_trace(struct st_loop *loop, uint64_t duration_ns);

/* Frees all history but that of the outermost rows and the first values. */
void st_keep_outer_history(struct st_loop *loop);

void st_keep_no_history(struct st_loop *loop);

#endif
