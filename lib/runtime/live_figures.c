#include "runtime/live_figures.h"

#include <stdlib.h>

#include "format/format.h"
#include "process/shared/gpu.h"
#include "process/shared/problems.h"
#include "runtime/recorder.h"
#include "runtime/snapshot.h"

enum { FETCHED_ROWS = 3 };

struct st_wire *st_live_begin_piece(void)
{
    struct st_wire *wire = &st_runtime.live.wire;
    wire->at = 0;
    wire->failed = false;
    st_wire_bytes(wire, &(struct st_piece_head){0}, sizeof(struct st_piece_head));
    return wire;
}

size_t st_live_find_runners(const struct st_loop_state *loop_state, struct st_wire *wire)
{
    struct st_live *live = &st_runtime.live;
    size_t count = 0;
    ST_FOR_EACH_RECORDER (recorder) {
        uint32_t at = st_map_get(&recorder->processor.loop_index, loop_state->name, ST_PART_OWN);
        if (at == ST_NONE)
            continue;
        if (!ST_RESERVE(live->runners, live->runner_capacity, count + 1))
            return !(wire->failed = true);
        live->runners[count++] = recorder->processor.loops[at];
    }
    return count;
}

static void add_column(struct st_distribution *into, const uint32_t *ns, size_t count)
{
    struct st_extremes found = st_durations_extremes(ns, count);
    uint64_t squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (uint64_t)ns[i] * ns[i];
    st_distribution_add_totals(
        into, &(struct st_distribution){count, found.min, found.max, .sum = found.sum, squares});
}

/* Emptying every row's columns would take several times as long as adding them up. */
static void add_unpublished(struct st_figures *into, const struct st_row_sums *row_sums)
{
    if (!row_sums)
        return;
    if (row_sums->figures)
        st_figures_add_totals(into, row_sums->figures);
    add_column(&into->call, row_sums->calls, row_sums->ended_calls);
    add_column(&into->iteration, row_sums->iteration_ns, row_sums->iteration_count);
    into->self_ns += row_sums->self_sum_ns;
    into->start_sum_ns += row_sums->start_sum_ns;
}

static const char *name_of(uint32_t name)
{
    return st_run_state_loop_name(&st_runtime.run_state, name);
}

/* Nothing has touched these figures since the last totals, so waiting for memory would take most of
 * the pause. */
static void fetch_figures(const struct st_figures *figures)
{
    for (size_t at = 0; figures && at <= offsetof(struct st_figures, amounts); at += ST_CACHE_LINE)
        __builtin_prefetch((const char *)figures + at);
}

static void fetch_row(const struct st_loop_state *loop_state, uint32_t index, size_t runners)
{
    const struct st_row_sums *row_sums =
        runners ? st_sums_find(&st_runtime.live.runners[0]->sums, index) : NULL;
    if (index + FETCHED_ROWS < loop_state->row_index.count) {
        __builtin_prefetch(&loop_state->rows[index + FETCHED_ROWS]);
        __builtin_prefetch(&loop_state->rows[index + FETCHED_ROWS].misses);
        __builtin_prefetch(&loop_state->rows[index + FETCHED_ROWS].closed);
    }
    __builtin_prefetch(name_of(loop_state->rows[index].name));
    fetch_figures(&loop_state->rows[index].window);
    fetch_figures(row_sums ? row_sums->figures : NULL);
}

static void put_row(struct st_wire *wire, const struct st_loop_state *loop_state, uint32_t index,
                    size_t runners)
{
    const struct st_loop_state_row *from = &loop_state->rows[index];
    struct st_wire_row row = {.name = name_of(from->name),
                              .parent = index ? from->parent : 0,
                              .order = from->order,
                              .kind = from->kind,
                              .is_wait = st_loop_state_row_waits(loop_state, index),
                              .first_ns = from->first_ns,
                              .misses = from->misses,
                              .figures.gpu.pending = from->gpu ? from->gpu->pending : 0};
    st_figures_add_totals(&row.figures, &from->window);
    if (from->closed)
        st_figures_add_totals(&row.figures, from->closed);
    if (from->open)
        st_figures_add_totals(&row.figures, &from->open->so_far[ST_SCOPE_RUN]);
    for (size_t i = 0; i < runners; i++)
        add_unpublished(&row.figures, st_sums_find(&st_runtime.live.runners[i]->sums, index));
    st_finish_threads(&row.figures);
    st_wire_row(wire, &row);
}

static void put_value(struct st_wire *wire, const struct st_loop_state *loop_state, size_t index)
{
    const struct st_iteration_sums *outside = &st_runtime.run_state.implicit.inbox.sums;
    struct st_value_figures figures = {0};
    uint32_t order = index;
    if (st_loop_state_is_implicit(loop_state)) {
        index = outside->values.items[index];
        struct st_value_samples samples = outside->samples[index];
        st_value_samples_finish(&samples);
        figures = (struct st_value_figures){samples.finite, samples.non_finite, 0};
    } else {
        figures = loop_state->values[index].in[ST_SCOPE_RUN];
        order = loop_state->values[index].order;
    }
    st_wire_value(wire, &(struct st_wire_value){{name_of(loop_state->values[index].name),
                                                 figures.samples, figures.non_finite,
                                                 figures.first_non_finite_iteration, NULL},
                                                order});
}

