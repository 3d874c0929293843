/* The iteration in hand, as the watch sees it. The caller holds the loop's lock. */
#ifndef ST_PROCESS_SHARED_SEEN_H
#define ST_PROCESS_SHARED_SEEN_H

#include "process/shared/state.h"

/* Fills the rows and tallies from sums whose values are finished. Both are false without memory. */
bool st_seen_take(const struct st_loop_state *loop_state, const struct st_iteration_sums *sums,
                  struct st_seen *seen);

/* Makes the watch's verdict.whole of it. */
bool st_seen_make_whole(struct st_loop_state *loop_state, const struct st_seen *seen);

void st_seen_free(struct st_seen *seen);

#endif
