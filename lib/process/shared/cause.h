/* What the kernel's figures say about an iteration's excess. The caller holds the loop's lock. */
#ifndef ST_PROCESS_SHARED_CAUSE_H
#define ST_PROCESS_SHARED_CAUSE_H

#include "process/shared/state.h"

/* What has most of `excess_ns`. If that is the whole duration, nothing counts as typical. */
enum st_slowdown st_cause_of(const struct st_loop_state *loop_state, const struct st_seen *seen,
                             double excess_ns);

#endif
