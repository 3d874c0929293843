#include "meter/cpu_time.h"

#include "record/clock.h"

static bool read_cpu_time(uint64_t *totals)
{
    *totals = st_system_ns(CLOCK_PROCESS_CPUTIME_ID);
    return true;
}

const struct st_meter st_cpu_time_meter = {&st_fixed_quantities[ST_QUANTITY_CPU], 1, read_cpu_time,
                                           .is_process_wide = true};
