/* One value's samples within one iteration. */
#ifndef ST_PROCESS_VALUE_SAMPLES_H
#define ST_PROCESS_VALUE_SAMPLES_H

#include <stdbool.h>

#include "base/array.h"
#include "profile/moments.h"

/* All zeros is none. */
struct st_value_samples {
    bool has_head, has_latest;
    double head;   /* adds before any set, apart because a worker's extend its loop's sample */
    double latest; /* the last set and the adds since */
    uint64_t non_finite;
    struct st_moments
        finite; /* these two leave out head and latest until st_value_samples_finish */
};

/* A set or an add of the double with these bits. */
void st_value_samples_take(struct st_value_samples *samples, bool is_set, uint64_t bits);

/* As if the sets and adds of `later` had been made on `samples`. */
void st_value_samples_continue(struct st_value_samples *samples,
                               const struct st_value_samples *later);

void st_value_samples_finish(struct st_value_samples *samples);

/* Of finished samples. Any number of such sums add up to a finite one. */
static inline double st_value_samples_sum(const struct st_value_samples *samples)
{
    const long double largest = 1e280L;
    return (double)ST_MAX(-largest, ST_MIN(samples->finite.total, largest));
}

static inline bool st_value_samples_exist(const struct st_value_samples *samples)
{
    return samples->has_head || samples->has_latest;
}

/* Whether arithmetic on the double with these bits is sure to raise no exception but inexact. */
static inline bool st_is_ordinary(uint64_t bits)
{
    uint64_t exponent = bits >> 52 & 0x7ff;
    return (exponent > 1023 - 400 && exponent < 1023 + 400) || !(bits << 1);
}

#endif
