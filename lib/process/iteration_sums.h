/* The sums of one iteration, or of one thread's part in it, by row and by value. */
#ifndef ST_PROCESS_ITERATION_SUMS_H
#define ST_PROCESS_ITERATION_SUMS_H

#include "process/row_sums.h"
#include "process/value_samples.h"

struct st_list {
    uint32_t *items;
    size_t count, capacity;
};

/* All zeros, with `roomy_histograms` set, is empty. Cells and samples are indexed by the loop's
 * numbers of rows and values. */
struct st_sheet {
    struct st_cell *listed; /* those in which a call has begun, the latest first */
    uint64_t origin_ns;     /* that cells' starts count from */
    struct st_log log;
    struct st_cell **cells; /* NULL where there is none yet */
    size_t cell_capacity;
    struct st_samples *samples;
    size_t samples_capacity;
    struct st_list values; /* those in use, in order of appearance */
    _Atomic int *roomy_histograms;
};

#define ST_FOR_EACH_LISTED(each, sheet) \
    for (struct st_cell * (each) = (sheet)->listed; (each); (each) = (each)->next_listed)

static inline struct st_cell *st_sheet_find(const struct st_sheet *sheet, uint32_t row)
{
    return row < sheet->cell_capacity ? sheet->cells[row] : NULL;
}

/* Both are NULL without memory. */
struct st_cell *st_sheet_add_cell(struct st_sheet *sheet, uint32_t row);

static inline struct st_cell *st_sheet_cell(struct st_sheet *sheet, uint32_t row)
{
    struct st_cell *cell = st_sheet_find(sheet, row);
    return cell ? cell : st_sheet_add_cell(sheet, row);
}

/* For a call that starts this long after the origin. */
static inline void st_sheet_list(struct st_sheet *sheet, struct st_cell *cell, uint64_t start_ns)
{
    if (cell->listed)
        return;
    cell->listed = true;
    cell->next_listed = sheet->listed;
    sheet->listed = cell;
    cell->start_ns = start_ns;
    cell->ns = cell->self_ns = 0;
}

/* The caller must set or add at once. NULL without memory. */
struct st_samples *st_sheet_samples(struct st_sheet *sheet, uint32_t value);

/* These return false if something was lost for lack of memory. */

/* Continues the values of `into` with those of `from`. */
bool st_sheet_add_values(struct st_sheet *into, const struct st_sheet *from);

/* Gives a meeting what a worker has done since it last did so; `with_calls`, the calls too. */
bool st_sheet_share(struct st_sheet *meeting, struct st_sheet *worker, bool with_calls);

/* Gives the loop's own thread all that its meeting holds, and clears the meeting. */
bool st_sheet_absorb(struct st_sheet *own, struct st_sheet *meeting, uint64_t iteration_start_ns);

void st_sheet_clear_values(struct st_sheet *sheet);

/* Calls and sums stay in their cells. */
void st_sheet_clear(struct st_sheet *sheet);
void st_sheet_free(struct st_sheet *sheet);

#endif
