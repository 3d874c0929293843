#include "live/wire.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"

/* Far enough from overflow for thousands of processes to be merged. */
#define MOST_NS (UINT64_C(1) << 62)
#define MOST_TOTAL ((st_wide)1 << 100)
#define MOST_SUM 1e300

enum { LONGEST_INTEGER = 10, MOST_ITEMS = 1 << 20, MOST_THREADS = 1 << 24 };

static void require(struct st_wire *wire, bool truth)
{
    wire->failed |= wire->reading && !truth;
}

static bool has_room(struct st_wire *wire, size_t size)
{
    if (size > wire->size - wire->at &&
        (wire->reading || !ST_RESERVE(wire->bytes, wire->size, wire->at + size)))
        wire->failed = true;
    return !wire->failed;
}

static uint64_t read_integer(struct st_wire *wire, uint64_t most)
{
    const unsigned char *bytes = (const unsigned char *)wire->bytes + wire->at;
    size_t room = wire->failed ? 0 : ST_MIN(wire->size - wire->at, LONGEST_INTEGER);
    uint64_t integer = 0;
    for (size_t i = 0; i < room && integer <= most; i++) {
        integer |= (uint64_t)(bytes[i] & 127) << 7 * i;
        if (bytes[i] < 128 && integer <= most) {
            wire->at += i + 1;
            return integer;
        }
    }
    wire->failed = true;
    return 0;
}

static inline void put_integer(struct st_wire *wire, uint64_t integer)
{
    char *bytes = wire->bytes, *out = bytes + wire->at;
    for (; integer >= 128; integer >>= 7)
        *out++ = (char)(integer | 128);
    *out++ = (char)integer;
    wire->at = out - bytes;
}

__attribute__((noinline)) static uint64_t integer_slowly(struct st_wire *wire, uint64_t integer,
                                                         uint64_t most)
{
    if (wire->reading)
        return read_integer(wire, most);
    if (has_room(wire, LONGEST_INTEGER))
        put_integer(wire, integer);
    return integer;
}

/* Seven bits to a byte, the lowest first. */
uint64_t st_wire_integer(struct st_wire *wire, uint64_t integer, uint64_t most)
{
    if (wire->reading || wire->size - wire->at < LONGEST_INTEGER)
        return integer_slowly(wire, integer, most);
    put_integer(wire, integer);
    return integer;
}

void st_wire_bytes(struct st_wire *wire, void *bytes, size_t size)
{
    if (!bytes || !size || !has_room(wire, size))
        return;
    char *place = wire->bytes + wire->at;
    memcpy(wire->reading ? bytes : place, wire->reading ? place : bytes, size);
    wire->at += size;
}

size_t st_wire_length(struct st_wire *wire, size_t length, size_t most)
{
    return st_wire_integer(wire, length, ST_MIN(most, wire->size - wire->at));
}

static void wide(struct st_wire *wire, st_wide *integer, st_wide most)
{
    st_wide high = st_wire_integer(wire, *integer >> 64, UINT64_MAX);
    *integer = high << 64 | st_wire_integer(wire, (uint64_t)*integer, UINT64_MAX);
    require(wire, *integer <= most);
}

/* Most are whole, and then short. */
static void any_real(struct st_wire *wire, double *x)
{
    bool is_whole = *x >= 0 && *x < 1e15 && *x == (double)(int64_t)*x;
    uint64_t tag = st_wire_integer(wire, is_whole ? (uint64_t)(int64_t)*x + 1 : 0, UINT64_MAX);
    if (!tag)
        st_wire_bytes(wire, x, sizeof *x);
    else if (wire->reading)
        *x = (double)(tag - 1);
}

/* A user's values may be of any size, and so may their sums. */
static void sum(struct st_wire *wire, double *x)
{
    any_real(wire, x);
    if (wire->reading)
        *x = fmax(-MOST_SUM, fmin(*x, MOST_SUM));
}

