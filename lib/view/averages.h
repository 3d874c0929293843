/* Figures that the text formats derive from a loop's rows. */
#ifndef ST_VIEW_AVERAGES_H
#define ST_VIEW_AVERAGES_H

#include "profile/profile.h"

/* What totals are divided by to be per iteration. Late work may fill a window that has no
 * iteration, and is then shown whole. */
uint64_t st_iteration_divisor(const struct st_loop *loop);

/* What totals are divided by to be the mean rank's: the merged ranks that ran the loop, or 1. */
uint64_t st_rank_count(const struct st_loop *loop);

/* False for a loop that a window lists for some other reason, such as late work or a problem. */
bool st_has_last_iteration(const struct st_run *run, const struct st_loop *loop);

/* A row's own GPU time if it has any, since that covers the GPU steps inside it. Otherwise the sum
 * over its children. */
struct st_gpu_total {
    st_wide ns;
    bool measured;                /* if not, `ns` means nothing */
    uint64_t pending, unmeasured; /* the calls that `ns` only estimates, or lacks */
};

/* One for each row, for the caller to free. NULL without memory. */
struct st_gpu_total *st_gpu_totals(const struct st_loop *loop);

/* Both are NaN where they are unknown. */
double st_gigabytes_per_second(const struct st_row *row, const struct st_gpu_total *gpu);
double st_cpu_over_wall(const struct st_row *row);

#endif
