/* The kernels of columns.h, compiled once for each instruction set. The including file defines
 * KERNEL, their attributes. */
#include "process/columns.h"

#define HELPER static inline __attribute__((always_inline)) KERNEL

enum { HALVES = ST_COLUMNS / ST_VECTOR_WIDTH };

typedef int32_t lanes __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint32_t unsigned_lanes __attribute__((vector_size(32)));
typedef uint64_t wide_lanes __attribute__((vector_size(32), aligned(8), may_alias));
typedef float float_lanes __attribute__((vector_size(32)));

#define PICK __builtin_shufflevector

#ifdef WITH_AVX2
#define LESSER(a, b) ((lanes)_mm256_min_epu32((__m256i)(a), (__m256i)(b)))
#define GREATER(a, b) ((lanes)_mm256_max_epu32((__m256i)(a), (__m256i)(b)))
#define LOW_PRODUCT(a, b) ((wide_lanes)_mm256_mul_epu32((__m256i)(a), (__m256i)(b)))
/* GCC would load each of them twice, and loads are what limits the loop. */
#define IN_REGISTERS(a, b, c, d) __asm__("" : "+x"(a), "+x"(b), "+x"(c), "+x"(d))
#else
#define IN_REGISTERS(a, b, c, d) (void)0
#define IS_LESS(a, b) ((unsigned_lanes)(a) < (unsigned_lanes)(b))
#define LESSER(a, b) ((b) ^ (((a) ^ (b)) & IS_LESS(a, b)))
#define GREATER(a, b) ((a) ^ (((a) ^ (b)) & IS_LESS(a, b)))
#define LOW_PRODUCT(a, b) (((wide_lanes)(a)&UINT32_MAX) * ((wide_lanes)(b)&UINT32_MAX))
#endif
#define SUM(a, b) ((a) + (b))

/* Leaves the result in every lane. */
#define REDUCE(combine, v)                                    \
    do {                                                      \
        (v) = combine(v, PICK(v, v, 4, 5, 6, 7, 0, 1, 2, 3)); \
        (v) = combine(v, PICK(v, v, 2, 3, 0, 1, 6, 7, 4, 5)); \
        (v) = combine(v, PICK(v, v, 1, 0, 3, 2, 5, 4, 7, 6)); \
    } while (0)

static KERNEL bool capture(const struct st_shape *shape, const st_record *records, uint32_t *stamps)
{
    const st_record *steps = shape->steps;
    size_t at = 0, last = shape->length - 1;
    wide_lanes faults = {0};
    for (; at + ST_VECTOR_WIDTH <= last; at += ST_VECTOR_WIDTH) {
        const wide_lanes *here = (const wide_lanes *)&records[at],
                         *next = (const wide_lanes *)&records[at + 1];
        const wide_lanes *step = (const wide_lanes *)&steps[at];
        wide_lanes a = here[0], b = here[1], c = here[2], d = here[3];
        IN_REGISTERS(a, b, c, d);
        faults |= ((next[0] - a - step[0]) | (next[1] - b - step[1])) |
                  ((next[2] - c - step[2]) | (next[3] - d - step[3]));

        float_lanes low = PICK((float_lanes)a, (float_lanes)b, 0, 0, 8, 8, 4, 4, 12, 12);
        float_lanes high = PICK((float_lanes)c, (float_lanes)d, 0, 0, 8, 8, 4, 4, 12, 12);
        lanes mixed = (lanes)PICK(low, high, 0, 2, 8, 10, 4, 6, 12, 14);
        *(lanes *)&stamps[at] = PICK(mixed, mixed, 0, 4, 1, 5, 2, 6, 3, 7);
    }
    uint64_t ticks = faults[0] | faults[2], codes = faults[1] | faults[3];
    for (; at < last; at++) {
        ticks |= records[at + 1].stamp - records[at].stamp;
        codes |= records[at + 1].code - records[at].code - steps[at].code;
        stamps[at] = (uint32_t)records[at].stamp;
    }
    stamps[last] = (uint32_t)records[last].stamp;
    return !codes && ticks < ST_COLUMNS_MOST_TICKS;
}

