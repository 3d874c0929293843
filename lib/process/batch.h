/* Ended iterations of one shape, which wait to be processed together. The results are the same as
 * if each had been folded record by record, and whatever reads them settles the batch first. */
#ifndef ST_PROCESS_BATCH_H
#define ST_PROCESS_BATCH_H

#include "process/columns.h"

struct st_batch {
    struct st_shape shape;
    struct st_columns columns;
    const struct st_column_kernels *kernels;
    uint64_t rate;
    uint64_t iterations[ST_COLUMNS], starts_ns[ST_COLUMNS];
    uint64_t *arguments; /* the shape's, for each iteration */
    struct st_log log;

    /* The latest iterations that did not have the shape. */
    uint64_t other_fingerprint, other_streak;
    unsigned attempts, failures;
};

/* Whether the records, one whole iteration, have been put in the lane's batch. If so, the caller
 * must call st_batch_commit; if not, the records are as they were. */
bool st_batch_offer(struct st_lane *lane, st_record *records, size_t length, uint64_t rate);
void st_batch_commit(struct st_batch *batch, uint64_t iteration, uint64_t start_ns);

void st_batch_free(struct st_batch *batch);

/* Processes the waiting iterations. With `more_follow`, a later one will be the last trace. */
void st_batch_settle(struct st_lane *lane, bool more_follow);

#endif
