#include "process/iteration_sums.h"

#include <stdlib.h>

struct st_cell *st_sheet_add_cell(struct st_sheet *sheet, uint32_t row)
{
    if (!ST_RESERVE(sheet->cells, sheet->cell_capacity, row + 1))
        return NULL;
    return sheet->cells[row] = st_cell_new(row, sheet->roomy_histograms);
}

struct st_samples *st_sheet_samples(struct st_sheet *sheet, uint32_t value)
{
    if (!ST_RESERVE(sheet->samples, sheet->samples_capacity, (size_t)value + 1))
        return NULL;
    if (!st_samples_exist(&sheet->samples[value])) {
        if (!ST_RESERVE(sheet->values.items, sheet->values.capacity, sheet->values.count + 1))
            return NULL;
        sheet->values.items[sheet->values.count++] = value;
    }
    return &sheet->samples[value];
}

bool st_sheet_add_values(struct st_sheet *into, const struct st_sheet *from)
{
    for (size_t i = 0; i < from->values.count; i++) {
        uint32_t value = from->values.items[i];
        struct st_samples *samples = st_sheet_samples(into, value);
        if (!samples)
            return false;
        st_samples_continue(samples, &from->samples[value]);
    }
    return true;
}

/* The cell of `into` that takes the time of `from`, with the earlier of their starts. */
static struct st_cell *join(struct st_sheet *into, const struct st_cell *from, uint64_t start_ns)
{
    struct st_cell *cell = st_sheet_cell(into, from->label.row);
    if (cell) {
        st_sheet_list(into, cell, start_ns);
        cell->start_ns = ST_MIN(cell->start_ns, start_ns);
        cell->shares.has_span |= from->shares.has_span;
    }
    return cell;
}

bool st_sheet_share(struct st_sheet *meeting, struct st_sheet *worker, bool with_calls)
{
    bool whole = st_sheet_add_values(meeting, worker);
    ST_FOR_EACH_LISTED (from, worker) {
        if (!st_cell_has_open_calls(from) && from->ns == from->shares.given_ns)
            continue;
        struct st_cell *cell = join(meeting, from, from->start_ns);
        if (!cell) {
            st_cell_forget_calls(from);
            whole = false;
            continue;
        }
        cell->ns += from->ns - from->shares.given_ns;
        cell->shares.threads += !from->shares.counted;
        cell->shares.busiest_ns = ST_MAX(cell->shares.busiest_ns, from->ns);
        from->shares.counted = true;
        from->shares.given_ns = from->ns;
        whole &= !with_calls || st_cell_hand_over(from, cell);
    }
    st_log_move(&meeting->log, &worker->log);
    st_sheet_clear_values(worker);
    return whole;
}

bool st_sheet_absorb(struct st_sheet *own, struct st_sheet *meeting, uint64_t iteration_start_ns)
{
    bool whole = st_sheet_add_values(own, meeting);
    ST_FOR_EACH_LISTED (from, meeting) {
        struct st_cell *cell =
            join(own, from, ST_MAX(from->start_ns, iteration_start_ns) - iteration_start_ns);
        if (!cell) {
            st_cell_forget_calls(from);
            whole = false;
            continue;
        }
        /* The loop's thread is one more worker if it ran the same path as a plain step. */
        cell->shares.threads = from->shares.threads + st_cell_has_open_calls(cell);
        cell->shares.busiest_ns = ST_MAX(cell->ns, from->shares.busiest_ns);
        cell->ns += from->ns;
        whole &= st_cell_hand_over(from, cell);
    }
    st_log_move(&own->log, &meeting->log);
    st_sheet_clear(meeting);
    return whole;
}

void st_sheet_clear_values(struct st_sheet *sheet)
{
    for (size_t i = 0; i < sheet->values.count; i++)
        sheet->samples[sheet->values.items[i]] = (struct st_samples){0};
    sheet->values.count = 0;
}

void st_sheet_clear(struct st_sheet *sheet)
{
    ST_FOR_EACH_LISTED (cell, sheet) {
        cell->listed = false;
        cell->shares = (struct st_shares){0};
    }
    sheet->listed = NULL;
    st_sheet_clear_values(sheet);
    st_log_clear(&sheet->log);
}

void st_sheet_free(struct st_sheet *sheet)
{
    for (size_t row = 0; row < sheet->cell_capacity; row++)
        st_cell_free(sheet->cells[row]);
    free(sheet->cells);
    free(sheet->samples);
    free(sheet->values.items);
    st_log_free(&sheet->log);
}
