/* A row's work is its time less that of the waiting steps beneath it. A waiting row has none; where
 * ranks are compared by work, its time stands in. */
#ifndef ST_PROFILE_WORK_H
#define ST_PROFILE_WORK_H

#include "profile/profile.h"

/* Whether it is a waiting step or beneath one. ST_NONE is not. */
bool st_row_waits(const struct st_loop *loop, uint32_t row);

/* These fill in, for each of the loop's rows, how much of its time was in waiting steps beneath it:
 * in one iteration, or over the run. */
void st_waited_in_iteration(const struct st_loop *loop, const struct st_iteration *iteration,
                            double *waited_ns);
void st_waited_in_all(const struct st_loop *loop, double *waited_ns);

#endif
