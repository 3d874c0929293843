/* The sums of one iteration, or of one thread's part in it, by row and by value. */
#ifndef ST_PROCESS_ITERATION_SUMS_H
#define ST_PROCESS_ITERATION_SUMS_H

#include "process/row_sums.h"
#include "process/value_samples.h"

struct st_list {
    uint32_t *items;
    size_t count, capacity;
};

/* All zeros, with `roomy_histograms` set, is empty. Rows and samples are indexed by the loop's
 * numbers of rows and values. */
struct st_iteration_sums {
    struct st_row_sums *listed; /* those in which a call has begun, the latest first */
    uint64_t origin_ns;         /* that rows' starts count from */
    struct st_raw_trace raw;
    struct st_row_sums **rows; /* NULL where there is none yet */
    size_t row_capacity;
    struct st_value_samples *samples;
    size_t samples_capacity;
    struct st_list values; /* those in use, in order of appearance */
    _Atomic int *roomy_histograms;
};

#define ST_FOR_EACH_LISTED(each, sums) \
    for (struct st_row_sums * (each) = (sums)->listed; (each); (each) = (each)->next_listed)

static inline struct st_row_sums *st_sums_find(const struct st_iteration_sums *sums, uint32_t row)
{
    return row < sums->row_capacity ? sums->rows[row] : NULL;
}

/* Both are NULL without memory. */
struct st_row_sums *st_sums_add_row(struct st_iteration_sums *sums, uint32_t row);

static inline struct st_row_sums *st_sums_row(struct st_iteration_sums *sums, uint32_t row)
{
    struct st_row_sums *row_sums = st_sums_find(sums, row);
    return row_sums ? row_sums : st_sums_add_row(sums, row);
}

/* For a call that starts this long after the origin. */
static inline void st_sums_list(struct st_iteration_sums *sums, struct st_row_sums *row_sums,
                                uint64_t start_ns)
{
    if (row_sums->listed)
        return;
    row_sums->listed = true;
    row_sums->next_listed = sums->listed;
    sums->listed = row_sums;
    row_sums->start_ns = start_ns;
    row_sums->ns = row_sums->self_ns = 0;
}

/* The caller must set or add at once. NULL without memory. */
struct st_value_samples *st_sums_samples(struct st_iteration_sums *sums, uint32_t value);

/* These return false if something was lost for lack of memory. */

/* Continues the values of `into` with those of `from`. */
bool st_sums_add_values(struct st_iteration_sums *into, const struct st_iteration_sums *from);

/* Gives an inbox what a worker has done since it last did so; `with_calls`, the calls too. */
bool st_sums_share(struct st_iteration_sums *inbox, struct st_iteration_sums *worker,
                   bool with_calls);

/* Gives the loop's own thread all that its inbox holds, and clears the inbox. */
bool st_sums_absorb(struct st_iteration_sums *own, struct st_iteration_sums *inbox,
                    uint64_t iteration_start_ns);

void st_sums_clear_values(struct st_iteration_sums *sums);

/* Calls and sums stay in their rows. */
void st_sums_clear(struct st_iteration_sums *sums);
void st_sums_free(struct st_iteration_sums *sums);

#endif
