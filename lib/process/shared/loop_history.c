#include "process/shared/loop_history.h"

#include <stdlib.h>

#include "process/shared/problems.h"

/* Series differ by up to this many points, so that they grow and widen in different iterations. */
enum { STAGGER = 16 };

static unsigned width_bits(const struct st_loop_state *loop_state)
{
    uint64_t beyond = (ST_MAX(loop_state->after_counted, 1) - 1) / ST_HISTORY_POINTS;
    return beyond ? 64 - __builtin_clzll(beyond) : 0;
}

struct st_history st_history_of(const struct st_loop_state *loop_state)
{
    unsigned bits = width_bits(loop_state);
    return (struct st_history){
        UINT64_C(1) << bits,
        loop_state->after_counted ? ((loop_state->after_counted - 1) >> bits) + 1 : 0,
        loop_state->policy.first_iteration};
}

struct st_series *st_history_new_series(struct st_loop_state *loop_state)
{
    if (st_loop_state_is_implicit(loop_state))
        return NULL;
    if (loop_state->run_state->series >= ST_MAX_SERIES) {
        st_loop_state_report_locked(
            loop_state, 0,
            (struct st_problem){.kind = ST_PROBLEM_LIMIT,
                                .cause = ST_CAUSE_HISTORY_FULL,
                                .count = 1,
                                .first_iteration = loop_state->policy.first_iteration +
                                                   ST_MAX(loop_state->begun, 1) - 1});
        return NULL;
    }
    struct st_series *series = st_series_new(1 + loop_state->run_state->series % STAGGER);
    if (series)
        series->width_bits = width_bits(loop_state);
    loop_state->run_state->series += series != NULL;
    st_run_state_check(loop_state->run_state, series != NULL);
    return series;
}

static void forget_deepest(struct st_loop_state *loop_state)
{
    struct st_loop_state_row *rows = loop_state->rows;
    uint32_t victim = 0, count = loop_state->row_index.count;
    for (uint32_t row = 1; row < count; row++)
        if (rows[row].history && rows[row].depth >= rows[victim].depth)
            victim = row;
    free(rows[victim].history);
    rows[victim].history = NULL;
    loop_state->run_state->series--;
    loop_state->rows_with_history--;

    loop_state->deepest_with_history = 0;
    for (uint32_t row = 1; row < count; row++)
        if (rows[row].history)
            loop_state->deepest_with_history =
                ST_MAX(loop_state->deepest_with_history, rows[row].depth);
}

void st_history_follow_row(struct st_loop_state *loop_state, uint32_t row)
{
    struct st_loop_state_row *entry = &loop_state->rows[row];
    /* A mark has no time to follow, and the root comes on top of the limit. */
    if (entry->kind == ST_KIND_MARK)
        return;
    if (row && loop_state->rows_with_history == ST_HISTORY_ROWS) {
        if (entry->depth >= loop_state->deepest_with_history)
            return;
        forget_deepest(loop_state);
    }
    entry->history = st_history_new_series(loop_state);
    if (row && entry->history) {
        loop_state->rows_with_history++;
        loop_state->deepest_with_history = ST_MAX(loop_state->deepest_with_history, entry->depth);
    }
}

void st_history_follow_value(struct st_loop_state *loop_state, uint32_t value)
{
    if (loop_state->values_with_history == ST_HISTORY_VALUES)
        return;
    loop_state->values[value].history = st_history_new_series(loop_state);
    loop_state->values_with_history += loop_state->values[value].history != NULL;
}

static uint32_t next_capacity(struct st_loop_state *loop_state, uint32_t capacity)
{
    enum { MIDDLE_STAGGER = 8 * STAGGER };
    return capacity <= STAGGER ? 2 * STAGGER + loop_state->series_grown++ % MIDDLE_STAGGER
                               : ST_HISTORY_POINTS + capacity % STAGGER;
}

/* Makes a point for the iteration. */
static bool reach(struct st_loop_state *loop_state, struct st_series **series, uint64_t iteration)
{
    iteration -= loop_state->policy.first_iteration;
    loop_state->after_counted = ST_MAX(loop_state->after_counted, iteration + 1);
    while (*series && iteration >> (*series)->width_bits >= (*series)->capacity) {
        if ((*series)->capacity >= ST_HISTORY_POINTS) {
            st_series_widen(*series);
            continue;
        }
        struct st_series *grown =
            st_series_copy(*series, next_capacity(loop_state, (*series)->capacity), 0);
        st_run_state_check(loop_state->run_state, grown != NULL);
        if (!grown)
            return false;
        free(*series);
        *series = grown;
    }
    return *series != NULL;
}

