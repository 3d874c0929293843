/* How a worker's thread loop hands over what it has done. */
#include "process/thread/thread_loop.h"

/* For calls that no open iteration waits for. The caller holds the loop's lock. */
static bool count_at_once(struct st_thread_loop *thread_loop)
{
    bool whole = true;
    ST_FOR_EACH_LISTED (row_sums, &thread_loop->sums) {
        struct st_figures *window = &thread_loop->loop_state->rows[row_sums->begin.row].window;
        if (thread_loop->counted) {
            window->self_ns += row_sums->self_ns;
            whole &= st_row_sums_count_calls(row_sums, window);
            whole &= st_row_sums_drain_calls(row_sums, window);
        }
        st_row_sums_forget_calls(row_sums);
    }
    return whole;
}

void st_thread_loop_share(struct st_thread_loop *thread_loop)
{
    struct st_loop_state *loop_state = thread_loop->loop_state;
    struct st_iteration_sums *sums = &thread_loop->sums;
    if (!sums->listed && !sums->values.count)
        return;

    st_lock(&loop_state->lock);
    struct st_inbox *inbox = st_loop_state_inbox(loop_state, thread_loop->iteration);
    bool is_implicit = st_loop_state_is_implicit(loop_state);
    bool whole = !is_implicit || st_sums_add_values(&loop_state->run_state->implicit.window, sums);
    whole &= !inbox || st_sums_share(&inbox->sums, sums, !is_implicit);
    whole &= (inbox && !is_implicit) || count_at_once(thread_loop);
    if (!inbox) {
        if (thread_loop->counted)
            st_loop_state_count_values(loop_state, sums, thread_loop->iteration, false);
        st_sums_clear(sums);
    }
    st_unlock(&loop_state->lock);
    st_thread_loop_check(thread_loop, whole);
}

void st_thread_loop_switch(struct st_thread_loop *thread_loop, uint64_t iteration, bool counted)
{
    st_thread_loop_share(thread_loop);
    st_sums_clear(&thread_loop->sums);
    thread_loop->iteration = iteration;
    thread_loop->counted = counted;
}

void st_thread_loop_check_warmup(const struct st_thread_loop *thread_loop, uint64_t iteration,
                                 uint64_t now_ns)
{
    struct st_loop_state *loop_state = thread_loop->loop_state;
    uint64_t after_warmup_ns = loop_state->after_warmup_ns;
    if (!after_warmup_ns || now_ns + 1 < after_warmup_ns)
        return;
    st_lock(&loop_state->lock);
    if (!st_loop_state_inbox(loop_state, iteration))
        st_loop_state_report_locked(loop_state, ST_NAME_NULL,
                                    (struct st_problem){.kind = ST_PROBLEM_LIMIT,
                                                        .cause = ST_CAUSE_WARMUP_PARENT,
                                                        .count = 1,
                                                        .first_iteration = iteration});
    st_unlock(&loop_state->lock);
}
