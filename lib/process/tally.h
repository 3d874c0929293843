/* The statistics of one loop's rows that one thread has gathered and not yet published. */
#ifndef ST_PROCESS_TALLY_H
#define ST_PROCESS_TALLY_H

#include "process/sheet.h"

/* All zeros is empty. */
struct st_tally {
    struct st_figures **rows; /* by row number; NULL where there is none yet */
    size_t capacity;
};

static inline struct st_figures *st_tally_find(const struct st_tally *tally, uint32_t row)
{
    return row < tally->capacity ? tally->rows[row] : NULL;
}

/* Finds or adds; NULL without memory. While `roomy` is above 0 it counts down, and new histograms
 * span all usual durations from the start, so that recording never allocates. */
struct st_figures *st_tally_row(struct st_tally *tally, uint32_t row, bool per_iteration,
                                unsigned *roomy);

void st_figures_add_sums(struct st_figures *figures, const struct st_sums *sums);

/* These leave `from` empty, and return false if it was lost: `into` is NULL, or has no memory. */
bool st_figures_move(struct st_figures *into, struct st_figures *from);
bool st_tally_move(struct st_tally *into, struct st_tally *from);

void st_tally_free(struct st_tally *tally);

#endif
