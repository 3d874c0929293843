#include "process/shared/loop_history.h"

#include <stdlib.h>

#include "process/shared/run_state.h"

/* Series differ by up to this many points, so that they grow and widen in different iterations. */
enum { STAGGER = 16 };

static unsigned width_bits(const struct st_account *account)
{
    uint64_t beyond = (ST_MAX(account->after_counted, 1) - 1) / ST_HISTORY_POINTS;
    return beyond ? 64 - __builtin_clzll(beyond) : 0;
}

struct st_history st_history_of(const struct st_account *account)
{
    unsigned bits = width_bits(account);
    return (struct st_history){UINT64_C(1) << bits, account->after_counted
                                                        ? ((account->after_counted - 1) >> bits) + 1
                                                        : 0};
}

struct st_series *st_history_new_series(struct st_account *account)
{
    if (st_account_is_implicit(account))
        return NULL;
    if (account->ledger->series >= ST_MAX_SERIES) {
        st_account_report_locked(
            account, 0,
            (struct st_problem){.kind = ST_PROBLEM_LIMIT,
                                .cause = ST_CAUSE_HISTORY_FULL,
                                .count = 1,
                                .first_iteration = ST_MAX(account->begun, 1) - 1});
        return NULL;
    }
    struct st_series *series = st_series_new(1 + account->ledger->series % STAGGER);
    if (series)
        series->width_bits = width_bits(account);
    account->ledger->series += series != NULL;
    st_ledger_check(account->ledger, series != NULL);
    return series;
}

static void forget_deepest(struct st_account *account)
{
    struct st_account_row *rows = account->rows;
    uint32_t victim = 0, count = account->row_index.count;
    for (uint32_t row = 1; row < count; row++)
        if (rows[row].history && rows[row].depth >= rows[victim].depth)
            victim = row;
    free(rows[victim].history);
    rows[victim].history = NULL;
    account->ledger->series--;
    account->rows_with_history--;

    account->deepest_with_history = 0;
    for (uint32_t row = 1; row < count; row++)
        if (rows[row].history)
            account->deepest_with_history = ST_MAX(account->deepest_with_history, rows[row].depth);
}

void st_history_follow_row(struct st_account *account, uint32_t row)
{
    struct st_account_row *entry = &account->rows[row];
    /* A mark has no time to follow, and the root comes on top of the limit. */
    if (entry->kind == ST_KIND_MARK)
        return;
    if (row && account->rows_with_history == ST_HISTORY_ROWS) {
        if (entry->depth >= account->deepest_with_history)
            return;
        forget_deepest(account);
    }
    entry->history = st_history_new_series(account);
    if (row && entry->history) {
        account->rows_with_history++;
        account->deepest_with_history = ST_MAX(account->deepest_with_history, entry->depth);
    }
}

void st_history_follow_value(struct st_account *account, uint32_t value)
{
    if (account->values_with_history == ST_HISTORY_VALUES)
        return;
    account->values[value].history = st_history_new_series(account);
    account->values_with_history += account->values[value].history != NULL;
}

/* Makes a point for the iteration. */
static bool reach(struct st_account *account, struct st_series **series, uint64_t iteration)
{
    account->after_counted = ST_MAX(account->after_counted, iteration + 1);
    while (*series && iteration >> (*series)->width_bits >= (*series)->capacity) {
        if ((*series)->capacity >= ST_HISTORY_POINTS) {
            st_series_widen(*series);
            continue;
        }
        struct st_series *grown =
            st_series_copy(*series, (*series)->capacity - 1 + ST_HISTORY_POINTS, 0);
        st_ledger_check(account->ledger, grown != NULL);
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

void st_series_note(struct st_series *series, uint64_t iteration, double x)
{
    st_point_merge(&series->points[iteration >> series->width_bits],
                   &(struct st_point){1, x, x, x, iteration + 1});
    note_occurrence(series, iteration);
}

void st_history_note(struct st_account *account, struct st_series **series, uint64_t iteration,
                     double x)
{
    if (reach(account, series, iteration))
        st_series_note(*series, iteration, x);
}

static uint64_t waiting_iteration(const struct st_cell *cell, size_t at)
{
    return cell->after_last - (uint32_t)((uint32_t)cell->after_last - cell->iterations[at]);
}

void st_history_note_waiting(struct st_account *account, const struct st_cell *cell,
                             const struct st_extremes *ns)
{
    size_t count = cell->iteration_count;
    uint64_t first = waiting_iteration(cell, 0), last = cell->after_last - 1;
    struct st_series **owner = &account->rows[cell->label.row].history;
    if (!reach(account, owner, last))
        return;
    struct st_series *series = *owner;
    if (first >> series->width_bits != last >> series->width_bits) {
        for (size_t at = 0; at < count; at++)
            st_series_note(series, waiting_iteration(cell, at), cell->iteration_ns[at]);
        return;
    }

    /* The slowest is looked for only if it can matter. */
    struct st_point *point = &series->points[last >> series->width_bits];
    size_t slowest = 0;
    while (ns->max >= point->max && cell->iteration_ns[slowest] != ns->max)
        slowest++;
    st_point_merge(point, &(struct st_point){count, ns->sum, ns->min, ns->max,
                                             waiting_iteration(cell, slowest) + 1});
    size_t apart = last - first == count - 1 ? 1 : count;
    for (size_t at = 0; at < apart; at++)
        note_occurrence(series, waiting_iteration(cell, at));
    if (apart < count) {
        note_gap(series, 1);
        series->last_iteration = ST_MAX(series->last_iteration, last);
    }
}

struct st_series *st_history_export(const struct st_account *account,
                                    const struct st_series *series)
{
    struct st_series *copy =
        st_series_copy(series, ST_HISTORY_POINTS, width_bits(account) - series->width_bits);
    uint64_t count = 0;
    for (size_t i = 0; copy && i < ST_HISTORY_POINTS; i++)
        count += copy->points[i].count;
    /* One thread's gaps may all have been filled by others. */
    if (count > 1 && count == series->last_iteration - series->first_iteration + 1)
        copy->min_gap = copy->max_gap = 1;
    return copy;
}
