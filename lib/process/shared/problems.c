#include "process/shared/problems.h"

#include "process/shared/mistake_causes.h"

static struct st_loop_state_problem *find_problem(struct st_loop_state *loop_state, uint32_t name,
                                                  const struct st_problem *like)
{
    uint32_t key = st_problem_key(like->kind, like->cause);
    uint32_t at = st_map_get(&loop_state->problem_index, key, name);
    if (at == ST_NONE) {
        if (!ST_RESERVE(loop_state->problems, loop_state->problem_capacity,
                        loop_state->problem_count + 1) ||
            !st_map_put(&loop_state->problem_index, key, name, loop_state->problem_count))
            return NULL;
        at = loop_state->problem_count++;
        loop_state->problems[at] = (struct st_loop_state_problem){.kind = like->kind, .name = name};
        loop_state->run_state->entries++;
    }
    return &loop_state->problems[at];
}

void st_loop_state_report_locked(struct st_loop_state *loop_state, uint32_t name,
                                 struct st_problem problem)
{
    bool full = loop_state->problem_count >= ST_MAX_ROWS ||
                loop_state->run_state->entries >= ST_MAX_ENTRIES;
    if (full && name &&
        st_map_get(&loop_state->problem_index, st_problem_key(problem.kind, problem.cause), name) ==
            ST_NONE) {
        name = 0;
        problem.kind = ST_PROBLEM_LIMIT;
        problem.cause = ST_CAUSE_NONE;
        problem.limits = 1U << ST_LIMIT_ROWS;
    }
    struct st_loop_state_problem *known = find_problem(loop_state, name, &problem);
    if (known && problem.cause)
        known->cause = problem.cause;
    for (int scope = 0; known && scope < ST_SCOPES; scope++) {
        if (!known->in[scope].count || problem.first_iteration < known->in[scope].first_iteration)
            known->in[scope].first_iteration = problem.first_iteration;
        known->in[scope].count += problem.count;
        known->in[scope].limits |= problem.limits;
    }
    st_run_state_check(loop_state->run_state, known != NULL);
}

void st_loop_state_report(struct st_loop_state *loop_state, uint32_t name,
                          const struct st_problem *problem)
{
    st_lock(&loop_state->lock);
    st_loop_state_report_locked(loop_state, name, *problem);
    st_unlock(&loop_state->lock);
}

void st_loop_state_problem(struct st_loop_state *loop_state, enum st_problem_kind kind,
                           uint32_t name, uint64_t iteration)
{
    st_loop_state_report(
        loop_state, name,
        &(struct st_problem){.kind = kind, .count = 1, .first_iteration = iteration});
}

void st_loop_state_limit(struct st_loop_state *loop_state, enum st_limit limit, uint64_t iteration)
{
    st_loop_state_report(loop_state, 0,
                         &(struct st_problem){.kind = ST_PROBLEM_LIMIT,
                                              .count = 1,
                                              .first_iteration = iteration,
                                              .limits = 1U << limit});
}

struct st_problem st_loop_state_problem_in(const struct st_loop_state *loop_state, size_t index,
                                           enum st_scope scope)
{
    const struct st_loop_state_problem *from = &loop_state->problems[index];
    struct st_problem problem = {.kind = from->kind,
                                 .count = from->in[scope].count,
                                 .first_iteration = from->in[scope].first_iteration,
                                 .limits = from->in[scope].limits,
                                 .cause = from->cause};
    if (!problem.cause && problem.kind != ST_PROBLEM_LIMIT)
        problem.cause = st_mistake_cause(loop_state->run_state, from->name);
    return problem;
}
