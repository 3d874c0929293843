#include "profile/distribution.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static uint32_t bucket_shift(uint32_t bucket)
{
    return ST_MAX(bucket >> ST_BUCKET_BITS, 1) - 1;
}

uint64_t st_bucket_low(uint32_t bucket)
{
    uint32_t shift = bucket_shift(bucket);
    return (uint64_t)(bucket - (shift << ST_BUCKET_BITS)) << shift;
}

uint64_t st_bucket_high(uint32_t bucket)
{
    return st_bucket_low(bucket) + ((UINT64_C(1) << bucket_shift(bucket)) - 1);
}

bool st_distribution_cover(struct st_distribution *distribution, uint32_t first, uint32_t last)
{
    uint32_t old_first = distribution->first_bucket, old_count = distribution->bucket_count;
    if (old_count) {
        if (first >= old_first && last < old_first + old_count)
            return true;
        first = ST_MIN(first, old_first);
        last = ST_MAX(last, old_first + old_count - 1);
    }
    uint64_t *buckets = calloc(last - first + 1, sizeof *buckets);
    if (!buckets)
        return false;
    if (old_count)
        memcpy(buckets + (old_first - first), distribution->buckets, old_count * sizeof *buckets);
    free(distribution->buckets);
    distribution->buckets = buckets;
    distribution->first_bucket = first;
    distribution->bucket_count = last - first + 1;
    return true;
}

bool st_distribution_make_room(struct st_distribution *into, const struct st_distribution *from)
{
    return !from->bucket_count ||
           st_distribution_cover(into, from->first_bucket,
                                 from->first_bucket + from->bucket_count - 1);
}

bool st_distribution_merge(struct st_distribution *into, const struct st_distribution *from)
{
    if (!from->count)
        return true;
    if (!st_distribution_make_room(into, from))
        return false;
    for (uint32_t i = 0; i < from->bucket_count; i++)
        into->buckets[from->first_bucket - into->first_bucket + i] += from->buckets[i];
    st_distribution_add_totals(into, from);
    return true;
}

void st_distribution_add_totals(struct st_distribution *into, const struct st_distribution *from)
{
    if (!from->count)
        return;
    into->min = into->count ? ST_MIN(into->min, from->min) : from->min;
    into->max = ST_MAX(into->max, from->max);
    into->count += from->count;
    into->sum += from->sum;
    into->sum_squares += from->sum_squares;
}

void st_distribution_free(struct st_distribution *distribution)
{
    free(distribution->buckets);
    *distribution = (struct st_distribution){0};
}

double st_distribution_mean(const struct st_distribution *distribution)
{
    if (!distribution->count)
        return NAN;
    return (double)((long double)distribution->sum / distribution->count);
}

double st_distribution_stddev(const struct st_distribution *distribution)
{
    uint64_t count = distribution->count;
    if (!count)
        return NAN;
    /* Centre on the mean's whole part in integers, where cancellation is exact. */
    st_wide whole = distribution->sum / count, rest = distribution->sum % count;
    st_wide centred = distribution->sum_squares - whole * (distribution->sum + rest);
    long double squares = (long double)centred - (long double)(rest * rest) / count;
    return squares > 0 ? (double)sqrtl(squares / count) : 0;
}

double st_distribution_percentile(const struct st_distribution *distribution, unsigned percent)
{
    if (!distribution->count)
        return NAN;
    st_wide rank = ((st_wide)distribution->count * percent + 99) / 100, seen = 0;
    if (rank <= 1)
        return (double)distribution->min;
    for (uint32_t i = 0; rank < distribution->count && i < distribution->bucket_count; i++) {
        seen += distribution->buckets[i];
        if (seen >= rank) {
            uint32_t bucket = distribution->first_bucket + i;
            uint64_t low = ST_MAX(st_bucket_low(bucket), distribution->min);
            uint64_t high = ST_MIN(st_bucket_high(bucket), distribution->max);
            return ((double)low + (double)high) / 2;
        }
    }
    return (double)distribution->max;
}
