#include "profile/distribution.h"

#include <math.h>

#include "profile/moments.h"
#include "support/test.h"

TEST(buckets_tile_every_duration)
{
    ck_assert_uint_eq(st_bucket_low(0), 0);
    ck_assert_uint_eq(st_bucket_high(ST_BUCKETS - 1), UINT64_MAX);
    for (uint32_t bucket = 0; bucket < ST_BUCKETS; bucket++) {
        ck_assert_uint_eq(st_bucket_of(st_bucket_low(bucket)), bucket);
        ck_assert_uint_eq(st_bucket_of(st_bucket_high(bucket)), bucket);
        if (bucket > 0)
            ck_assert_uint_eq(st_bucket_low(bucket), st_bucket_high(bucket - 1) + 1);
    }
}

TEST(deviation_survives_a_huge_offset)
{
    static const int offsets[] = {4, 7, 13, 16};
    struct st_distribution durations = {0};
    struct st_moments values = {0};
    for (int i = 0; i < 4; i++) {
        st_distribution_add(&durations, (UINT64_C(1) << 63) + offsets[i]);
        st_moments_add(&values, 1e15 + offsets[i]);
    }
    ck_assert_double_eq(st_distribution_stddev(&durations), sqrt(22.5));
    ck_assert_double_eq_tol(st_moments_stddev(&values), sqrt(22.5), 1e-5);
    st_distribution_free(&durations);
}

TEST(percentiles_are_nearest_rank_within_two_percent)
{
    struct st_distribution durations = {0};
    for (uint64_t i = 1; i <= 1000; i++)
        st_distribution_add(&durations, i * 977);
    for (unsigned percent = 1; percent <= 100; percent++) {
        double wanted = percent * 9770.0;
        ck_assert_double_eq_tol(st_distribution_percentile(&durations, percent), wanted,
                                wanted * 0.016);
    }
    st_distribution_free(&durations);
}

TEST(an_empty_distribution_has_no_figures)
{
    struct st_distribution none = {0};
    ck_assert_double_nan(st_distribution_mean(&none));
    ck_assert_double_nan(st_distribution_stddev(&none));
    ck_assert_double_nan(st_distribution_percentile(&none, 50));
}
