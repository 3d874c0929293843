/* A distribution from its `exact` sums and histogram, or failing those from its figures. */
#include <math.h>

#include "base/array.h"
#include "profile/rebuild.h"
#include "json/read_parts.h"

bool st_read_agrees(double exact, double stated)
{
    /* Some tools print only 15 digits. */
    return isnan(stated) || fabs(exact - stated) <= fabs(stated) * 1e-12;
}

static double load_time(const struct st_node *node, const char *key)
{
    return st_read_number(node, key, 0, (double)UINT64_MAX, NAN);
}

static void load_range(const struct st_node *stated, struct st_distribution *distribution)
{
    st_wide sum = distribution->sum, count = distribution->count;
    uint64_t below_mean = ST_MIN(sum / count, UINT64_MAX);
    uint64_t above_mean = ST_MIN((sum + count - 1) / count, UINT64_MAX);
    distribution->min = st_read_amount(stated, "min", UINT64_MAX, UINT64_MAX);
    distribution->max = st_read_amount(stated, "max", UINT64_MAX, 0);
    if (!st_read_has(stated, "min"))
        distribution->min =
            st_read_has(stated, "max") ? ST_MIN(below_mean, distribution->max) : below_mean;
    if (!st_read_has(stated, "max"))
        distribution->max = ST_MAX(above_mean, distribution->min);
    if (distribution->min > distribution->max)
        st_read_fail(stated, "min", "is greater than max");
}

static void load_squares(const struct st_node *stated, const struct st_node *exact,
                         struct st_distribution *distribution)
{
    double stddev = load_time(stated, "stddev");
    distribution->sum_squares = st_read_sum(exact, "sum_squares", 0);
    if (!st_read_has(exact, "sum_squares") || st_read_sum(exact, "sum", 0) != distribution->sum ||
        !st_read_agrees(st_distribution_stddev(distribution), stddev))
        distribution->sum_squares = st_rebuild_sum_squares(distribution->count, distribution->sum,
                                                           isnan(stddev) ? 0 : stddev);
}

/* Whether the histogram is there, and holds all samples between the minimum and the maximum. */
static bool load_buckets(const struct st_node *exact, struct st_distribution *distribution)
{
    uint32_t first = st_bucket_of(distribution->min), last = st_bucket_of(distribution->max);
    if (!st_distribution_cover(distribution, first, last))
        return st_read_no_memory(exact);
    struct st_node buckets = st_read_array(exact, "buckets");
    struct st_node counts = st_read_array(exact, "counts");
    if (st_read_length(&buckets) != st_read_length(&counts))
        return st_read_fail(&counts, NULL, "must be as long as buckets");

    st_wide total = 0;
    bool inside = true;
    struct st_node count = st_read_first(&counts);
    ST_FOR_EACH (number, &buckets) {
        uint32_t bucket = st_read_integer(&number, NULL, ST_BUCKETS - 1, 0);
        uint64_t samples = st_read_integer(&count, NULL, ST_MAX_COUNT, 0);
        inside &= bucket >= first && bucket <= last;
        if (inside)
            distribution->buckets[bucket - first] += samples;
        total += samples;
        st_read_next(&count);
    }
    return inside && total == distribution->count;
}

void st_read_distribution(const struct st_node *stated, const struct st_node *exact,
                          struct st_distribution *distribution)
{
    if (!distribution->count)
        return;
    load_range(stated, distribution);
    load_squares(stated, exact, distribution);
    double mean = load_time(stated, "mean");
    struct st_percentile percentiles[] = {{50, load_time(stated, "p50")},
                                          {90, load_time(stated, "p90")},
                                          {99, load_time(stated, "p99")}};
    if (!st_read_ok(stated))
        return;

    bool usable = load_buckets(exact, distribution);
    for (size_t i = 0; usable && i < ST_COUNT(percentiles); i++)
        usable = st_read_agrees(st_distribution_percentile(distribution, percentiles[i].percent),
                                percentiles[i].ns);
    if (usable)
        return;
    if (isnan(percentiles[0].ns))
        percentiles[0].ns = isnan(mean) ? st_distribution_mean(distribution) : mean;
    if (!st_rebuild_buckets(distribution, percentiles, ST_COUNT(percentiles)))
        st_read_no_memory(stated);
}