static void time_sum(struct st_wire *wire, double *ns)
{
    any_real(wire, ns);
    require(wire, *ns >= 0 && *ns <= (double)MOST_TOTAL);
}

/* AArch64's has 113 bits, which take three doubles. */
static void long_real(struct st_wire *wire, long double *x)
{
    int exponent;
    long double fraction = frexpl(*x, &exponent), rest = fraction - (double)fraction;
    double parts[] = {(double)fraction, (double)rest, (double)(rest - (double)rest), exponent};
    st_wire_bytes(wire, parts, sizeof parts);
    require(wire, fabs(parts[0]) <= 1 && fabs(parts[1]) <= 1 && fabs(parts[2]) <= 1 &&
                      fabs(parts[3]) <= 3 * DBL_MAX_EXP);
    if (wire->reading)
        *x = wire->failed ? 0 : ldexpl((long double)parts[0] + parts[1] + parts[2], (int)parts[3]);
}

static void optional_text(struct st_wire *wire, const char **text)
{
    size_t size = st_wire_integer(wire, *text ? strlen(*text) + 1 : 0, UINT32_MAX);
    if (!wire->reading) {
        st_wire_bytes(wire, (char *)*text, size);
        return;
    }
    *text = NULL;
    if (!size || !has_room(wire, size))
        return;
    wire->at += size;
    if (!wire->bytes[wire->at - 1])
        *text = st_profile_string(wire->reading, wire->bytes + wire->at - size);
    require(wire, *text != NULL);
}

static void text(struct st_wire *wire, const char **string)
{
    optional_text(wire, string);
    require(wire, *string != NULL);
}

/* When reading, allocates the list. Returns its length. */
static size_t list(struct st_wire *wire, void *items_address, size_t count, size_t most,
                   size_t size)
{
    count = st_wire_length(wire, count, most);
    if (!wire->reading)
        return count;
    void *items = calloc(count + 1, size);
    memcpy(items_address, &items, sizeof items);
    require(wire, items != NULL);
    return items ? count : 0;
}

#define LIST(wire, items, count, most) \
    ((count) = list(wire, &(items), count, most, sizeof *(items)))

static void row_or_none(struct st_wire *wire, uint32_t *row)
{
    *row = (uint32_t)st_wire_integer(wire, *row + 1, ST_MAX_ROWS) - 1;
}

static void meta(struct st_wire *wire, struct steptrace_profile *profile)
{
    for (size_t i = 0, count = st_wire_length(wire, profile->run.meta_count, MOST_ITEMS); i < count;
         i++) {
        struct st_meta pair = wire->reading ? (struct st_meta){0} : profile->run.meta[i];
        text(wire, &pair.key);
        text(wire, &pair.value);
        if (wire->reading && !wire->failed)
            require(wire, st_profile_set_meta(profile, pair.key, pair.value));
    }
}

static void quantities(struct st_wire *wire, struct steptrace_profile *profile)
{
    size_t count = st_wire_integer(wire, profile->quantity_count, ST_MOST_QUANTITIES);
    for (size_t i = ST_FIXED_QUANTITIES; i < count; i++) {
        struct st_quantity quantity = profile->quantities[i];
        text(wire, &quantity.name);
        text(wire, &quantity.title);
        ST_WIRE(wire, quantity.unit, ST_QUANTITY_UNITS - 1);
        ST_WIRE(wire, quantity.is_estimate, 1);
        if (wire->reading && !wire->failed)
            require(wire, st_profile_quantity(profile, &quantity) == i);
    }
}

void st_wire_run(struct st_wire *wire, struct steptrace_profile *profile)
{
    struct st_run *run = &profile->run;
    const char **texts[] = {&run->program, &run->host, &run->clock,
                            &run->started, &run->id,   &run->first_loop};
    for (size_t i = 0; i < ST_COUNT(texts); i++)
        optional_text(wire, texts[i]);
    ST_WIRE(wire, run->unit, ST_UNITS - 1);
    ST_WIRE(wire, run->records, ST_MAX_COUNT);
    ST_WIRE(wire, run->elapsed_ns, MOST_NS);
    ST_WIRE(wire, run->worst_pause_ns, MOST_NS);
    ST_WIRE(wire, run->peak_bytes, ST_MAX_COUNT);
    any_real(wire, &run->overhead_ns);
    require(wire, !(run->overhead_ns < 0 || run->overhead_ns > (double)MOST_NS));
    meta(wire, profile);
    quantities(wire, profile);
}

