/* What the sampled iterations say is usual, and so how far off is more than noise. */
#ifndef ST_ANALYSE_SAMPLE_H
#define ST_ANALYSE_SAMPLE_H

#include "analyse/analysis.h"

/* A slow iteration is only worth a word if it is slower by this share. */
#define ST_LEAST_EXCESS 0.25

enum { ST_FEW_SAMPLES = 8 }; /* fewer say nothing about what is usual */

/* Early in a run that grows, a leap can be next to nothing. */
static inline bool st_is_trifling(const struct st_analysis *analysis, double excess_ns)
{
    return excess_ns <
           0.1 * st_distribution_percentile(&analysis->loop->rows[0].figures.iteration, 50);
}

/* A row's time less that of its occasional descendants. NaN if it did not run. */
double st_steady_ns(const struct st_analysis *analysis, const struct st_iteration *iteration,
                    uint32_t row);

struct st_sampled_tally {
    double sums[ST_SAMPLED];  /* in each sampled iteration, or NaN */
    double usual[ST_SAMPLED]; /* the same, but NaN in the slow ones too */
    double noise;             /* how far from their neighbours those may lie; NaN with too few */
};

/* Of a value or a quantity, after st_measure_spread. NULL without memory. */
const struct st_sampled_tally *st_sampled_tally(struct st_analysis *analysis, uint32_t index,
                                                bool is_quantity);

/* Of the finite ones of `x` within a dozen places of `at`. NaN if there are none. */
double st_quantile_around(const double *x, size_t count, size_t at, double fraction);

/* Sets the analysis's `spread` and `slow`. */
void st_measure_spread(struct st_analysis *analysis);

/* These two are shares of a typical time. The first is an excess that noise with such a spread does
 * not reach in so many tries. The second is more than its rare highs have on average. */
double st_spike_bar(double spread, double tries);
double st_group_bar(double spread);

/* The excess in an occasional row that stands out from its own calls. */
double st_occasional_bar_ns(const struct st_analysis *analysis, uint32_t row);

#endif
