#include "process/durations.h"

#include <float.h>
#include <string.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#ifndef __clang__
#pragma GCC optimize("tree-vectorize", "vect-cost-model=dynamic")
#endif

/* A float's exponent and first bits are st_bucket_of, give or take a constant. */
static inline uint32_t bucket_of_short(uint32_t ns)
{
    enum { SMALLEST_SHARED = 2 << ST_BUCKET_BITS, EXPONENT_BIAS = FLT_MAX_EXP - 1 };
    float exact = (float)(int32_t)ns;
    uint32_t bits;
    memcpy(&bits, &exact, sizeof bits);
    uint32_t bucket = (bits >> (FLT_MANT_DIG - 1 - ST_BUCKET_BITS)) -
                      ((EXPONENT_BIAS + ST_BUCKET_BITS - 1) << ST_BUCKET_BITS);
    uint32_t is_own = -(uint32_t)((int32_t)ns < SMALLEST_SHARED);
    return (ns & is_own) | (bucket & ~is_own);
}

/* Short steps keep to a few buckets, where each increment would wait for the last. So the first
 * few are counted all at once. Returns a bit for each entry that is left. */
static inline uint64_t count_alike(const uint16_t *buckets, uint32_t count, uint64_t *counts,
                                   size_t first)
{
    uint64_t left = count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
#ifdef __x86_64__
    for (int round = 0; round < 4 && __builtin_popcountll(left) >= 8; round++) {
        uint16_t bucket = buckets[__builtin_ctzll(left)];
        __m128i wanted = _mm_set1_epi16((short)bucket);
        uint64_t alike = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < ST_MOST_DURATIONS; i += 16) {
            const __m128i *some = (const __m128i *)(buckets + i);
            __m128i same =
                _mm_packs_epi16(_mm_cmpeq_epi16(some[0], wanted), _mm_cmpeq_epi16(some[1], wanted));
            alike |= (uint64_t)_mm_movemask_epi8(same) << i;
        }
        counts[bucket - first] += __builtin_popcountll(alike & left);
        left &= ~alike;
    }
#else
    (void)buckets, (void)counts, (void)first;
#endif
    return left;
}

__attribute__((always_inline)) static inline bool
add(struct st_distribution *into, const uint32_t *ns, uint32_t count, struct st_extremes *of_these)
{
    _Alignas(32) uint16_t buckets[ST_MOST_DURATIONS] = {0};
    uint32_t sum = 0;
    int32_t min = INT32_MAX, max = 0;
    uint64_t squares = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t x = (int32_t)ns[i];
        min = ST_MIN(min, x);
        max = ST_MAX(max, x);
        sum += ns[i];
        squares += (uint64_t)ns[i] * ns[i];
        buckets[i] = bucket_of_short(ns[i]);
    }
    *of_these = (struct st_extremes){min, max, sum};
    if (!into->count || (uint64_t)min < into->min || (uint64_t)max > into->max) {
        if (!st_distribution_cover(into, st_bucket_of(min), st_bucket_of(max)))
            return false;
        into->min = into->count ? ST_MIN(into->min, (uint64_t)min) : (uint64_t)min;
        into->max = ST_MAX(into->max, (uint64_t)max);
    }
    into->count += count;
    into->sum += sum;
    into->sum_squares += squares;
    uint64_t *counts = into->buckets;
    size_t first = into->first_bucket;
    for (uint64_t left = count_alike(buckets, count, counts, first); left; left &= left - 1)
        counts[buckets[__builtin_ctzll(left)] - first]++;
    return true;
}

#ifdef __x86_64__
__attribute__((target("avx2,bmi,popcnt"))) static bool add_with_avx2(struct st_distribution *into,
                                                                     const uint32_t *ns,
                                                                     uint32_t count,
                                                                     struct st_extremes *of_these)
{
    return add(into, ns, count, of_these);
}
#endif

bool st_durations_add(struct st_distribution *into, const uint32_t *ns, uint32_t count,
                      struct st_extremes *of_these)
{
#ifdef __x86_64__
    if (count >= 8 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        return add_with_avx2(into, ns, count, of_these);
#endif
    return add(into, ns, count, of_these);
}

struct st_distribution *st_roomy(struct st_distribution *times, _Atomic int *roomy_histograms)
{
    /* A call of over four seconds can afford an allocation. */
    if (!times->buckets && *roomy_histograms > 0) {
        --*roomy_histograms;
        st_distribution_cover(times, 0, st_bucket_of(UINT32_MAX));
    }
    return times;
}