static void totals(struct st_wire *wire, struct st_distribution *of)
{
    if (!ST_WIRE(wire, of->count, ST_MAX_COUNT))
        return;
    ST_WIRE(wire, of->max, MOST_NS);
    ST_WIRE(wire, of->min, of->max);
    wide(wire, &of->sum, (st_wide)of->count * of->max);
    wide(wire, &of->sum_squares, ~(st_wide)0);
    require(wire, of->sum >= (st_wide)of->count * of->min && of->sum <= MOST_TOTAL);
}

void st_wire_distribution(struct st_wire *wire, struct st_distribution *distribution)
{
    totals(wire, distribution);
    if (!distribution->count || wire->failed)
        return;
    uint32_t first = st_bucket_of(distribution->min), last = st_bucket_of(distribution->max);
    if (!st_distribution_cover(distribution, first, last)) {
        wire->failed = true;
        return;
    }
    uint64_t left = distribution->count;
    for (uint32_t bucket = first; bucket <= last; bucket++)
        left -= ST_WIRE(wire, distribution->buckets[bucket - distribution->first_bucket], left);
    require(wire, !left);
}

static void pace(struct st_wire *wire, struct st_pace *of)
{
    struct st_budget *budget = &of->budget;
    st_wire_distribution(wire, &of->period);
    ST_WIRE(wire, budget->budget_ns, MOST_NS);
    uint64_t left = ST_WIRE(wire, budget->misses, ST_MAX_COUNT);
    ST_WIRE(wire, budget->first_miss, ST_MAX_COUNT);
    ST_WIRE(wire, budget->longest_streak, budget->misses);
    ST_WIRE(wire, budget->streak_start, ST_MAX_COUNT);
    wide(wire, &budget->over_ns, MOST_TOTAL);
    for (size_t cause = 0; cause < ST_SLOWDOWNS; cause++)
        left -= ST_WIRE(wire, budget->causes[cause], left);
    ST_WIRE(wire, of->miss_count, ST_LISTED_MISSES);
    for (struct st_miss *miss = of->misses; miss < of->misses + of->miss_count; miss++) {
        ST_WIRE(wire, miss->iteration, ST_MAX_COUNT);
        ST_WIRE(wire, miss->duration_ns, MOST_NS);
    }
    ST_WIRE(wire, of->gap_count, ST_LATE_STARTS);
    for (struct st_gap *gap = of->gaps; gap < of->gaps + of->gap_count; gap++) {
        ST_WIRE(wire, gap->iteration, ST_MAX_COUNT);
        ST_WIRE(wire, gap->period_ns, MOST_NS);
        ST_WIRE(wire, gap->gap_ns, gap->period_ns);
        ST_WIRE(wire, gap->ours_ns, MOST_NS);
    }
}

void st_wire_loop(struct st_wire *wire, struct st_wire_loop *loop)
{
    text(wire, &loop->name);
    ST_WIRE(wire, loop->ended, ST_MAX_COUNT);
    ST_WIRE(wire, loop->warmup_iterations, ST_MAX_COUNT);
    ST_WIRE(wire, loop->unfinished, ST_MAX_COUNT);
    ST_WIRE(wire, loop->first_iteration, ST_MAX_COUNT);
    ST_WIRE(wire, loop->unjudged, ST_MAX_COUNT);
    ST_WIRE(wire, loop->has_judged, 1);
    wide(wire, &loop->warmup_ns, MOST_TOTAL);
    pace(wire, &loop->pace);
    loop->row_count = st_wire_length(wire, loop->row_count, MOST_ITEMS);
    loop->value_count = st_wire_length(wire, loop->value_count, MOST_ITEMS);
    loop->problem_count = st_wire_length(wire, loop->problem_count, MOST_ITEMS);
    require(wire, loop->row_count > 0);
}

