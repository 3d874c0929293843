/* The run's list of loops. */
#ifndef ST_PROCESS_SHARED_RUN_STATE_H
#define ST_PROCESS_SHARED_RUN_STATE_H

#include "process/shared/loop_state.h"

/* Forgets everything but the rules. No processor may refer to it any more. */
void st_run_state_clear(struct st_run_state *run_state);

/* The first adds the loop if it is new. Both may give NULL. */
struct st_loop_state *st_run_state_loop(struct st_run_state *run_state, uint32_t name);
struct st_loop_state *st_run_state_find(struct st_run_state *run_state, uint32_t name);

/* NULL unless the place is a row of this run's state. */
struct st_loop_state *st_run_state_find_parent(struct st_run_state *run_state,
                                               const struct st_parent_ref *ref);

const char *st_run_state_loop_name(const struct st_run_state *run_state, uint32_t name);

/* Asks the rules again about every loop. */
void st_run_state_apply_policy(struct st_run_state *run_state);

void st_run_state_count_pauses(struct st_run_state *run_state, uint64_t ticks,
                               uint64_t worst_ticks);

#endif
