#include "process/shared/run_state.h"

#include <stdlib.h>

/* They take 7 KiB each; this many serve any program that was annotated by hand. */
enum { ROOMY_HISTOGRAMS = 4096 };

void st_run_state_clear(struct st_run_state *run_state)
{
    for (size_t i = 0; i < run_state->loop_count; i++)
        st_loop_state_free(run_state->loops[i]);
    free(run_state->loops);
    st_map_free(&run_state->loop_index);
    free(run_state->mistakes);
    st_map_free(&run_state->mistake_index);
    st_sums_free(&run_state->implicit.inbox.sums);
    st_sums_free(&run_state->implicit.window);

    run_state->generation = run_state->generation % (ST_GENERATIONS - 1) + 1;
    run_state->loops = NULL;
    run_state->loop_count = run_state->loop_capacity = 0;
    run_state->mistakes = NULL;
    run_state->mistake_count = run_state->mistake_capacity = 0;
    run_state->implicit =
        (struct st_implicit){.inbox.sums.roomy_histograms = &run_state->roomy_histograms};
    run_state->roomy_histograms = ROOMY_HISTOGRAMS;
    run_state->extreme_values = false;
    run_state->entries = run_state->series = run_state->open_inboxes = 0;
    run_state->tracing_loops = run_state->trace_capacities = 0;
    run_state->lost = run_state->lost_before_window = run_state->records = 0;
    run_state->paused_ticks = run_state->worst_pause_ticks = 0;
    run_state->samples = run_state->unsampled_ns = 0;
}

const char *st_run_state_loop_name(const struct st_run_state *run_state, uint32_t name)
{
    return name ? st_names_text(run_state->rules.names, name) : ST_IMPLICIT_LOOP_NAME;
}

static void apply_policy(const struct st_run_state *run_state, struct st_loop_state *loop_state)
{
    uint64_t first_iteration = loop_state->policy.first_iteration;
    loop_state->policy =
        run_state->rules.policy(st_run_state_loop_name(run_state, loop_state->name));
    if (loop_state->begun)
        loop_state->policy.first_iteration = first_iteration;
    loop_state->wanted.longer_than_ns = 0;
}

static struct st_loop_state *add(struct st_run_state *run_state, uint32_t name)
{
    if (!ST_RESERVE(run_state->loops, run_state->loop_capacity, run_state->loop_count + 1))
        return NULL;
    struct st_loop_state *loop_state = st_loop_state_new(run_state, name);
    if (!loop_state)
        return NULL;
    if (!st_map_put(&run_state->loop_index, name, 0, run_state->loop_count)) {
        st_loop_state_free(loop_state);
        return NULL;
    }
    apply_policy(run_state, loop_state);
    if (st_loop_state_is_implicit(loop_state))
        loop_state->inboxes = &run_state->implicit.inbox;
    return run_state->loops[run_state->loop_count++] = loop_state;
}

static struct st_loop_state *look_up(struct st_run_state *run_state, uint32_t name, bool adding)
{
    st_lock(&run_state->lock);
    uint32_t at = st_map_get(&run_state->loop_index, name, 0);
    struct st_loop_state *loop_state = at != ST_NONE ? run_state->loops[at]
                                       : adding      ? add(run_state, name)
                                                     : NULL;
    st_unlock(&run_state->lock);
    return loop_state;
}

struct st_loop_state *st_run_state_loop(struct st_run_state *run_state, uint32_t name)
{
    return look_up(run_state, name, true);
}

struct st_loop_state *st_run_state_find(struct st_run_state *run_state, uint32_t name)
{
    return look_up(run_state, name, false);
}

struct st_loop_state *st_run_state_find_parent(struct st_run_state *run_state,
                                               const struct st_parent_ref *ref)
{
    struct st_loop_state *loop_state =
        ref->generation == run_state->generation ? st_run_state_find(run_state, ref->loop) : NULL;
    return loop_state && ref->row < loop_state->row_index.count ? loop_state : NULL;
}

void st_run_state_apply_policy(struct st_run_state *run_state)
{
    for (size_t i = 0; i < run_state->loop_count; i++)
        apply_policy(run_state, run_state->loops[i]);
}

void st_run_state_count_pauses(struct st_run_state *run_state, uint64_t ticks, uint64_t worst_ticks)
{
    run_state->paused_ticks += ticks;
    uint64_t known = run_state->worst_pause_ticks;
    while (known < worst_ticks &&
           !atomic_compare_exchange_weak(&run_state->worst_pause_ticks, &known, worst_ticks))
        continue;
}
