#include "meter/meters.h"

#include <errno.h>

static size_t place_of(const struct st_meters *meters, const struct st_quantity *quantity)
{
    size_t at = 0, count = ST_FIXED_QUANTITIES + meters->added_count;
    while (at < count &&
           quantity != (at < ST_FIXED_QUANTITIES ? &st_fixed_quantities[at]
                                                 : meters->added[at - ST_FIXED_QUANTITIES]))
        at++;
    return at;
}

static uint32_t bits_of(const struct st_meter *meter, size_t first)
{
    return ((1U << meter->count) - 1) << first;
}

bool st_meters_switch(struct st_meters *meters, const struct st_meter *meter, bool on)
{
    size_t first = place_of(meters, meter->quantities);
    if (!on) {
        meters->on &= ~(1U << first);
        return true;
    }
    if (first + meter->count + (meters->os ? 0 : ST_OS_QUANTITIES) > ST_MOST_QUANTITIES)
        return false;
    if (!meters->by_first[first]) {
        for (size_t i = 0; first >= ST_FIXED_QUANTITIES && i < meter->count; i++)
            meters->added[meters->added_count++] = &meter->quantities[i];
        meters->by_first[first] = meter;
        meters->selective |= meter->is_selective ? bits_of(meter, first) : 0;
    }
    meters->on |= 1U << first;
    return true;
}

void st_meters_add_os(struct st_meters *meters)
{
    if (meters->os)
        return;
    for (size_t i = 0; i < ST_OS_QUANTITIES; i++)
        meters->added[meters->added_count++] = &st_os_quantities[i];
    meters->os = place_of(meters, st_os_quantities);
}

void st_meters_read(struct st_meters *meters, uint32_t which, struct st_counters *own,
                    struct st_readings *readings)
{
    int host_errno = errno;
    readings->present = 0;
    ST_FOR_EACH_BIT (first, which) {
        const struct st_meter *meter = meters->by_first[first];
        if (!own && !meter->is_process_wide)
            continue;
        enum st_reading reading = meter->read(meter, own, &readings->of[first]);
        uint32_t bits = bits_of(meter, first);
        readings->present |= reading != ST_READ_NOTHING ? bits : 0;
        if (reading != ST_READ_EXACTLY && !(meters->estimated & bits))
            meters->estimated |= bits;
    }
    errno = host_errno;
}