static void note_gap(struct st_series *series, uint64_t gap)
{
    series->min_gap = series->max_gap ? ST_MIN(series->min_gap, gap) : gap;
    series->max_gap = ST_MAX(series->max_gap, gap);
}

static void note_occurrence(struct st_series *series, uint64_t iteration)
{
    if (!series->occurred) {
        series->occurred = true;
        series->first_iteration = series->last_iteration = iteration;
    } else if (iteration > series->last_iteration) {
        note_gap(series, iteration - series->last_iteration);
        series->last_iteration = iteration;
    } else {
        /* Threads hand in a loop's iterations in any order. */
        series->first_iteration = ST_MIN(series->first_iteration, iteration);
        note_gap(series, 1);
    }
}

static size_t point_of(const struct st_loop_state *loop_state, const struct st_series *series,
                       uint64_t iteration)
{
    return (iteration - loop_state->policy.first_iteration) >> series->width_bits;
}

void st_series_note(const struct st_loop_state *loop_state, struct st_series *series,
                    uint64_t iteration, double x)
{
    st_point_merge(&series->points[point_of(loop_state, series, iteration)],
                   &(struct st_point){1, x, x, x, iteration + 1});
    note_occurrence(series, iteration);
}

void st_history_note(struct st_loop_state *loop_state, struct st_series **series,
                     uint64_t iteration, double x)
{
    if (reach(loop_state, series, iteration))
        st_series_note(loop_state, *series, iteration, x);
}

static uint64_t waiting_iteration(const struct st_row_sums *row_sums, size_t at)
{
    return row_sums->after_last -
           (uint32_t)((uint32_t)row_sums->after_last - row_sums->iterations[at]);
}

/* The waiting iterations from `from` up to `to`, which lie in one point. */
static void note_part(struct st_point *point, const struct st_row_sums *row_sums, size_t from,
                      size_t to, const struct st_extremes *ns)
{
    /* The slowest is looked for only if it can matter. */
    size_t slowest = from;
    while (ns->max >= point->max && row_sums->iteration_ns[slowest] != ns->max)
        slowest++;
    st_point_merge(point, &(struct st_point){to - from, ns->sum, ns->min, ns->max,
                                             waiting_iteration(row_sums, slowest) + 1});
}

void st_history_note_waiting(struct st_loop_state *loop_state, const struct st_row_sums *row_sums,
                             const struct st_extremes *ns)
{
    size_t count = row_sums->iteration_count;
    uint64_t first = waiting_iteration(row_sums, 0), last = row_sums->after_last - 1;
    struct st_series **owner = &loop_state->rows[row_sums->begin.row].history;
    if (!reach(loop_state, owner, last))
        return;
    struct st_series *series = *owner;
    bool consecutive = last - first == count - 1;
    for (size_t from = 0, to; from < count; from = to) {
        uint64_t iteration = waiting_iteration(row_sums, from);
        size_t point = point_of(loop_state, series, iteration);
        uint64_t next_point =
            loop_state->policy.first_iteration + ((point + 1) << series->width_bits);
        to = consecutive || last < next_point ? ST_MIN(from + next_point - iteration, count)
                                              : from + 1;
        while (to < count && waiting_iteration(row_sums, to) < next_point)
            to++;
        struct st_extremes part =
            to - from == count ? *ns
                               : st_durations_extremes(row_sums->iteration_ns + from, to - from);
        note_part(&series->points[point], row_sums, from, to, &part);
    }
    for (size_t at = 0; at < (consecutive ? 1 : count); at++)
        note_occurrence(series, waiting_iteration(row_sums, at));
    if (consecutive && count > 1) {
        note_gap(series, 1);
        series->last_iteration = ST_MAX(series->last_iteration, last);
    }
}

struct st_series *st_history_export(const struct st_loop_state *loop_state,
                                    const struct st_series *series)
{
    struct st_series *copy =
        st_series_copy(series, ST_HISTORY_POINTS, width_bits(loop_state) - series->width_bits);
    if (copy)
        st_series_close_filled_gaps(copy);
    return copy;
}
