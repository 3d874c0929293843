#include "meter/os.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/array.h"
#include "base/system_clock.h"
#include "meter/proc.h"

/* With no switch of threads, less than this is the error between two clocks. More is a hypervisor
 * that ran another machine. */
enum { LEAST_STOLEN_NS = 20000 };

static uint64_t read_runnable_ns(void)
{
    uint64_t fields[2];
    /* A kernel that keeps no such figures prints zeros. */
    return st_proc_numbers("/proc/thread-self/schedstat", "", fields, 2) && fields[0]
               ? fields[1]
               : ST_OS_UNKNOWN;
}

uint64_t st_os_peak_bytes(void)
{
    uint64_t kibibytes;
    return st_proc_numbers("/proc/thread-self/status", "\nVmHWM:", &kibibytes, 1) ? kibibytes << 10
                                                                                  : 0;
}

bool st_os_read(struct st_os_totals *totals, uint64_t *resident_bytes)
{
    uint64_t pages[2];
    if (resident_bytes && st_proc_numbers("/proc/thread-self/statm", "", pages, 2))
        *resident_bytes = pages[1] * getpagesize();
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage) != 0)
        return false;
    /* The costly figure moves only with a switch. */
    bool has_switched = !totals->cpu_ns || totals->voluntary_switches != (uint64_t)usage.ru_nvcsw ||
                        totals->forced_switches != (uint64_t)usage.ru_nivcsw;
    uint64_t runnable_ns = has_switched ? read_runnable_ns() : totals->runnable_ns;
    *totals = (struct st_os_totals){.cpu_ns = st_system_ns(CLOCK_THREAD_CPUTIME_ID),
                                    .system_ns = usage.ru_stime.tv_sec * UINT64_C(1000000000) +
                                                 usage.ru_stime.tv_usec * 1000,
                                    .runnable_ns = runnable_ns,
                                    .minor_faults = usage.ru_minflt,
                                    .major_faults = usage.ru_majflt,
                                    .voluntary_switches = usage.ru_nvcsw,
                                    .forced_switches = usage.ru_nivcsw};
    return totals->cpu_ns != 0;
}

struct st_os_usage st_os_usage(const struct st_os_totals *from, const struct st_os_totals *to,
                               uint64_t duration_ns, uint64_t outside_ns)
{
    uint64_t sleeps = ST_MINUS_OR_0(to->voluntary_switches, from->voluntary_switches);
    uint64_t forced = ST_MINUS_OR_0(to->forced_switches, from->forced_switches);
    uint64_t major_faults = ST_MINUS_OR_0(to->major_faults, from->major_faults);
    uint64_t cpu_ns = ST_MINUS_OR_0(to->cpu_ns, from->cpu_ns),
             inside_ns = ST_MINUS_OR_0(cpu_ns, outside_ns);
    uint64_t off_ns = ST_MINUS_OR_0(duration_ns, inside_ns);
    if (!sleeps && !forced && off_ns < LEAST_STOLEN_NS)
        off_ns = 0;
    bool knows_runnable = from->runnable_ns != ST_OS_UNKNOWN && to->runnable_ns != ST_OS_UNKNOWN;
    struct st_os_usage usage = {.cpu_ns = duration_ns - off_ns,
                                .is_split = knows_runnable || !sleeps || !forced,
                                .doubt_ns = ST_MIN(outside_ns, off_ns),
                                .system_ns = ST_MINUS_OR_0(to->system_ns, from->system_ns),
                                .faults = ST_MINUS_OR_0(to->minor_faults, from->minor_faults) +
                                          major_faults,
                                .blocked_on_faults = 2 * major_faults > sleeps};
    if (!sleeps)
        usage.preempted_ns = off_ns;
    else if (knows_runnable)
        usage.preempted_ns = ST_MIN(ST_MINUS_OR_0(to->runnable_ns, from->runnable_ns), off_ns);
    usage.blocked_ns = usage.is_split ? off_ns - usage.preempted_ns : 0;
    return usage;
}

uint32_t st_os_amounts(const struct st_os_usage *usage, uint64_t *amounts)
{
    amounts[ST_OS_CPU] = usage->cpu_ns;
    amounts[ST_OS_PREEMPTED] = usage->preempted_ns;
    amounts[ST_OS_BLOCKED] = usage->blocked_ns;
    amounts[ST_OS_PAGE_FAULTS] = usage->faults;
    return usage->is_split ? (1U << ST_OS_QUANTITIES) - 1
                           : 1U << ST_OS_CPU | 1U << ST_OS_PAGE_FAULTS;
}
