#include "process/shared/seen.h"

#include <stdlib.h>

static struct st_seen_row see_row(const struct st_row_sums *sums)
{
    bool by_workers = sums->shares.threads && !sums->shares.has_span;
    double part = by_workers && sums->ns ? (double)sums->shares.busiest_ns / (double)sums->ns : 1;
    return (struct st_seen_row){.row = sums->begin.row,
                                .by_workers = by_workers,
                                .is_added = sums->extras.added_ns || sums->shares.has_span,
                                .ns = sums->ns,
                                .self_ns = sums->self_ns,
                                .judged_ns = (double)sums->self_ns * part,
                                .earlier_ns = sums->after_last ? (double)sums->last_ns : -1,
                                .calls = st_row_sums_open_calls(sums),
                                .first_inner = sums->first_inner,
                                .last_inner = sums->last_inner,
                                .object = sums->extras.object,
                                .object_leap_ns = sums->extras.object_leap_ns};
}

bool st_seen_take(const struct st_loop_state *loop_state, const struct st_iteration_sums *sums,
                  struct st_seen *seen)
{
    const struct st_amounts *amounts = sums->rows[0]->amounts;
    uint32_t quantities = amounts ? amounts->present : 0;
    if (!ST_RESERVE(seen->rows, seen->row_capacity, loop_state->row_index.count) ||
        !ST_RESERVE(seen->tallies, seen->tally_capacity,
                    sums->values.count + __builtin_popcount(quantities) + ST_OS_QUANTITIES))
        return false;
    seen->row_count = seen->tally_count = 0;
    ST_FOR_EACH_LISTED (row_sums, sums)
        if (loop_state->rows[row_sums->begin.row].kind != ST_KIND_MARK)
            seen->rows[seen->row_count++] = see_row(row_sums);
    for (size_t i = 0; i < sums->values.count; i++) {
        uint32_t value = sums->values.items[i];
        if (loop_state->values[value].history && sums->samples[value].finite.count)
            seen->tallies[seen->tally_count++] =
                (struct st_tally){value, false, st_value_samples_sum(&sums->samples[value])};
    }
    ST_FOR_EACH_BIT (quantity, quantities)
        seen->tallies[seen->tally_count++] =
            (struct st_tally){quantity, true, (double)amounts->of[quantity]};
    uint64_t os[ST_OS_QUANTITIES];
    ST_FOR_EACH_BIT (quantity, seen->has_os ? st_os_amounts(&seen->os, os) : 0)
        seen->tallies[seen->tally_count++] = (struct st_tally){
            loop_state->run_state->rules.meters->os + quantity, true, (double)os[quantity]};
    return true;
}

static bool is_listed(const struct st_loop_state *loop_state, uint32_t row)
{
    return !row || loop_state->rows[row].history;
}

/* A parent may be absent from the iteration where its worker outlasted it. */
static void give_to_ancestor(const struct st_loop_state *loop_state, struct st_iteration *whole,
                             const struct st_seen_row *seen)
{
    for (uint32_t row = seen->row; row;) {
        row = loop_state->rows[row].parent;
        uint32_t at = loop_state->rows[row].place_in_whole;
        if (at < whole->row_count && whole->rows[at].row == row) {
            whole->rows[at].self_ns += (float)seen->self_ns;
            return;
        }
    }
}

bool st_seen_make_whole(struct st_loop_state *loop_state, const struct st_seen *seen)
{
    struct st_watch *watch = loop_state->watch;
    struct st_iteration *whole = &watch->verdict.whole;
    if (!ST_RESERVE(whole->rows, watch->row_capacity,
                    ST_MIN(seen->row_count, ST_HISTORY_ROWS + 1)) ||
        !ST_RESERVE(whole->tallies, watch->tally_capacity, seen->tally_count))
        return false;
    whole->number = seen->number;
    whole->duration_ns = seen->duration_ns;
    for (whole->tally_count = 0; whole->tally_count < seen->tally_count; whole->tally_count++)
        whole->tallies[whole->tally_count] = seen->tallies[whole->tally_count];
    whole->row_count = 0;
    for (const struct st_seen_row *row = seen->rows + seen->row_count; row-- > seen->rows;) {
        if (is_listed(loop_state, row->row)) {
            loop_state->rows[row->row].place_in_whole = whole->row_count;
            whole->rows[whole->row_count++] =
                (struct st_row_time){row->row, (float)row->ns, (float)row->self_ns};
        }
    }
    for (const struct st_seen_row *row = seen->rows; row < seen->rows + seen->row_count; row++)
        if (!is_listed(loop_state, row->row) && !row->by_workers && !row->is_added)
            give_to_ancestor(loop_state, whole, row);
    return true;
}

void st_seen_free(struct st_seen *seen)
{
    free(seen->rows);
    free(seen->tallies);
    st_hits_free(&seen->hits);
    *seen = (struct st_seen){0};
}
