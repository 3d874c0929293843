/* Short durations, which enter a distribution many at a time, with vector instructions. */
#ifndef ST_PROCESS_DURATIONS_H
#define ST_PROCESS_DURATIONS_H

#include <stdatomic.h>

#include "base/array.h"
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

static inline struct st_extremes st_durations_extremes(const uint32_t *ns, size_t count)
{
    struct st_extremes found = {UINT32_MAX, 0, 0};
    for (size_t i = 0; i < count; i++)
        found = (struct st_extremes){ST_MIN(found.min, ns[i]), ST_MAX(found.max, ns[i]),
                                     found.sum + ns[i]};
    return found;
}

/* Adds from 1 to ST_MOST_DURATIONS of them. False, with only `of_these` set, without memory. */
bool st_durations_add(struct st_distribution *into, const uint32_t *ns, uint32_t count,
                      struct st_extremes *of_these);

/* While `*roomy_histograms` is above 0 it counts down, and a new histogram is made to span all
 * usual durations, so that it never has to grow. Returns `times`. */
struct st_distribution *st_roomy(struct st_distribution *times, _Atomic int *roomy_histograms);

#endif
