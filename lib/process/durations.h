/* Short durations, which enter a distribution many at a time, with vector instructions. */
#ifndef ST_PROCESS_DURATIONS_H
#define ST_PROCESS_DURATIONS_H

#include "profile/distribution.h"

enum {
    /* Below this a duration is exact as a float, which gives its bucket, and sums fit 32 bits. A
     * longer one, of over 16 ms, has nothing to gain. */
    ST_SHORT_NS = 1 << 24,
    ST_MOST_DURATIONS = 64
};

struct st_extremes {
    uint32_t min, max, sum;
};

/* Adds from 1 to ST_MOST_DURATIONS of them. False, with only `of_these` set, without memory. */
bool st_durations_add(struct st_distribution *into, const uint32_t *ns, uint32_t count,
                      struct st_extremes *of_these);

#endif