HELPER void transpose(lanes *v)
{
    lanes pairs[8], quads[8];
#pragma GCC unroll 4
    for (int i = 0; i < 8; i += 2) {
        pairs[i] = PICK(v[i], v[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = PICK(v[i], v[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        int from = i % 2 + i / 2 * 4;
        quads[2 * i] = PICK(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        quads[2 * i + 1] = PICK(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        v[i] = PICK(quads[i], quads[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        v[i + 4] = PICK(quads[i], quads[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

/* Columns that hold no iteration get offsets of 0, and so add nothing to any sum. */
HELPER void convert_half(const struct st_shape *shape, struct st_columns *columns, size_t half,
                         const lanes *unused)
{
    size_t stride = columns->stride, length = shape->length;
    const uint32_t *stamps = columns->stamps + half * ST_VECTOR_WIDTH * stride;
    struct st_column_set *offsets_ns = columns->offsets_ns;
    uint32_t shift = columns->shift;
    unsigned_lanes start;
    for (size_t i = 0; i < ST_VECTOR_WIDTH; i++)
        start[i] = stamps[i * stride];
    wide_lanes even_scale =
        (wide_lanes)(((unsigned_lanes){0} + columns->scale) & (unsigned_lanes) ~*unused);
    wide_lanes odd_scale = even_scale >> 32;

    for (size_t at = 0; at < length; at += ST_VECTOR_WIDTH) {
        lanes block[ST_VECTOR_WIDTH];
#pragma GCC unroll 8
        for (size_t i = 0; i < ST_VECTOR_WIDTH; i++)
            block[i] = *(const lanes *)&stamps[i * stride + at];
        transpose(block);
#pragma GCC unroll 8
        for (size_t i = 0; i < ST_VECTOR_WIDTH; i++) {
            wide_lanes ticks = (wide_lanes)(((unsigned_lanes)block[i] - start) << shift);
            lanes even = (lanes)(LOW_PRODUCT(ticks, even_scale) >> 32),
                  odd = (lanes)LOW_PRODUCT(ticks >> 32, odd_scale);
            ((lanes *)offsets_ns[at + i].of)[half] = PICK(even, odd, 0, 9, 2, 11, 4, 13, 6, 15);
        }
    }
}

struct extent {
    lanes min, max;
    wide_lanes squares;
};

HELPER void take(struct extent *extent, const lanes *durations, const lanes *unused, lanes *buckets)
{
    lanes ns = *durations, exact = (lanes){0} + (1 << ST_BUCKET_BITS);
    extent->min = LESSER(extent->min, ns | *unused);
    extent->max = GREATER(extent->max, ns);
    extent->squares +=
        LOW_PRODUCT(ns, ns) + LOW_PRODUCT((wide_lanes)ns >> 32, (wide_lanes)ns >> 32);

    /* A float's exponent and leading bits are st_bucket_of, but for the smallest buckets. */
    lanes bits = (lanes) __builtin_convertvector(GREATER(ns, exact), float_lanes);
    *buckets = (bits >> (23 - ST_BUCKET_BITS)) + LESSER(ns, exact) -
               ((127 + ST_BUCKET_BITS) << ST_BUCKET_BITS);
}

struct summary {
    uint32_t min, max;
    uint64_t squares;
};

HELPER struct summary summarise(struct extent *extent)
{
    REDUCE(LESSER, extent->min);
    REDUCE(GREATER, extent->max);
    wide_lanes squares = extent->squares + PICK(extent->squares, extent->squares, 2, 3, 0, 1);
    return (struct summary){extent->min[0], extent->max[0], squares[0] + squares[1]};
}

HELPER void add_summary(struct st_distribution *distribution, struct summary summary,
                        uint64_t count, uint64_t sum)
{
    if (!distribution->count || summary.min < distribution->min)
        distribution->min = summary.min;
    if (summary.max > distribution->max)
        distribution->max = summary.max;
    distribution->count += count;
    distribution->sum += sum;
    distribution->sum_squares += summary.squares;
}

/* `slot` is the next place in columns->buckets. */
HELPER void measure_row(const struct st_shape *shape, struct st_columns *columns, size_t index,
                        size_t slot, const lanes *unused)
{
    const struct st_shape_row *row = &shape->rows[index];
    const struct st_shape_call *calls = &shape->calls[row->first_call];
    const struct st_column_set *offsets_ns = columns->offsets_ns;
    struct st_column_set *buckets = &columns->buckets[slot];
    uint64_t **histograms = &columns->histograms[slot];
    struct st_figures *figures = row->figures;
    size_t call_count = row->call_count;

    struct extent by_call = {.min = ~(lanes){0}}, by_iteration = by_call;
    lanes totals[HALVES] = {0}, sum = {0}, starts = {0};
    for (size_t i = 0; i < call_count; i++) {
        const lanes *begin = (const lanes *)offsets_ns[calls[i].begin].of,
                    *end = (const lanes *)offsets_ns[calls[i].end].of;
#pragma GCC unroll 4
        for (size_t half = 0; half < HALVES; half++) {
            lanes ns = end[half] - begin[half];
            totals[half] += ns;
            take(&by_call, &ns, &unused[half], &((lanes *)buckets[i].of)[half]);
        }
        histograms[i] = figures->call.buckets;
    }
    struct st_column_row *result = &columns->rows[index];
#pragma GCC unroll 4
    for (size_t half = 0; half < HALVES; half++) {
        take(&by_iteration, &totals[half], &unused[half], &((lanes *)buckets[call_count].of)[half]);
        ((lanes *)result->ns.of)[half] = totals[half];
        sum += totals[half];
        starts += ((const lanes *)offsets_ns[calls[0].begin].of)[half];
    }
    histograms[call_count] = figures->iteration.buckets;

    REDUCE(SUM, sum);
    REDUCE(SUM, starts);
    struct summary iteration = summarise(&by_iteration);
    uint32_t total = sum[0];
    add_summary(&figures->iteration, iteration, columns->count, total);
    add_summary(&figures->call, call_count == 1 ? iteration : summarise(&by_call),
                columns->count * call_count, total);
    figures->start_sum_ns += (uint32_t)starts[0];
    figures->self_ns += total;
    if (row->parent_figures)
        row->parent_figures->self_ns -= total;
    result->min = iteration.min;
    result->max = iteration.max;
    result->sum = total;
}

/* A few iterations at a time: a row's durations are alike, and increments of one counter would
 * each wait for the last. */
HELPER void count_buckets(const struct st_columns *columns, size_t slots)
{
    enum { AT_ONCE = 2 };
    const struct st_column_set *buckets = columns->buckets;
    uint64_t *const *histograms = columns->histograms;
    size_t column = 0, count = columns->count;
    for (; column + AT_ONCE <= count; column += AT_ONCE) {
        for (size_t slot = 0; slot < slots; slot++) {
            uint64_t *histogram = histograms[slot];
#pragma GCC unroll 4
            for (size_t i = 0; i < AT_ONCE; i++)
                histogram[buckets[slot].of[column + i]]++;
        }
    }
    for (; column < count; column++)
        for (size_t slot = 0; slot < slots; slot++)
            histograms[slot][buckets[slot].of[column]]++;
}

static KERNEL void measure(const struct st_shape *shape, struct st_columns *columns)
{
    lanes unused[HALVES];
    for (size_t half = 0; half < HALVES; half++) {
        unused[half] = (lanes){0, 1, 2, 3, 4, 5, 6, 7} >=
                       (int32_t)columns->count - (int32_t)(half * ST_VECTOR_WIDTH);
        convert_half(shape, columns, half, &unused[half]);
    }
    for (size_t i = 0; i < shape->row_count; i++)
        measure_row(shape, columns, i, shape->rows[i].first_call + i, unused);
    count_buckets(columns, shape->call_count + shape->row_count);
}