static st_wide longest(const struct st_distribution *times)
{
    return ST_MIN((st_wide)times->count * MOST_NS, MOST_TOTAL);
}

static void uncommon_figures(struct st_wire *wire, struct st_figures *figures)
{
    ST_WIRE(wire, figures->open_calls, figures->call.count);
    wide(wire, &figures->added_ns, longest(&figures->call));
    wide(wire, &figures->worker_ns, longest(&figures->call));
    ST_WIRE(wire, figures->threads.count, MOST_THREADS);
    ST_WIRE(wire, figures->threads.iterations, ST_MAX_COUNT);
    wide(wire, &figures->threads.imbalance_sum,
         (st_wide)figures->threads.iterations * MOST_THREADS * ST_IMBALANCE_ONE);
    wide(wire, &figures->threads.lost_ns, MOST_TOTAL);
    totals(wire, &figures->gpu.call);
    ST_WIRE(wire, figures->gpu.pending, UINT32_MAX);
    for (int reason = 0; reason < ST_GPU_REASONS; reason++)
        ST_WIRE(wire, figures->gpu.unmeasured[reason], ST_MAX_COUNT / ST_GPU_REASONS);
}

void st_wire_row(struct st_wire *wire, struct st_wire_row *row)
{
    struct st_figures *figures = &row->figures;
    text(wire, &row->name);
    ST_WIRE(wire, row->parent, ST_MAX_ROWS);
    ST_WIRE(wire, row->order, UINT32_MAX);
    ST_WIRE(wire, row->kind, ST_KINDS - 1);
    ST_WIRE(wire, row->is_wait, 1);
    ST_WIRE(wire, row->first_ns, UINT64_MAX);
    if (ST_WIRE(wire, row->misses.count, ST_MAX_COUNT))
        wide(wire, &row->misses.over_ns, MOST_TOTAL);
    totals(wire, &figures->call);
    totals(wire, &figures->iteration);
    wide(wire, &figures->self_ns, longest(&figures->call));
    wide(wire, &figures->start_sum_ns, longest(&figures->iteration));
    ST_WIRE(wire, figures->amounts.present,
            wire->reading ? (1U << wire->reading->quantity_count) - 1 : 0);
    ST_FOR_EACH_BIT (quantity, figures->amounts.present)
        wide(wire, &figures->amounts.of[quantity], MOST_TOTAL);
    if (st_wire_integer(wire,
                        figures->open_calls || figures->added_ns || figures->worker_ns ||
                            figures->threads.count || st_gpu_applies(&figures->gpu),
                        1))
        uncommon_figures(wire, figures);
}

void st_wire_value(struct st_wire *wire, struct st_wire_value *value)
{
    struct st_moments *samples = &value->value.samples;
    text(wire, &value->value.name);
    ST_WIRE(wire, value->order, UINT32_MAX);
    ST_WIRE(wire, value->value.non_finite, ST_MAX_COUNT);
    ST_WIRE(wire, value->value.first_non_finite_iteration, UINT64_MAX);
    if (!ST_WIRE(wire, samples->count, ST_MAX_COUNT))
        return;
    any_real(wire, &samples->min);
    any_real(wire, &samples->max);
    long_real(wire, &samples->total);
    long_real(wire, &samples->mean);
    long_real(wire, &samples->squares);
    if (wire->reading)
        require(wire, samples->min >= -DBL_MAX && samples->min <= samples->max &&
                          samples->max <= DBL_MAX && fabsl(samples->mean) <= DBL_MAX &&
                          fabsl(samples->total) <= (long double)DBL_MAX * samples->count &&
                          samples->squares <= (long double)DBL_MAX * DBL_MAX * samples->count &&
                          samples->squares >= 0);
}

