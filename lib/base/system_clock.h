/* The kernel's clocks. */
#ifndef ST_BASE_SYSTEM_CLOCK_H
#define ST_BASE_SYSTEM_CLOCK_H

#include <stdint.h>
#include <time.h>

/* NTP speeds up or slows down CLOCK_MONOTONIC, by as much as 10%, while it corrects the date. */
#define ST_STEADY_CLOCK CLOCK_MONOTONIC_RAW

static inline uint64_t st_timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline uint64_t st_system_ns(clockid_t id)
{
    struct timespec now = {0};
    clock_gettime(id, &now);
    return st_timespec_ns(now);
}

#endif
