#include "record/clock.h"

#include <string.h>

#include <fcntl.h>
#include <steptrace/inline.h>
#include <unistd.h>

#include "base/array.h"

#if defined(__x86_64__)
static const char counter_source[] = "tsc\n";
#elif defined(__aarch64__)
static const char counter_source[] = "arch_sys_counter\n";
#else
static const char counter_source[] = "";
#endif

/* Over this span the rate is known to a few parts in 10^8, and it is kept from then on. */
#define SETTLED_NS UINT64_C(2000000000)

bool st_counter_exists(void)
{
    return counter_source[0] != '\0';
}

/* The kernel tests that the counter is steady and agrees between cores, and leaves it if not. */
bool st_counter_is_trusted(void)
{
    int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                  O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char source[32] = "";
    bool trusted = read(fd, source, sizeof source - 1) > 0 && strcmp(source, counter_source) == 0;
    close(fd);
    return trusted;
}

/* Both clocks at one moment: the tightest of a few tries, since any can be interrupted. */
static void read_both(uint64_t *ticks, uint64_t *ns)
{
    uint64_t tightest = UINT64_MAX;
    for (int try = 0; try < 4; try++) {
        uint64_t before = steptrace_counter_(), now = st_system_ns(ST_STEADY_CLOCK);
        uint64_t gap = steptrace_counter_() - before;
        if (gap <= tightest) {
            tightest = gap;
            *ticks = before + gap / 2;
            *ns = now;
        }
    }
}

void st_clock_start(struct st_clock *clock, enum st_clock_kind kind)
{
    clock->kind = kind;
    clock->origin = clock->origin_ns = 0;
    clock->rate = ST_RATE_ONE;
    clock->rate_good_until = UINT64_MAX;
    if (kind == ST_CLOCK_COUNTER) {
        read_both(&clock->origin, &clock->origin_ns);
        clock->rate_good_until = clock->origin;
    }
}

/* There is no wait at start-up. The rate is measured over the run so far, again whenever the run
 * has doubled. No duration is longer than the run, so the error in one stays within twice the error
 * of reading both clocks: some tens of nanoseconds. */
void st_clock_calibrate(struct st_clock *clock)
{
    uint64_t ticks = 0, ns = 0;
    read_both(&ticks, &ns);
    if (ticks <= clock->origin)
        return;
    uint64_t span = ticks - clock->origin, span_ns = ns - clock->origin_ns;
    clock->rate = (uint64_t)((__extension__(unsigned __int128) span_ns << 32) / span);
    clock->rate_good_until = span_ns < SETTLED_NS ? ticks + span : UINT64_MAX;
}

uint64_t st_clock_read(const struct st_clock *clock)
{
    if (clock->kind == ST_CLOCK_COUNTER)
        return steptrace_counter_();
    if (clock->kind == ST_CLOCK_MONOTONIC)
        return st_system_ns(ST_STEADY_CLOCK);
    return clock->caller_now(clock->caller_argument);
}

const char *st_clock_name(const struct st_clock *clock)
{
    static const char *const names[] = {"counter", "monotonic", "caller"};
    return names[clock->kind];
}

double st_clock_read_cost_ns(struct st_clock *clock)
{
    enum { TRIES = 4, READS = 64 };
    uint64_t fastest = UINT64_MAX, end = 0;
    for (int try = 0; try < TRIES; try++) {
        uint64_t start = st_clock_read(clock);
        for (int i = 0; i < READS; i++)
            end = st_clock_read(clock);
        fastest = ST_MIN(fastest, end - start);
    }
    return (double)st_ticks_to_ns(fastest, st_clock_rate(clock, end)) / READS;
}

struct st_moment st_clock_moment(const struct st_clock *clock)
{
    struct st_moment moment;
    if (clock->kind == ST_CLOCK_COUNTER)
        read_both(&moment.stamp, &moment.ns);
    else
        moment.stamp = moment.ns = st_clock_read(clock);
    return moment;
}
