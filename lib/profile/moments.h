/* Finite doubles, summarised. The range of long double keeps every square from overflowing. */
#ifndef ST_PROFILE_MOMENTS_H
#define ST_PROFILE_MOMENTS_H

#include <stdint.h>

/* All zeros is empty. */
struct st_moments {
    uint64_t count;
    double min, max;
    long double total, mean;
    long double squares; /* of the distances from the mean, summed */
};

void st_moments_add(struct st_moments *moments, double x);
void st_moments_merge(struct st_moments *into, const struct st_moments *from);

/* NaN when empty. The deviation is the population's. */
double st_moments_mean(const struct st_moments *moments);
double st_moments_stddev(const struct st_moments *moments);

#endif
