#include "profile/rebuild.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

/* The rank-th smallest sample, counted from 1. */
struct anchor {
    uint64_t rank, ns;
};

st_wide st_wide_round(long double number)
{
    return (st_wide)fminl(roundl(number), 0x1p127L);
}

st_wide st_rebuild_sum_squares(uint64_t count, st_wide sum, double stddev)
{
    /* The inverse of st_distribution_stddev. */
    st_wide whole = sum / count, rest = sum % count;
    long double squares = (long double)stddev * stddev * count;
    return st_wide_round(squares + (long double)(rest * rest) / count) + whole * (sum + rest);
}

/* Counts the samples after `from`, up to and including `to`. */
static void spread(struct st_distribution *distribution, struct anchor from, struct anchor to)
{
    uint64_t placed = from.rank;
    uint32_t last = st_bucket_of(to.ns);
    for (uint32_t bucket = st_bucket_of(from.ns); from.ns < to.ns && bucket < last; bucket++) {
        st_wide covered = (st_wide)(st_bucket_high(bucket) - from.ns) * (to.rank - from.rank);
        uint64_t reached = from.rank + (uint64_t)(covered / (to.ns - from.ns));
        distribution->buckets[bucket - distribution->first_bucket] += reached - placed;
        placed = reached;
    }
    distribution->buckets[last - distribution->first_bucket] += to.rank - placed;
}

bool st_rebuild_buckets(struct st_distribution *distribution,
                        const struct st_percentile *percentiles, size_t count)
{
    struct anchor at = {1, distribution->min}, end = {distribution->count, distribution->max};
    free(distribution->buckets);
    distribution->buckets = NULL;
    distribution->bucket_count = 0;
    if (!st_distribution_cover(distribution, st_bucket_of(at.ns), st_bucket_of(end.ns)))
        return false;

    distribution->buckets[0] = 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = ((st_wide)end.rank * percentiles[i].percent + 99) / 100;
        if (isnan(percentiles[i].ns) || rank <= at.rank || rank >= end.rank)
            continue;
        st_wide ns = st_wide_round(percentiles[i].ns);
        struct anchor next = {rank, ST_MIN(ST_MAX(ns, at.ns), end.ns)};
        spread(distribution, at, next);
        at = next;
    }
    spread(distribution, at, end);
    return true;
}

void st_rebuild_moments(struct st_moments *moments, long double total, double mean, double stddev)
{
    moments->total = total;
    moments->mean = mean;
    moments->squares = (long double)stddev * stddev * moments->count;
}
