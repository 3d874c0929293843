/* The middle and the scatter of a figure's latest values, which a minority of odd ones leaves
 * alone. */
#ifndef ST_PROCESS_SHARED_RECENT_H
#define ST_PROCESS_SHARED_RECENT_H

#include <stdint.h>

enum { ST_RECENT = 31 };

/* All zeros is empty. */
struct st_recent {
    double median;
    double spread; /* as a standard deviation, from the lower half, where no outliers are */
    uint8_t count, next;
    uint8_t order[ST_RECENT]; /* of the items, the least first */
    double items[ST_RECENT];
};

/* For a finite x. */
void st_recent_add(struct st_recent *recent, double x);

/* The median, or in a climb the level that all of the last five have reached. */
double st_recent_level(const struct st_recent *recent);

#endif
