#include "profile/quantity.h"

#include <string.h>

const char *const st_quantity_unit_names[ST_QUANTITY_UNITS] = {"ns", "bytes", "count"};

const struct st_quantity st_fixed_quantities[ST_FIXED_QUANTITIES] = {
    {"cpu_ns", "CPU time", .unit = ST_IN_NS},
    {"bytes", "Bytes", .unit = ST_IN_BYTES},
};

const struct st_quantity st_os_quantities[ST_OS_QUANTITIES] = {
    {"thread_cpu_ns", "On the CPU", .unit = ST_IN_NS},
    {"preempted_ns", "Preempted", .unit = ST_IN_NS},
    {"blocked_ns", "Blocked", .unit = ST_IN_NS},
    {"page_faults", "Page faults", .unit = ST_IN_COUNT},
};

bool st_quantity_is_os(const struct st_quantity *quantity)
{
    for (size_t i = 0; i < ST_OS_QUANTITIES; i++)
        if (strcmp(quantity->name, st_os_quantities[i].name) == 0)
            return true;
    return false;
}

void st_amounts_merge(struct st_amounts *into, const struct st_amounts *from)
{
    ST_FOR_EACH_BIT (quantity, from->present)
        st_amounts_add(into, quantity, from->of[quantity]);
}
