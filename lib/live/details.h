/* Adds histograms, history and whole iterations to a loop that has its totals. Each was written at
 * its own time, so they are cut to fit the totals. */
#ifndef ST_LIVE_DETAILS_H
#define ST_LIVE_DETAILS_H

#include "live/pieces.h"

struct st_details {
    const struct st_pieces *pieces;
    struct steptrace_profile *profile;
    struct st_loop *loop;
    uint32_t index; /* the loop's, in the recording */
    /* For all ST_MAX_ROWS of the recording's numbers: the loop's, or ST_NONE. */
    const uint32_t *rows, *values;
    size_t row_count, value_count;
};

/* False if a piece is damaged, and without memory. */
bool st_details_add(const struct st_details *details);

#endif
