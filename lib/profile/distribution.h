/* Durations in whole nanoseconds. All sums are integers, so the order of pooling never matters. */
#ifndef ST_PROFILE_DISTRIBUTION_H
#define ST_PROFILE_DISTRIBUTION_H

#include <stdbool.h>
#include <stdint.h>

/* 64 bits of nanoseconds are only a week on 30,000 ranks. */
__extension__ typedef unsigned __int128 st_wide;

/* 32 buckets to each power of two: a bucket's middle is within 1.6% of all that it holds.
 * Saved profiles hold bucket numbers, so this layout is part of the JSON format. */
enum { ST_BUCKET_BITS = 5, ST_BUCKETS = (64 - ST_BUCKET_BITS + 1) << ST_BUCKET_BITS };

/* All zeros is empty. */
struct st_distribution {
    uint64_t count, min, max;
    st_wide sum, sum_squares;
    uint32_t first_bucket, bucket_count;
    uint64_t *buckets; /* counts, from first_bucket on */
};

static inline uint32_t st_bucket_of(uint64_t ns)
{
    uint32_t shift = 63 - ST_BUCKET_BITS - __builtin_clzll(ns | 1U << ST_BUCKET_BITS);
    return (shift << ST_BUCKET_BITS) + (uint32_t)(ns >> shift);
}

/* The smallest and the largest duration in a bucket. */
uint64_t st_bucket_low(uint32_t bucket);
uint64_t st_bucket_high(uint32_t bucket);

/* These and st_distribution_add change nothing without memory. The first makes buckets `first` to
 * `last` exist, and the second all that a merge would need. */
bool st_distribution_cover(struct st_distribution *distribution, uint32_t first, uint32_t last);
bool st_distribution_make_room(struct st_distribution *into, const struct st_distribution *from);
bool st_distribution_merge(struct st_distribution *into, const struct st_distribution *from);

/* Merges all but the buckets. */
void st_distribution_add_totals(struct st_distribution *into, const struct st_distribution *from);

static inline bool st_distribution_add(struct st_distribution *distribution, uint64_t ns)
{
    uint32_t bucket = st_bucket_of(ns);
    if (bucket - distribution->first_bucket >= distribution->bucket_count &&
        !st_distribution_cover(distribution, bucket, bucket))
        return false;
    distribution->buckets[bucket - distribution->first_bucket]++;
    if (!distribution->count++ || ns < distribution->min)
        distribution->min = ns;
    if (ns > distribution->max)
        distribution->max = ns;
    distribution->sum += ns;
    distribution->sum_squares += (st_wide)ns * ns;
    return true;
}

/* Leaves it empty. */
void st_distribution_free(struct st_distribution *distribution);

/* NaN when empty. The deviation is the population's, and a percentile is nearest-rank. */
double st_distribution_mean(const struct st_distribution *distribution);
double st_distribution_stddev(const struct st_distribution *distribution);
double st_distribution_percentile(const struct st_distribution *distribution, unsigned percent);

#endif
