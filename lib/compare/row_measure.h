/* What one run says about one row, for a comparison. */
#ifndef ST_COMPARE_ROW_MEASURE_H
#define ST_COMPARE_ROW_MEASURE_H

#include "compare/comparison.h"

/* One run's version of the loop that is being compared. */
struct st_compared_run {
    enum st_side side;
    const struct steptrace_profile *profile;
    uint32_t quantity;          /* the metric's place in that profile; ST_NONE for wall time */
    const struct st_loop *loop; /* or NULL */
    uint32_t *rows;             /* for each row of the tree, the run's own or ST_NONE */
    uint8_t *exemptions;        /* by the run's own rows */
};

/* All zeros is empty. */
struct st_row_measure {
    const struct st_compared_run *run;
    const struct st_row *row; /* NULL if it did not run */
    bool gpu;
    double amounts[ST_ASPECTS];             /* NaN where the run cannot say */
    double tail_variance;                   /* of its logarithm, by chance within the run */
    double lost_ns, stutter_ns, usual_loss; /* as in struct st_change */

    /* The time to judge, by iteration. */
    const struct st_distribution *times; /* NULL unless it is known for nearly all */
    double middle;                       /* the fraction of them that is below the typical one */
    double sampled[ST_SAMPLED];          /* beside the loop's; NaN where the row did not run */
    size_t sampled_count;
    double left_out[ST_HISTORY_POINTS]; /* of the sums in its history */
    struct st_distribution sampled_times;
};

/* Replaces the measure. `row` is the run's own, or ST_NONE. False without memory. */
bool st_row_measure_take(struct st_row_measure *measure, const struct st_compared_run *run,
                         uint32_t row, bool gpu);

/* The time below which that fraction of the measure's `times` lie. */
double st_row_measure_quantile(const struct st_row_measure *measure, double fraction);

void st_row_measure_free(struct st_row_measure *measure);

#endif
