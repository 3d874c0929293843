/* Says whether an iteration is an outlier, and what is to blame. The caller holds the loop's lock.
 */
#ifndef ST_PROCESS_SHARED_JUDGE_H
#define ST_PROCESS_SHARED_JUDGE_H

#include "process/shared/state.h"

/* If it is one, the watch's verdict has it. */
bool st_judge_iteration(struct st_loop_state *loop_state, const struct st_seen *seen);

/* The row on which a miss of the budget is laid, or ST_NONE: see st_row_misses. */
uint32_t st_judge_miss(const struct st_loop_state *loop_state, const struct st_seen *seen,
                       enum st_slowdown *cause);

#endif
