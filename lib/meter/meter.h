/* A meter describes some quantities and reads them. */
#ifndef ST_METER_METER_H
#define ST_METER_METER_H

#include <stddef.h>

#include "profile/quantity.h"

struct st_meter {
    const struct st_quantity *quantities;
    size_t count;
    /* Stores each quantity's running total for the calling thread. False if it has none. */
    bool (*read)(uint64_t *totals);
    bool is_process_wide; /* all threads read the same totals */
};

/* Running totals, by the quantities' places in the run's list. */
struct st_readings {
    uint32_t present; /* a bit for each */
    uint64_t of[ST_MOST_QUANTITIES];
};

#endif
