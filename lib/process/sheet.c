#include "process/sheet.h"

#include <stdlib.h>

static bool make_room(struct st_list *list)
{
    return ST_RESERVE(list->items, list->capacity, list->count + 1);
}

bool st_sheet_make_room(struct st_sheet *sheet, uint32_t row)
{
    return ST_RESERVE(sheet->cells, sheet->cell_capacity, row + 1) && make_room(&sheet->rows);
}

struct st_samples *st_sheet_samples(struct st_sheet *sheet, uint32_t value)
{
    if (!ST_RESERVE(sheet->samples, sheet->samples_capacity, (size_t)value + 1))
        return NULL;
    if (!st_samples_exist(&sheet->samples[value])) {
        if (!make_room(&sheet->values))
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
static struct st_cell *join(struct st_sheet *into, uint32_t row, const struct st_cell *from)
{
    struct st_cell *cell = st_sheet_cell(into, row, from->start_ns);
    if (cell) {
        cell->start_ns = ST_MIN(cell->start_ns, from->start_ns);
        cell->has_span |= from->has_span;
    }
    return cell;
}

bool st_sheet_share(struct st_sheet *meeting, struct st_sheet *worker)
{
    bool whole = st_sheet_add_values(meeting, worker);
    for (size_t i = 0; i < worker->rows.count; i++) {
        struct st_cell *from = &worker->cells[worker->rows.items[i]];
        if (!from->ran)
            continue;
        struct st_cell *cell = join(meeting, worker->rows.items[i], from);
        if (!cell) {
            whole = false;
            continue;
        }
        cell->ran = true;
        cell->ns += from->ns - from->shared_ns;
        cell->threads += !from->shared;
        cell->busiest_ns = ST_MAX(cell->busiest_ns, from->ns);
        from->shared = true;
        from->shared_ns = from->ns;
    }
    st_log_move(&meeting->log, &worker->log);
    st_sheet_clear_values(worker);
    return whole;
}

bool st_sheet_absorb(struct st_sheet *own, struct st_sheet *meeting)
{
    bool whole = st_sheet_add_values(own, meeting);
    for (size_t i = 0; i < meeting->rows.count; i++) {
        const struct st_cell *from = &meeting->cells[meeting->rows.items[i]];
        struct st_cell *cell = join(own, meeting->rows.items[i], from);
        if (!cell) {
            whole = false;
            continue;
        }
        /* The loop's thread is one more worker if it ran the same path as a plain step. */
        cell->threads = from->threads + cell->ran;
        cell->busiest_ns = ST_MAX(cell->ns, from->busiest_ns);
        cell->ns += from->ns;
        cell->ran = true;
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
    for (size_t i = 0; i < sheet->rows.count; i++)
        sheet->cells[sheet->rows.items[i]].listed = false;
    sheet->rows.count = 0;
    st_sheet_clear_values(sheet);
    st_log_clear(&sheet->log);
}

void st_sheet_free(struct st_sheet *sheet)
{
    free(sheet->cells);
    free(sheet->samples);
    free(sheet->rows.items);
    free(sheet->values.items);
    st_log_free(&sheet->log);
}
