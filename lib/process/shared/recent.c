#include "process/shared/recent.h"

enum { BETWEEN_SORTS = 6 };

#define QUARTILE_IN_DEVIATIONS 0.6745

void st_recent_add(struct st_recent *recent, double x)
{
    recent->items[recent->next] = x;
    recent->next = (recent->next + 1) % ST_RECENT;
    recent->count += recent->count < ST_RECENT;
    if (recent->count > 2 * BETWEEN_SORTS && recent->next % BETWEEN_SORTS)
        return;

    /* qsort may allocate. */
    double sorted[ST_RECENT] = {0};
    for (int i = 0; i < recent->count; i++) {
        int at = i;
        for (; at > 0 && sorted[at - 1] > recent->items[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = recent->items[i];
    }
    recent->median = sorted[(recent->count - 1) / 2];
    recent->spread = (recent->median - sorted[(recent->count - 1) / 4]) / QUARTILE_IN_DEVIATIONS;
}
