#include "perf/event.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/system_clock.h"
#include "profile/functions.h"

int st_perf_open(struct perf_event_attr attributes, int cpu)
{
    attributes.size = sizeof attributes;
    attributes.exclude_kernel = attributes.exclude_hv = attributes.exclude_callchain_kernel = 1;
    return (int)syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

struct perf_event_attr st_perf_sampling(void)
{
    return (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = ST_SAMPLE_PERIOD_NS,
                                    .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME,
                                    .sample_id_all = 1,
                                    .use_clockid = 1,
                                    .clockid = ST_STEADY_CLOCK};
}

const char *st_perf_refusal(int code)
{
    switch (code) {
    case EACCES:
    case EPERM:
        return "the kernel refuses perf_event_open. Set kernel.perf_event_paranoid to 2 or less "
               "with sysctl, and in a container allow the call, as --cap-add PERFMON does";
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return "this machine does not count that. Many virtual machines have no hardware "
               "counters; perf list shows what there is";
    case EMFILE:
    case ENFILE:
        return "too many files are open; raise ulimit -n";
    case ENOMEM:
        return "no more memory may be locked; raise ulimit -l or kernel.perf_event_mlock_kb";
    default:
        return "this kernel cannot do that; it takes Linux 4.17 or later, with perf events";
    }
}