void st_wire_problem(struct st_wire *wire, struct st_problem *problem)
{
    optional_text(wire, &problem->name);
    ST_WIRE(wire, problem->kind, ST_PROBLEM_KINDS - 1);
    ST_WIRE(wire, problem->cause, ST_CAUSES - 1);
    ST_WIRE(wire, problem->count, ST_MAX_COUNT);
    ST_WIRE(wire, problem->first_iteration, UINT64_MAX);
    ST_WIRE(wire, problem->limits, (1U << ST_LIMITS) - 1);
}

static void point(struct st_wire *wire, struct st_point *of, bool is_time)
{
    void (*figure)(struct st_wire *, double *) = is_time ? time_sum : sum;
    if (!ST_WIRE(wire, of->count, UINT32_MAX))
        return;
    ST_WIRE(wire, of->after_max, ST_MAX_COUNT);
    figure(wire, &of->sum);
    if (of->count == 1) {
        of->min = of->max = of->sum;
        return;
    }
    figure(wire, &of->min);
    figure(wire, &of->max);
    require(wire, of->min <= of->max);
}

void st_wire_series(struct st_wire *wire, struct st_series **series, bool is_time)
{
    size_t used = *series && (*series)->occurred ? (*series)->capacity : 0;
    while (used && !(*series)->points[used - 1].count)
        used--;
    if (!(used = st_wire_length(wire, used, (size_t)2 * ST_HISTORY_POINTS)))
        return;
    struct st_series *of = wire->reading ? (*series = st_series_new(used)) : *series;
    if (!of) {
        wire->failed = true;
        return;
    }
    of->occurred = true;
    ST_WIRE(wire, of->width_bits, 50);
    ST_WIRE(wire, of->last_iteration, ST_MAX_COUNT);
    ST_WIRE(wire, of->first_iteration, of->last_iteration);
    ST_WIRE(wire, of->max_gap, ST_MAX_COUNT);
    ST_WIRE(wire, of->min_gap, of->max_gap);
    for (size_t i = 0; i < used; i++)
        point(wire, &of->points[i], is_time);
}

void st_wire_memory(struct st_wire *wire, struct st_memory **memory)
{
    if (!st_wire_integer(wire, *memory != NULL, 1))
        return;
    struct st_memory *of = wire->reading ? (*memory = calloc(1, sizeof **memory)) : *memory;
    if (!of) {
        wire->failed = true;
        return;
    }
    ST_WIRE(wire, of->readings, ST_MAX_COUNT);
    ST_WIRE(wire, of->count, ST_MEMORY_POINTS);
    require(wire, of->count > 0);
    for (uint32_t i = 0; i < of->count; i++) {
        ST_WIRE(wire, of->points[i].iteration, ST_MAX_COUNT);
        ST_WIRE(wire, of->points[i].bytes, ST_MAX_COUNT);
        require(wire, !i || of->points[i].iteration > of->points[i - 1].iteration);
    }
}

void st_wire_iteration(struct st_wire *wire, struct st_iteration *iteration)
{
    ST_WIRE(wire, iteration->number, ST_MAX_COUNT);
    ST_WIRE(wire, iteration->duration_ns, MOST_NS);
    LIST(wire, iteration->rows, iteration->row_count, ST_MAX_ROWS);
    st_wire_bytes(wire, iteration->rows, iteration->row_count * sizeof *iteration->rows);
    for (uint32_t i = 0; wire->reading && i < iteration->row_count; i++) {
        const struct st_row_time *row = &iteration->rows[i];
        require(wire, row->row < ST_MAX_ROWS && row->ns >= 0 && row->ns <= (float)MOST_NS &&
                          row->self_ns >= 0 && row->self_ns <= (float)MOST_NS);
    }
    LIST(wire, iteration->tallies, iteration->tally_count, MOST_ITEMS);
    for (uint32_t i = 0; i < iteration->tally_count; i++) {
        struct st_tally *tally = &iteration->tallies[i];
        ST_WIRE(wire, tally->is_quantity, 1);
        ST_WIRE(wire, tally->index, (tally->is_quantity ? ST_MOST_QUANTITIES : ST_MAX_ROWS) - 1);
        sum(wire, &tally->sum);
    }
}

