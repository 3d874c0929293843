/* Work and waiting by rank and over the run, in a fixed number of bands of neighbouring ranks.
 * Bands and points widen by doubling, and all times are whole numbers, so neither the order nor the
 * grouping of merges changes a digit. */
#ifndef ST_PROFILE_BANDS_H
#define ST_PROFILE_BANDS_H

#include <stddef.h>

#include "profile/history.h"

enum { ST_BANDS = 64, ST_BAND_POINTS = 64 };

struct st_load {
    double iterations, work_ns, wait_ns; /* summed over the band's ranks */
    double most_ns; /* the most work on one of them: in all, or at a point per iteration */
};

struct st_band {
    uint64_t ranks;       /* that ran the loop */
    int64_t slowest_rank; /* the lowest with the most work */
    struct st_load whole, points[ST_BAND_POINTS];
};

/* Band i covers `width` ranks from i * width. All zeros is none. */
struct st_bands {
    uint64_t width; /* a power of two */
    struct st_band *items;
    size_t count;
    struct st_history axis; /* of the points */
};

#endif
