/* Where records get their stamps, and how stamps become nanoseconds. */
#ifndef ST_RECORD_CLOCK_H
#define ST_RECORD_CLOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/system_clock.h"

enum st_clock_kind { ST_CLOCK_COUNTER, ST_CLOCK_MONOTONIC, ST_CLOCK_CALLER };

/* A rate is nanoseconds a tick, times 2^32. */
#define ST_RATE_ONE (UINT64_C(1) << 32)

struct st_clock {
    enum st_clock_kind kind;
    uint64_t (*caller_now)(void *);
    void *caller_argument;
    uint64_t origin, origin_ns;
    _Atomic uint64_t rate;
    _Atomic uint64_t rate_good_until; /* a stamp */
};

/* Whether this CPU has a counter that we can read, and whether the kernel keeps time by it. */
bool st_counter_exists(void);
bool st_counter_is_trusted(void);

/* For ST_CLOCK_CALLER, set caller_now first. */
void st_clock_start(struct st_clock *clock, enum st_clock_kind kind);

uint64_t st_clock_read(const struct st_clock *clock);
const char *st_clock_name(const struct st_clock *clock);

/* A stamp, and the time by ST_STEADY_CLOCK at that moment. A caller's clock stands for both. */
struct st_moment {
    uint64_t stamp, ns;
};

struct st_moment st_clock_moment(const struct st_clock *clock);

/* What one read of a built-in clock costs, measured now. */
double st_clock_read_cost_ns(struct st_clock *clock);

void st_clock_calibrate(struct st_clock *clock);

/* A rate that is good for all stamps up to `stamp`. */
static inline uint64_t st_clock_rate(struct st_clock *clock, uint64_t stamp)
{
    if (stamp > atomic_load_explicit(&clock->rate_good_until, memory_order_acquire))
        st_clock_calibrate(clock);
    return atomic_load_explicit(&clock->rate, memory_order_relaxed);
}

static inline uint64_t st_ticks_to_ns(uint64_t ticks, uint64_t rate)
{
    return (uint64_t)(__extension__(unsigned __int128) ticks * rate >> 32);
}

#endif