static void put_problem(struct st_wire *wire, const struct st_loop_state *loop_state, size_t index)
{
    uint32_t name = loop_state->problems[index].name;
    struct st_problem problem = st_loop_state_problem_in(loop_state, index, ST_SCOPE_RUN);
    problem.name = name ? name_of(name) : NULL;
    st_wire_problem(wire, &problem);
}

static void put_loop(struct st_wire *wire, struct st_loop_state *loop_state)
{
    const struct st_watch *watch = loop_state->watch;
    struct st_wire_loop loop = {
        .name = name_of(loop_state->name),
        .warmup_iterations = loop_state->in[ST_SCOPE_RUN].warmup_iterations,
        .warmup_ns = loop_state->in[ST_SCOPE_RUN].warmup_ns,
        .ended = loop_state->ended,
        .unfinished = loop_state->in[ST_SCOPE_RUN].unfinished + loop_state->open_iterations,
        .first_iteration = loop_state->policy.first_iteration,
        .unjudged = watch ? watch->unjudged : 0,
        .has_judged = watch && watch->has_judged,
        .pace = loop_state->pace,
        .row_count = loop_state->row_index.count,
        .value_count = st_loop_state_is_implicit(loop_state)
                           ? st_runtime.run_state.implicit.inbox.sums.values.count
                           : loop_state->value_index.count,
        .problem_count = loop_state->problem_count};
    size_t runners = st_live_find_runners(loop_state, wire);
    for (size_t i = 0; i < runners; i++) {
        struct st_thread_loop *runner = st_runtime.live.runners[i];
        loop.ended += runner->unpublished_iterations;
        wire->failed |= !st_periods_publish(&runner->periods, loop_state);
    }
    loop.pace.budget = loop_state->in[ST_SCOPE_RUN].budget;
    loop.pace.budget.budget_ns = loop_state->policy.budget_ns;
    for (int scope = 0; scope < ST_SCOPES; scope++)
        wire->failed |= !st_distribution_merge(&loop.pace.period, &loop_state->in[scope].period);
    st_wire_loop(wire, &loop);
    st_distribution_free(&loop.pace.period);
    for (size_t i = 0; i < loop.row_count; i++) {
        if (i + FETCHED_ROWS < loop.row_count)
            fetch_row(loop_state, i + FETCHED_ROWS, runners);
        put_row(wire, loop_state, i, runners);
    }
    for (size_t i = 0; i < loop.value_count; i++)
        put_value(wire, loop_state, i);
    for (size_t i = 0; i < loop.problem_count; i++)
        put_problem(wire, loop_state, i);
}

void st_live_describe_run(void)
{
    struct st_live *live = &st_runtime.live;
    st_profile_free(live->run);
    live->run_is_used = false;
    if ((live->run = st_profile_new()) && !st_snapshot_describe(live->run)) {
        st_profile_free(live->run);
        live->run = NULL;
    }
}

void st_live_figures_take_totals(void)
{
    struct st_live *live = &st_runtime.live;
    const struct st_run_state *run_state = &st_runtime.run_state;
    uint64_t now_ns = st_snapshot_now_ns();
    st_recorders_fold();
    ST_FOR_EACH_RECORDER (recorder)
        st_processor_publish_all_but_iterations(&recorder->processor);

    struct st_wire *wire = st_live_begin_piece();
    if (!live->run)
        st_live_describe_run();
    if (live->run && st_snapshot_measure(live->run, now_ns) &&
        st_export_quantities(run_state, live->run))
        st_wire_run(wire, live->run);
    else
        wire->failed = true;
    st_wire_integer(wire, run_state->implicit.start_ns, UINT64_MAX);
    st_wire_integer(wire, run_state->lost, ST_MAX_COUNT);
    st_wire_length(wire, run_state->loop_count, SIZE_MAX);
    for (size_t i = 0; i < run_state->loop_count; i++)
        put_loop(wire, run_state->loops[i]);
    live->holds_totals = live->run_is_used = true;
    for (struct st_piece_key *next = live->rounds; next < live->rounds + ST_LIVE_ROUNDS; next++)
        if (next->loop >= run_state->loop_count)
            *next = (struct st_piece_key){0};
}

void st_live_figures_store_totals(struct st_live_file *file)
{
    struct st_live *live = &st_runtime.live;
    if (live->holds_totals)
        st_live_file_store(file, (struct st_piece_key){.kind = ST_PIECE_TOTALS}, 0, &live->wire);
    live->holds_totals = false;
}

void st_live_figures_final(struct st_live_file *file, const struct steptrace_profile *profile)
{
    struct st_error error;
    size_t size = 0;
    char *json = profile ? st_format_render(st_format_by_name("json", &error), profile,
                                            &(struct st_print_options){0}, &size)
                         : NULL;
    struct st_wire *wire = st_live_begin_piece();
    wire->failed |= !json;
    st_wire_bytes(wire, json, size);
    st_live_file_store(file, (struct st_piece_key){.kind = ST_PIECE_FINAL}, 0, wire);
    free(json);
}
