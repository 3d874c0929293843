/* Textbook estimates, which know nothing of profiles. */
#ifndef ST_ANALYSE_STATISTICS_H
#define ST_ANALYSE_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

/* The element at `fraction` of the way from the least to the greatest, rounding down. Reorders
 * the array. NaN if it is empty. */
double st_quantile(double *x, size_t count, double fraction);

/* A least-squares line. Its slope and r2 are 0 where either side is constant. */
struct st_line {
    double base, slope, r2;
    double x_stddev;
};

struct st_line st_fit_line(const double *x, const double *y, size_t count);

/* Values outside these are too far from the bulk to be noise. `work` has room for `count`. */
struct st_fences {
    double low, high;
};

struct st_fences st_fences_of(const double *x, size_t count, double *work);

/* How uncertain a mean is, and how well that in turn is known. */
struct st_uncertainty {
    double variance;
    double freedom; /* degrees of it, for Student's t; 0 if the variance is unknown */
};

/* Of a series in order of time, whose neighbours may be correlated. */
struct st_uncertainty st_uncertainty_of_mean(const double *x, size_t count);

/* Of the sum or difference of two independent estimates. */
struct st_uncertainty st_uncertainty_sum(struct st_uncertainty a, struct st_uncertainty b);

/* The t that Student's distribution exceeds, on either side, with the given chance. */
double st_student_t(unsigned freedom, double chance);

/* The greatest common divisor of the distances between iterations. All zeros is empty. */
struct st_spacing {
    uint64_t first, count, every;
};

void st_spacing_add(struct st_spacing *spacing, uint64_t iteration);

#endif
