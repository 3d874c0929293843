/* The sums of one iteration, or of one thread's part in it, by row and by value. */
#ifndef ST_PROCESS_SHEET_H
#define ST_PROCESS_SHEET_H

#include "process/log.h"
#include "process/samples.h"

/* What a row's calls add up to apart from their durations. */
struct st_sums {
    uint64_t self_ns, added_ns, worker_ns, bytes, cpu_ns;
    bool has_bytes, has_cpu;
};

struct st_cell {
    bool listed;   /* in the sheet's list: a call has begun */
    bool ran;      /* a call has ended */
    bool shared;   /* this thread has been counted in the meeting */
    bool has_span; /* so its time says nothing about the threads that ended its calls */
    uint32_t threads;
    uint64_t start_ns, ns;
    uint64_t shared_ns;  /* the part of `ns` that the meeting has */
    uint64_t busiest_ns; /* of the threads */
    struct st_sums sums;
};

/* The busiest thread's time over the mean thread's, in the units of st_thread_figures. */
static inline st_wide st_cell_imbalance(const struct st_cell *cell)
{
    if (!cell->ns)
        return ST_IMBALANCE_ONE;
    return (st_wide)cell->busiest_ns * cell->threads * ST_IMBALANCE_ONE / cell->ns;
}

struct st_list {
    uint32_t *items;
    size_t count, capacity;
};

/* All zeros is empty. Cells and samples are indexed by the loop's row and value numbers. */
struct st_sheet {
    struct st_cell *cells;
    size_t cell_capacity;
    struct st_samples *samples;
    size_t samples_capacity;
    struct st_list rows, values; /* those in use, in order of appearance */
    struct st_log log;
};

bool st_sheet_make_room(struct st_sheet *sheet, uint32_t row);

/* The row's cell, listed with this start if it is new. NULL without memory. */
static inline struct st_cell *st_sheet_cell(struct st_sheet *sheet, uint32_t row, uint64_t start_ns)
{
    bool fits = row < sheet->cell_capacity;
    if (fits && sheet->cells[row].listed)
        return &sheet->cells[row];
    if ((!fits || sheet->rows.count == sheet->rows.capacity) && !st_sheet_make_room(sheet, row))
        return NULL;
    sheet->rows.items[sheet->rows.count++] = row;
    struct st_cell *cell = &sheet->cells[row];
    cell->listed = true;
    cell->ran = cell->shared = cell->has_span = false;
    cell->threads = 0;
    cell->start_ns = start_ns;
    cell->ns = cell->shared_ns = cell->busiest_ns = 0;
    cell->sums = (struct st_sums){0};
    return cell;
}

/* The caller must set or add at once. NULL without memory. */
struct st_samples *st_sheet_samples(struct st_sheet *sheet, uint32_t value);

/* These return false if something was lost for lack of memory. */

/* Continues the values of `into` with those of `from`. */
bool st_sheet_add_values(struct st_sheet *into, const struct st_sheet *from);

/* Gives a meeting what a worker has done since it last did so. */
bool st_sheet_share(struct st_sheet *meeting, struct st_sheet *worker);

/* Gives the loop's own thread all that its meeting holds, and clears the meeting. */
bool st_sheet_absorb(struct st_sheet *own, struct st_sheet *meeting);

void st_sheet_clear_values(struct st_sheet *sheet);
void st_sheet_clear(struct st_sheet *sheet);
void st_sheet_free(struct st_sheet *sheet);

#endif
