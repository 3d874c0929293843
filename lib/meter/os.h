/* What the kernel says of the calling thread. It is read only where iterations begin and end. */
#ifndef ST_METER_OS_H
#define ST_METER_OS_H

#include "meter/meter.h"

/* Running totals. */
struct st_os_totals {
    uint64_t cpu_ns;
    uint64_t system_ns;   /* the kernel's part of that, which may move only at its ticks */
    uint64_t runnable_ns; /* spent waiting for a CPU; ST_OS_UNKNOWN without /proc */
    uint64_t minor_faults, major_faults;
    uint64_t voluntary_switches, forced_switches;
};

#define ST_OS_UNKNOWN UINT64_MAX

/* Brings the thread's own totals up to date. At first they are all zeros. Unless `resident_bytes`
 * is NULL, it also stores the process's resident memory, where it can tell. */
typedef bool st_os_reader(struct st_os_totals *totals, uint64_t *resident_bytes);

st_os_reader st_os_read;

/* The most that the process has had resident, or 0. rusage's figure may be that of its parent. */
uint64_t st_os_peak_bytes(void);

/* What lies between two readings, for one iteration. */
struct st_os_usage {
    uint64_t cpu_ns, preempted_ns, blocked_ns; /* the last two are 0 unless `is_split` */
    bool is_split;
    uint64_t doubt_ns; /* so much of the time off the CPU may have been outside the iteration */
    uint64_t system_ns, faults;
    bool blocked_on_faults;
};

/* `outside_ns` is the time between the readings that is no part of the iteration. */
struct st_os_usage st_os_usage(const struct st_os_totals *from, const struct st_os_totals *to,
                               uint64_t duration_ns, uint64_t outside_ns);

/* Stores its ST_OS_QUANTITIES, and returns a bit for each that is known. */
uint32_t st_os_amounts(const struct st_os_usage *usage, uint64_t *amounts);

#endif
