/* What the sampled iterations say is usual, and so how far off is more than noise. */
#ifndef ST_ANALYSE_SAMPLE_H
#define ST_ANALYSE_SAMPLE_H

#include "analyse/analysis.h"

/* A slow iteration is only worth a word if it is slower by this share. */
#define ST_LEAST_EXCESS 0.25

/* A row's time less that of its occasional descendants. NaN if it did not run. */
double st_steady_ns(const struct st_analysis *analysis, const struct st_iteration *iteration,
                    uint32_t row);

/* A value or quantity in each sampled iteration, or NaN. NULL without memory. */
const double *st_sampled_tallies(struct st_analysis *analysis, uint32_t index, bool is_quantity);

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