static void outlier(struct st_wire *wire, struct st_outlier *of)
{
    st_wire_iteration(wire, &of->whole);
    size_t count = of->whole.tally_count;
    LIST(wire, of->typical_tallies, count, count);
    require(wire, count == of->whole.tally_count);
    for (size_t i = 0; i < count; i++) {
        if (st_wire_integer(wire, !isnan(of->typical_tallies[i]), 1))
            sum(wire, &of->typical_tallies[i]);
        else
            of->typical_tallies[i] = NAN;
    }
    time_sum(wire, &of->typical_ns);
    time_sum(wire, &of->spread_ns);
    ST_WIRE(wire, of->cause, ST_SLOWDOWNS - 1);
    ST_WIRE(wire, of->blamed_count, ST_BLAMED);
    for (struct st_blame *blame = of->blamed; blame < of->blamed + of->blamed_count; blame++) {
        ST_WIRE(wire, blame->row, ST_MAX_ROWS - 1);
        time_sum(wire, &blame->excess_ns);
        ST_WIRE(wire, blame->calls, ST_MAX_COUNT);
        ST_WIRE(wire, blame->is_first_call, 1);
        optional_text(wire, &blame->object);
        ST_WIRE(wire, blame->first_inner, UINT64_MAX);
        ST_WIRE(wire, blame->last_inner, UINT64_MAX);
    }
}

static void stutter(struct st_wire *wire, struct st_stutter *of)
{
    row_or_none(wire, &of->row);
    ST_WIRE(wire, of->cause, ST_SLOWDOWNS - 1);
    require(wire, ST_WIRE(wire, of->count, ST_MAX_COUNT) > 0);
    ST_WIRE(wire, of->first_iteration, ST_MAX_COUNT);
    ST_WIRE(wire, of->last_iteration, ST_MAX_COUNT);
    time_sum(wire, &of->duration_ns);
    time_sum(wire, &of->typical_ns);
    LIST(wire, of->tallies, of->tally_count, MOST_ITEMS);
    for (size_t i = 0; i < of->tally_count; i++) {
        struct st_stutter_tally *tally = &of->tallies[i];
        ST_WIRE(wire, tally->is_quantity, 1);
        ST_WIRE(wire, tally->index, (tally->is_quantity ? ST_MOST_QUANTITIES : ST_MAX_ROWS) - 1);
        ST_WIRE(wire, tally->count, ST_MAX_COUNT);
        sum(wire, &tally->sum);
        sum(wire, &tally->typical_sum);
    }
}

static void stretch(struct st_wire *wire, struct st_stretch *of)
{
    row_or_none(wire, &of->row);
    ST_WIRE(wire, of->cause, ST_SLOWDOWNS - 1);
    require(wire, ST_WIRE(wire, of->count, ST_MAX_COUNT) > 0);
    ST_WIRE(wire, of->first_iteration, ST_MAX_COUNT);
    time_sum(wire, &of->duration_ns);
    time_sum(wire, &of->typical_ns);
    time_sum(wire, &of->row_excess_ns);
}

void st_wire_outliers(struct st_wire *wire, struct st_outliers *outliers)
{
    LIST(wire, outliers->kept, outliers->kept_count, ST_OUTLIERS);
    for (size_t i = 0; i < outliers->kept_count; i++)
        outlier(wire, &outliers->kept[i]);
    LIST(wire, outliers->stutters, outliers->stutter_count, ST_MERGED_STUTTERS);
    for (size_t i = 0; i < outliers->stutter_count; i++)
        stutter(wire, &outliers->stutters[i]);
    ST_WIRE(wire, outliers->stretch_count, ST_STRETCHES);
    for (size_t i = 0; i < outliers->stretch_count; i++)
        stretch(wire, &outliers->stretches[i]);
}
