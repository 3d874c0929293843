/* Sums and histograms worked out again from the figures that they gave. */
#ifndef ST_PROFILE_REBUILD_H
#define ST_PROFILE_REBUILD_H

#include <stddef.h>

#include "profile/distribution.h"
#include "profile/moments.h"

struct st_percentile {
    unsigned percent;
    double ns; /* or NaN if it is not known */
};

/* The nearest whole number to one that is not negative, or 2^127 if that is less. */
st_wide st_wide_round(long double number);

/* The sum of squares that gives this deviation. `count` must not be 0. */
st_wide st_rebuild_sum_squares(uint64_t count, st_wide sum, double stddev);

/* Replaces the buckets of a distribution that has its count, min and max, spreading the samples
 * evenly between rising percentiles. False without memory. */
bool st_rebuild_buckets(struct st_distribution *distribution,
                        const struct st_percentile *percentiles, size_t count);

/* Sets the rest of moments that have their count. */
void st_rebuild_moments(struct st_moments *moments, long double total, double mean, double stddev);

#endif
