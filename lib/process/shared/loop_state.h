/* A loop's rows and values. */
#ifndef ST_PROCESS_SHARED_LOOP_STATE_H
#define ST_PROCESS_SHARED_LOOP_STATE_H

#include "process/shared/problems.h"

struct st_loop_state *st_loop_state_new(struct st_run_state *run_state, uint32_t name);
void st_loop_state_free(struct st_loop_state *loop_state);

static inline uint64_t st_row_key(uint32_t parent, enum st_kind kind, uint32_t name)
{
    return (uint64_t)parent << 26 | (uint64_t)kind << 24 | name;
}

/* These take the lock. The first two find or add; ST_NONE comes with the limit that was passed. */
uint32_t st_loop_state_row(struct st_loop_state *loop_state, uint32_t parent, enum st_kind kind,
                           uint32_t name, enum st_limit *limit);
uint32_t st_loop_state_value(struct st_loop_state *loop_state, uint32_t name, enum st_limit *limit);
void st_loop_state_row_appears(struct st_loop_state *loop_state, uint32_t row, uint64_t ns);

/* The caller of these holds the lock. */
void st_loop_state_count_values(struct st_loop_state *loop_state, struct st_iteration_sums *sums,
                                uint64_t iteration, bool in_history);
bool st_loop_state_row_has_figures(const struct st_loop_state_row *row, enum st_scope scope);
struct st_figures *st_loop_state_closed(struct st_loop_state_row *row); /* NULL without memory */
void st_loop_state_close_window(struct st_loop_state *loop_state);

/* See steptrace_last_ns. */
int64_t st_loop_state_last_ns(const struct st_loop_state *loop_state, uint32_t name);

#endif
