/* Times pieces of work in turn, round after round, so that a slow spell hits them all alike. */
#ifndef ST_BENCH_ROUNDS_H
#define ST_BENCH_ROUNDS_H

#include <stdlib.h>
#include <time.h>

#include <steptrace/inline.h>

#include "bench/workloads.h"

static inline double seconds_by(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The floor: two bare reads of the counter for each pair. */
static inline void read_counter_only(void)
{
    for (int pair = 0; pair < PAIRS / 4; pair++) {
#pragma GCC unroll 8
        for (int read = 0; read < 8; read++) {
            steptrace_counter_();
            BARRIER();
        }
    }
}

static inline double ns_per_call(void (*work)(void), int calls)
{
    double start = seconds_by(CLOCK_MONOTONIC);
    for (int i = 0; i < calls; i++)
        work();
    return (seconds_by(CLOCK_MONOTONIC) - start) * 1e9 / calls;
}

static inline int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static inline double median(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, ascending);
    return numbers[count / 2];
}

#endif
