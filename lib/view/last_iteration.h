/* Rows for a loop that has no statistics, worked out from the trace of its last iteration. */
#ifndef ST_VIEW_LAST_ITERATION_H
#define ST_VIEW_LAST_ITERATION_H

#include "profile/profile.h"

/* A profile whose only loop has that one iteration, for the caller to free. It borrows its names
 * from `loop`. NULL without memory. */
struct steptrace_profile *st_last_iteration_profile(const struct st_loop *loop);

#endif
