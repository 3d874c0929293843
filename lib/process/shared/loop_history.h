/* A loop's history while it is being recorded. The caller holds the loop's lock. */
#ifndef ST_PROCESS_SHARED_LOOP_HISTORY_H
#define ST_PROCESS_SHARED_LOOP_HISTORY_H

#include "process/shared/state.h"

/* Gives a row or value a series if there is room, or if a deeper row can give way. */
void st_history_follow_row(struct st_loop_state *loop_state, uint32_t row);
void st_history_follow_value(struct st_loop_state *loop_state, uint32_t value);

/* NULL once the process has its share of series, which it reports, and without memory. */
struct st_series *st_history_new_series(struct st_loop_state *loop_state);

/* The series may be NULL, and may move. */
void st_history_note(struct st_loop_state *loop_state, struct st_series **series,
                     uint64_t iteration, double x);

/* The same for the iterations that wait in a row, of which there is at least one. */
void st_history_note_waiting(struct st_loop_state *loop_state, const struct st_row_sums *row_sums,
                             const struct st_extremes *ns);

struct st_history st_history_of(const struct st_loop_state *loop_state);

/* A copy for a profile, at the loop's width. NULL without memory. */
struct st_series *st_history_export(const struct st_loop_state *loop_state,
                                    const struct st_series *series);

/* For a series that already reaches the iteration. */
void st_series_note(const struct st_loop_state *loop_state, struct st_series *series,
                    uint64_t iteration, double x);

#endif
