/* A meter describes some quantities and reads them. */
#ifndef ST_METER_METER_H
#define ST_METER_METER_H

#include <stddef.h>

#include "profile/quantity.h"

struct st_meter;
struct st_counters;

enum st_reading { ST_READ_NOTHING, ST_READ_EXACTLY, ST_READ_ESTIMATE };

/* Stores each quantity's running total for the calling thread, whose counters are `own`. */
typedef enum st_reading st_meter_reader(const struct st_meter *meter, struct st_counters *own,
                                        uint64_t *totals);

struct st_meter {
    const struct st_quantity *quantities;
    size_t count;
    st_meter_reader *read;
    bool is_process_wide; /* all threads read the same totals */
    bool is_selective;    /* it is read only for iterations and for the steps in `measure_steps` */
};

/* Running totals, by the quantities' places in the run's list. */
struct st_readings {
    uint32_t present; /* a bit for each */
    uint64_t of[ST_MOST_QUANTITIES];
};

#endif
