/* What is typical of a loop's recent iterations, row by row. The caller holds the loop's lock. */
#ifndef ST_PROCESS_SHARED_BASELINE_H
#define ST_PROCESS_SHARED_BASELINE_H

#include "process/shared/state.h"

/* Learning has two halves, since the second needs the rows' typical times. An iteration that is not
 * `typical`, but was seen for being slow, only teaches about the rows that run occasionally. The
 * first is false without memory. */
bool st_baseline_learn_rows(struct st_loop_state *loop_state, const struct st_seen *seen,
                            bool typical);
void st_baseline_learn_duration(struct st_loop_state *loop_state, const struct st_seen *seen);

/* Keeps only what it knows of occasional rows, for a loop that has changed its pace. */
void st_baseline_restart(struct st_loop_state *loop_state);

/* Whether the row runs in fewer than half of the iterations. */
bool st_baseline_is_occasional(const struct st_loop_state *loop_state, uint32_t row);

bool st_baseline_is_first_call(const struct st_loop_state *loop_state,
                               const struct st_seen_row *seen);

/* How far the row lies above its own typical time. An occasional one is given its scatter. */
double st_baseline_row_excess_ns(const struct st_loop_state *loop_state,
                                 const struct st_seen_row *seen);

/* The same for the iteration, against one that runs the same rows. */
double st_baseline_excess_ns(const struct st_loop_state *loop_state, const struct st_seen *seen);

/* The least excess that makes an outlier. */
double st_baseline_margin_ns(const struct st_baseline *baseline);

/* NaN if it is not known. */
double st_baseline_tally(struct st_loop_state *loop_state, const struct st_tally *tally);

#endif
