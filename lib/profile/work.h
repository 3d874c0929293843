/* A row's work is its time less that of the waiting steps beneath it. A waiting row has none; where
 * ranks are compared by work, its time stands in. */
#ifndef ST_PROFILE_WORK_H
#define ST_PROFILE_WORK_H

#include "profile/profile.h"

/* Whether it is a waiting step or beneath one. ST_NONE is not. */
bool st_row_waits(const struct st_loop *loop, uint32_t row);

/* The loop that a row of that kind stands for, or NULL. */
const struct st_loop *st_inner_loop(const struct steptrace_profile *profile,
                                    const struct st_row *row);

bool st_loop_has_waits(const struct st_loop *loop);

/* Whether any loop but this one has a waiting step. */
bool st_waits_elsewhere(const struct steptrace_profile *profile, const struct st_loop *loop);

/* Also true for an inner loop with waiting steps, which only its own rows tell from its work. */
bool st_row_may_wait(const struct steptrace_profile *profile, const struct st_loop *loop,
                     uint32_t row);

/* These fill in, for each of the loop's rows, how much of its time was in waiting steps beneath it:
 * in one iteration, or over the run. */
void st_waited_in_iteration(const struct st_loop *loop, const struct st_iteration *iteration,
                            double *waited_ns);
void st_waited_in_all(const struct st_loop *loop, double *waited_ns);

#endif
