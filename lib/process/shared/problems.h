/* A loop's problems, counted by kind and name. */
#ifndef ST_PROCESS_SHARED_PROBLEMS_H
#define ST_PROCESS_SHARED_PROBLEMS_H

#include "process/shared/state.h"

/* These take the loop's lock. */
void st_loop_state_report(struct st_loop_state *loop_state, uint32_t name,
                          const struct st_problem *problem);
void st_loop_state_problem(struct st_loop_state *loop_state, enum st_problem_kind kind,
                           uint32_t name, uint64_t iteration);
void st_loop_state_limit(struct st_loop_state *loop_state, enum st_limit limit, uint64_t iteration);

void st_loop_state_report_locked(struct st_loop_state *loop_state, uint32_t name,
                                 struct st_problem problem);

/* As a profile has it, but with no name. The caller has stopped all threads. */
struct st_problem st_loop_state_problem_in(const struct st_loop_state *loop_state, size_t index,
                                           enum st_scope scope);

#endif
