/* Turns meters' readings into the amounts of calls. A call has the quantities that were read both
 * at its begin and at its end. */
#ifndef ST_PROCESS_THREAD_METERING_H
#define ST_PROCESS_THREAD_METERING_H

#include "base/array.h"
#include "meter/meter.h"

/* All zeros is ready. */
struct st_metering {
    struct st_readings latest;         /* `present` are those of the record in hand */
    uint32_t awaiting;                 /* read for the record that follows */
    uint64_t ours[ST_MOST_QUANTITIES]; /* what our pauses have added to the totals */
    struct st_readings *at_begin;      /* by frame */
    size_t capacity;
};

/* Totals never go back. */
static inline uint64_t st_metering_without_ours(const struct st_metering *metering,
                                                uint32_t quantity, uint64_t total)
{
    return ST_MAX(metering->latest.of[quantity], total - ST_MIN(total, metering->ours[quantity]));
}

static inline void st_metering_take(struct st_metering *metering, uint32_t quantity, uint64_t total)
{
    metering->latest.of[quantity] = st_metering_without_ours(metering, quantity, total);
    metering->awaiting |= 1U << quantity;
}

/* For each record with a time. Records that share a stamp share their readings. */
static inline void st_metering_advance(struct st_metering *metering, bool same_stamp)
{
    if (metering->awaiting || !same_stamp)
        metering->latest.present = metering->awaiting;
    metering->awaiting = 0;
}

static inline bool st_metering_is_idle(const struct st_metering *metering)
{
    return !(metering->awaiting | metering->latest.present);
}

/* The call will not have the quantities that are `left_out`. False without memory. */
bool st_metering_begin(struct st_metering *metering, size_t frame, uint32_t left_out);

/* Adds what a call has gathered until the record in hand, or until a report's `now` if not NULL. */
void st_metering_end(const struct st_metering *metering, size_t frame,
                     const struct st_readings *now, struct st_amounts *into);

/* Leaves a pause of ours out of later readings. */
void st_metering_skip(struct st_metering *metering, const struct st_readings *from,
                      const struct st_readings *to);

#endif
