/* Seeded random numbers that are the same on every machine. */
#ifndef ST_TESTS_NOISE_SOURCE_H
#define ST_TESTS_NOISE_SOURCE_H

#include <math.h>
#include <stdint.h>

/* SplitMix64, as a number above 0 and below 1. */
static inline double uniform(uint64_t *state)
{
    uint64_t x = *state += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return ((double)((x ^ x >> 31) >> 12) + 0.5) / 0x1p52;
}

static inline double normal(uint64_t *state)
{
    double radius = sqrt(-2 * log(uniform(state)));
    return radius * cos(6.283185307179586 * uniform(state));
}

/* The next of a series with deviation 1, whose neighbours have the given correlation. */
static inline double wander(uint64_t *state, double last, double correlation)
{
    return correlation * last + sqrt(1 - correlation * correlation) * normal(state);
}

#endif
