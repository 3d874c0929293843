#include "meter/cpu_time.h"

#include "base/system_clock.h"

static enum st_reading read_cpu_time(const struct st_meter *meter, struct st_counters *own,
                                     uint64_t *totals)
{
    (void)meter, (void)own;
    *totals = st_system_ns(CLOCK_PROCESS_CPUTIME_ID);
    return ST_READ_EXACTLY;
}

const struct st_meter st_cpu_time_meter = {&st_fixed_quantities[ST_QUANTITY_CPU], 1, read_cpu_time,
                                           .is_process_wide = true};
