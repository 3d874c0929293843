#include "runtime/os_readings.h"

#include "base/order.h"

uint64_t st_os_pay(struct st_os_readings *readings, struct st_os_ration *ration, uint64_t from,
                   uint64_t to)
{
    /* Together they are 0.45% of the run. */
    static const uint64_t times_the_cost[ST_OS_RATIONS] = {400, 1000, 2000, 2000};
    enum { MOST_GROWTH = 8, SAVED = 3, LEAST = 256, PREEMPTED = 64 };
    /* A reading that lost the CPU must not stop the next ones, nor must the first, which is cold.
     * On a shared core many do, since asking for the CPU time lets the scheduler look at it. */
    uint64_t measured = ST_MINUS_OR_0(to, from), usual = readings->cost + LEAST;
    if (measured / PREEMPTED > usual)
        measured = usual;
    uint64_t cost = ST_MIN(measured, MOST_GROWTH * readings->cost);
    readings->cost = ST_MIN(measured, readings->cost + usual);
    readings->latest = to;
    uint64_t price = cost * times_the_cost[ration - readings->rations];
    ration->paid_until = ST_MAX(ration->paid_until, to - ST_MIN(to, SAVED * price)) + price;
    return price;
}
