/* How far a row's time may differ between runs by chance. */
#ifndef ST_ANALYSE_NOISE_H
#define ST_ANALYSE_NOISE_H

#include "analyse/statistics.h"
#include "profile/profile.h"

/* A row's host time or its GPU time, in one run. */
struct st_measure {
    const struct st_loop *loop;
    const struct st_row *row; /* NULL if it did not run */
    bool gpu;
};

/* Per iteration. In the implicit loop it leaves out named loops, which are compared as such. */
double st_measure_ns(const struct st_measure *measure);

/* Of the logarithm of the ratio of two runs, judged by the noise within them. Both times must be
 * above 0. `work` has room for ST_HISTORY_POINTS. */
struct st_uncertainty st_noise_within(const struct st_measure *old, const struct st_measure *new,
                                      double *work);

#endif
