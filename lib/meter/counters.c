#include "meter/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/own_descriptor.h"
#include "perf/event.h"

static st_meter_reader read_event;

#define EVENT(at, name, alias, type, config)                                \
    [at] = {{&st_events[at].quantity, 1, read_event, .is_selective = true}, \
            {name, name, .unit = ST_IN_COUNT},                              \
            alias,                                                          \
            PERF_TYPE_##type,                                               \
            config}
#define HARDWARE(at, name, alias, config) EVENT(at, name, alias, HARDWARE, PERF_COUNT_HW_##config)
#define SOFTWARE(at, name, alias, config) EVENT(at, name, alias, SOFTWARE, PERF_COUNT_SW_##config)
#define LOADS(at, name, cache, result)                                     \
    EVENT(at, name, NULL, HW_CACHE,                                        \
          PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_READ << 8 | \
              PERF_COUNT_HW_CACHE_RESULT_##result << 16)

/* Switches and migrations are absent: they happen in the kernel, which a user may not count. */
const struct st_event st_events[ST_EVENTS] = {
    HARDWARE(0, "instructions", NULL, INSTRUCTIONS),
    HARDWARE(1, "cycles", "cpu-cycles", CPU_CYCLES),
    HARDWARE(2, "ref-cycles", NULL, REF_CPU_CYCLES),
    HARDWARE(3, "cache-references", NULL, CACHE_REFERENCES),
    HARDWARE(4, "cache-misses", NULL, CACHE_MISSES),
    HARDWARE(5, "branches", "branch-instructions", BRANCH_INSTRUCTIONS),
    HARDWARE(6, "branch-misses", NULL, BRANCH_MISSES),
    HARDWARE(7, "stalled-cycles-frontend", "idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
    HARDWARE(8, "stalled-cycles-backend", "idle-cycles-backend", STALLED_CYCLES_BACKEND),
    LOADS(9, "L1-dcache-loads", L1D, ACCESS),
    LOADS(10, "L1-dcache-load-misses", L1D, MISS),
    LOADS(11, "L1-icache-load-misses", L1I, MISS),
    LOADS(12, "LLC-loads", LL, ACCESS),
    LOADS(13, "LLC-load-misses", LL, MISS),
    LOADS(14, "dTLB-loads", DTLB, ACCESS),
    LOADS(15, "dTLB-load-misses", DTLB, MISS),
    SOFTWARE(16, "page-faults", "faults", PAGE_FAULTS),
    SOFTWARE(17, "minor-faults", NULL, PAGE_FAULTS_MIN),
    SOFTWARE(18, "major-faults", NULL, PAGE_FAULTS_MAJ),
    [19] = {{&st_events[19].quantity, 1, read_event, .is_selective = true},
            {"task-clock", "task-clock", .unit = ST_IN_NS},
            NULL,
            PERF_TYPE_SOFTWARE,
            PERF_COUNT_SW_TASK_CLOCK},
};

/* The upper half of the host's descriptors is left to it, and so are the standard streams. */
static int open_event(const struct st_event *event)
{
    int fd = st_perf_open((struct perf_event_attr){.type = event->type,
                                                   .config = event->config,
                                                   .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                                  PERF_FORMAT_TOTAL_TIME_RUNNING},
                          -1);
    fd = st_above_standard(fd);
    struct rlimit limit;
    if (fd < 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0 || (rlim_t)fd < limit.rlim_cur / 2)
        return fd;
    st_close(fd);
    errno = EMFILE;
    return -1;
}

int st_event_try(const struct st_event *event)
{
    int fd = open_event(event);
    if (fd < 0)
        return errno;
    st_close(fd);
    return 0;
}

static bool is_ours(const struct st_counter *counter)
{
    uint64_t id;
    return counter->state == ST_COUNTER_OPEN && ioctl(counter->fd, PERF_EVENT_IOC_ID, &id) == 0 &&
           id == counter->id;
}

void st_counter_advance(struct st_counter *counter, struct st_count now)
{
    struct st_count part = {now.count - counter->latest.count,
                            now.enabled_ns - counter->latest.enabled_ns,
                            now.running_ns - counter->latest.running_ns};
    /* Where it has not run since, the rate so far is the best guess. */
    struct st_count rate = part.running_ns ? part : now;
    if (part.running_ns < part.enabled_ns) {
        counter->is_estimate = true;
        part.count = rate.running_ns ? (st_wide)rate.count * part.enabled_ns / rate.running_ns : 0;
    }
    counter->total += part.count;
    counter->latest = now;
}

static enum st_reading read_event(const struct st_meter *meter, struct st_counters *own,
                                  uint64_t *totals)
{
    const struct st_event *event = (const struct st_event *)meter;
    struct st_counter *counter = &own->of[event - st_events];
    if (counter->state != ST_COUNTER_REFUSED && !is_ours(counter)) {
        counter->is_estimate |= counter->state == ST_COUNTER_OPEN;
        counter->latest = (struct st_count){0};
        counter->fd = open_event(event);
        counter->state =
            counter->fd >= 0 && ioctl(counter->fd, PERF_EVENT_IOC_ID, &counter->id) == 0
                ? ST_COUNTER_OPEN
                : ST_COUNTER_REFUSED;
    }
    struct st_count now;
    /* Unlike read(), this is no cancellation point. */
    if (counter->state != ST_COUNTER_OPEN ||
        syscall(SYS_read, counter->fd, &now, sizeof now) != sizeof now)
        return ST_READ_NOTHING;
    st_counter_advance(counter, now);
    *totals = counter->total;
    if (!now.running_ns && now.enabled_ns)
        return ST_READ_NOTHING;
    return counter->is_estimate ? ST_READ_ESTIMATE : ST_READ_EXACTLY;
}

void st_counters_close(struct st_counters *counters)
{
    for (size_t i = 0; i < ST_EVENTS; i++)
        if (is_ours(&counters->of[i]))
            st_close(counters->of[i].fd);
}
