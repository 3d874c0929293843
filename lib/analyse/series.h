/* Questions about the history of one row or value. */
#ifndef ST_ANALYSE_SERIES_H
#define ST_ANALYSE_SERIES_H

#include "profile/profile.h"

/* N for a row that runs every Nth iteration, where N is above 1; else 0. */
uint64_t st_row_period(const struct st_loop *loop, const struct st_row *row);

/* The iterations in which a row ran, on a rank that has it. */
static inline double st_times_run(const struct st_row *row)
{
    return (double)row->figures.iteration.count / (double)ST_MAX(row->ranks.total_ns.count, 1);
}

/* The point that holds an iteration, or ST_NONE. */
uint32_t st_point_of(const struct st_loop *loop, uint64_t iteration);

#endif
