/* How far a row's figures may differ between runs by chance. */
#ifndef ST_COMPARE_NOISE_H
#define ST_COMPARE_NOISE_H

#include "compare/row_measure.h"

/* From the spread of repeats, each side's as logarithms. */
struct st_ratio st_noise_between(const struct st_moments logs[ST_SIDES]);

/* Of the logarithm of the ratio of two runs, judged by the noise within them. Both amounts must be
 * above 0. */
struct st_uncertainty st_noise_within(const struct st_row_measure *old,
                                      const struct st_row_measure *new, enum st_aspect aspect);

/* The least variance that one run's logarithm has, however well a few repeats happen to agree. */
double st_least_noise(const struct st_row_measure *measure, enum st_aspect aspect,
                      bool equal_lengths);

#endif
