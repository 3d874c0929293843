#include "process/shared/recent.h"

#include <math.h>

#define QUARTILE_IN_DEVIATIONS 0.6745

void st_recent_add(struct st_recent *recent, double x)
{
    uint8_t *order = recent->order, slot = recent->next;
    int at = 0;
    while (at < recent->count && order[at] != slot)
        at++;
    recent->count += at == recent->count;
    for (; at > 0 && recent->items[order[at - 1]] > x; at--)
        order[at] = order[at - 1];
    for (; at + 1 < recent->count && recent->items[order[at + 1]] < x; at++)
        order[at] = order[at + 1];
    order[at] = slot;
    recent->items[slot] = x;
    recent->next = (slot + 1) % ST_RECENT;

    recent->median = recent->items[order[(recent->count - 1) / 2]];
    recent->spread =
        (recent->median - recent->items[order[(recent->count - 1) / 4]]) / QUARTILE_IN_DEVIATIONS;
}

double st_recent_level(const struct st_recent *recent)
{
    double least = recent->items[(recent->next + ST_RECENT - 1) % ST_RECENT];
    for (int back = 2; back <= 5; back++)
        least = fmin(least, recent->items[(recent->next + ST_RECENT - back) % ST_RECENT]);
    return fmax(least, recent->median);
}
