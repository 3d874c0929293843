/* When a thread reads the kernel's figures. Each reading is paid for by so much time without one.
 * So short iterations are read now and then, at both ends, and a long one pays for its own end. */
#ifndef ST_RUNTIME_OS_READINGS_H
#define ST_RUNTIME_OS_READINGS_H

#include "process/thread/processor.h"

/* Loops within loops have a ration for each depth, and the last serves all that are deeper. */
enum { ST_OS_RATIONS = 4 };

/* All zeros is ready. Times are stamps. */
struct st_os_readings {
    struct st_os_ration {
        uint64_t due; /* 0 while an iteration whose begin was read is open; 1 for the next begin */
        uint64_t paid_until;
    } rations[ST_OS_RATIONS];
    uint64_t cost, latest;
    uint64_t memory_due; /* it is slow to read and to change, so few readings include it */
    struct st_os_totals totals;
};

/* `depth` is the number of iterations around the one that begins or ends. */
static inline struct st_os_ration *st_os_ration(struct st_os_readings *readings, size_t depth)
{
    return &readings->rations[ST_MIN(depth, ST_OS_RATIONS - 1)];
}

/* For a begin that is due. True if the latest reading is fresh enough to stand for its own. */
static inline bool st_os_reuse(struct st_os_readings *readings, size_t depth, uint64_t stamp)
{
    bool is_fresh = stamp - readings->latest < 8 * readings->cost;
    if (is_fresh)
        st_os_ration(readings, depth)->due = 0;
    return is_fresh;
}

/* Pays for a reading that lasted from one stamp to the other. Returns the time that this takes. */
uint64_t st_os_pay(struct st_os_readings *readings, struct st_os_ration *ration, uint64_t from,
                   uint64_t to);

#endif
