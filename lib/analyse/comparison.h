/* Old runs against new ones, row by row. */
#ifndef ST_ANALYSE_COMPARISON_H
#define ST_ANALYSE_COMPARISON_H

#include "analyse/statistics.h"
#include "profile/profile.h"

enum st_side { ST_OLD, ST_NEW, ST_SIDES };

struct st_runs {
    struct steptrace_profile **items;
    size_t count;
};

enum st_verdict {
    ST_VERDICT_SLOWER, /* by more than the threshold, and beyond noise: a regression */
    ST_VERDICT_FASTER,
    ST_VERDICT_UNSURE, /* past the threshold, but it may be noise */
    ST_VERDICT_SAME,   /* within the threshold */
    ST_VERDICT_TINY,   /* too small to judge */
    ST_VERDICT_ADDED,
    ST_VERDICT_REMOVED,
    ST_VERDICTS
};

/* Any figure that is unknown is NaN. */
struct st_change {
    const struct st_loop *loop; /* of the comparison's tree */
    uint32_t row;
    bool gpu; /* about the row's GPU time, not the host's */
    enum st_verdict verdict;
    double ns[ST_SIDES];      /* per iteration */
    double change, low, high; /* 0.1 for 10% slower */

    struct st_uncertainty uncertainty; /* of the logarithm of new over old */
    double pooling;                    /* from repeats: that variance over one run's; else 0 */
};

struct st_compare_options {
    double threshold; /* 0.05 for 5% */
    double min_share; /* of the loop's time, below which a row is tiny */
};

#define ST_CONFIDENCE 0.95

struct st_comparison {
    struct st_compare_options options;
    size_t runs[ST_SIDES];
    struct steptrace_profile *tree; /* every path of either side, with no figures */
    struct st_change *changes;      /* loop by loop, depth-first */
    size_t count, capacity;
    size_t verdicts[ST_VERDICTS]; /* how many of each */
};

#endif
