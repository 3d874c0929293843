/* The meters that a run has used, and its list of their quantities. Meters are never removed. */
#ifndef ST_METER_METERS_H
#define ST_METER_METERS_H

#include <stdatomic.h>

#include "meter/meter.h"

/* All zeros has the fixed quantities, and nothing switched on. */
struct st_meters {
    const struct st_meter *by_first[ST_MOST_QUANTITIES]; /* at its first quantity's place */
    const struct st_quantity *added[ST_MOST_QUANTITIES - ST_FIXED_QUANTITIES];
    size_t added_count;
    _Atomic uint32_t on;                   /* a bit for each in `by_first` */
    _Atomic uint32_t selective, estimated; /* a bit for each quantity */
    atomic_bool for_all_steps;
    _Atomic uint32_t os; /* the place of st_os_quantities, or 0 until they are first read */
};

/* One thread at a time. False if its quantities do not fit in the list. */
bool st_meters_switch(struct st_meters *meters, const struct st_meter *meter, bool on);

/* Lists st_os_quantities, for which the others leave room. */
void st_meters_add_os(struct st_meters *meters);

/* The quantities that only iterations and chosen steps have. */
static inline uint32_t st_meters_for_chosen(const struct st_meters *meters)
{
    return meters->for_all_steps ? 0 : meters->selective;
}

static inline uint32_t st_meters_for_any_step(const struct st_meters *meters)
{
    return meters->on & ~st_meters_for_chosen(meters);
}

/* `which` is some of those that are on. With a NULL `own`, only those that hold for any thread. */
void st_meters_read(struct st_meters *meters, uint32_t which, struct st_counters *own,
                    struct st_readings *readings);

#endif
