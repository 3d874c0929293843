/* For a profile of release 1.0 and a merge of runs, which have no outliers of their own.
 * A row whose time in the iteration is unknown counts at its most, so no excess is overstated. */
#include <math.h>
#include <stdlib.h>

#include "analyse/sample.h"
#include "analyse/series.h"
#include "analyse/slow_iterations.h"
#include "analyse/statistics.h"
#include "base/array.h"
#include "profile/pairs.h"

enum { REACH = 32, MIN_NEIGHBOURS = 4 };

struct account {
    double ns;
    bool is_bound;        /* it took at most that */
    double occasional_ns; /* the part of it in occasional descendants */
    double inner_ns;      /* the excess of its other children */
};

/* The median of the points' means on the higher side, so that a lasting change is no spike. */
static double level_around(const struct st_analysis *analysis, const struct st_series *series,
                           uint32_t point)
{
    double level = NAN, means[REACH];
    for (int direction = -1; direction <= 1; direction += 2) {
        size_t count = 0;
        for (uint32_t i = point + direction; i < analysis->points && count < REACH; i += direction)
            if (series->points[i].count)
                means[count++] = st_point_mean(&series->points[i]);
        if (count >= MIN_NEIGHBOURS)
            level = fmax(level, st_quantile(means, count, 0.5));
    }
    return level;
}

/* The means of wide points hold spikes too, by as much as they exceed the run's median. */
static double typical_ns(struct st_analysis *analysis, uint32_t row, uint32_t point)
{
    const struct st_series *series = analysis->rows[row].steady;
    double median = st_distribution_percentile(&analysis->loop->rows[row].figures.iteration, 50);
    if (!series || point == ST_NONE)
        return median;
    double level = level_around(analysis, series, point);
    if (isnan(level))
        return median;
    size_t count = 0;
    for (uint32_t i = 0; analysis->loop->history.width > 1 && i < analysis->points; i++)
        if (series->points[i].count)
            analysis->work[count++] = st_point_mean(&series->points[i]);
    double skew = median / st_quantile(analysis->work, count, 0.5);
    return skew < 0.97 ? level * skew : level;
}

/* Keeps the largest few, in order. */
static void accuse(struct st_outlier *outlier, const struct st_blame *blame)
{
    size_t at = outlier->blamed_count;
    while (at > 0 && outlier->blamed[at - 1].excess_ns < blame->excess_ns)
        at--;
    ST_INSERT(outlier->blamed, outlier->blamed_count, at, blame);
}

/* Children before parents. Returns the excess of the row less its occasional descendants. */
static double settle(struct st_analysis *analysis, struct st_outlier *outlier, uint32_t row,
                     const struct account *account)
{
    bool occasional = st_is_occasional(analysis, row);
    if (row && account->ns == 0)
        return 0;
    bool only_once = row && analysis->loop->rows[row].figures.iteration.count == 1;
    uint32_t point = st_point_of(analysis->loop, outlier->whole.number);
    double typical = only_once ? 0 : typical_ns(analysis, row, point);
    double excess_ns = account->ns - account->occasional_ns - typical;
    if (occasional || row == 0)
        outlier->typical_ns += typical;
    if (!account->is_bound && excess_ns > account->inner_ns)
        accuse(outlier,
               &(struct st_blame){row, excess_ns - account->inner_ns, .is_first_call = only_once});
    if (!account->is_bound)
        outlier->whole.rows[outlier->whole.row_count++] =
            (struct st_row_time){row, (float)account->ns, NAN};
    return excess_ns;
}

static bool judge(struct st_analysis *analysis, struct st_outlier *outlier,
                  struct account *accounts)
{
    const struct st_loop *loop = analysis->loop;
    accounts[0] = (struct account){(double)outlier->whole.duration_ns, .is_bound = false};
    for (uint32_t i = loop->row_count; i-- > 0;) {
        bool occasional = st_is_occasional(analysis, i);
        /* It may or may not have run, and then nothing is typical. */
        if (occasional && accounts[i].is_bound && accounts[i].ns > 0.05 * accounts[0].ns)
            return false;
        double excess_ns = settle(analysis, outlier, i, &accounts[i]);
        struct account *parent = i ? &accounts[loop->rows[i].parent] : NULL;
        if (parent) {
            parent->occasional_ns += occasional ? accounts[i].ns : accounts[i].occasional_ns;
            parent->inner_ns += occasional ? 0 : excess_ns;
        }
    }
    double excess_ns = st_outlier_excess_ns(outlier);
    while (outlier->blamed_count &&
           outlier->blamed[outlier->blamed_count - 1].excess_ns < 0.1 * excess_ns)
        outlier->blamed_count--;
    return excess_ns > 0;
}

/* NULL without memory. */
static struct account *begin(struct st_analysis *analysis, struct st_outlier *outlier)
{
    const struct st_loop *loop = analysis->loop;
    outlier->spread_ns = NAN;
    outlier->whole.rows = calloc(loop->row_count, sizeof *outlier->whole.rows);
    outlier->whole.tallies = calloc(ST_HISTORY_VALUES, sizeof *outlier->whole.tallies);
    outlier->typical_tallies = calloc(ST_HISTORY_VALUES, sizeof *outlier->typical_tallies);
    bool ok = outlier->whole.rows && outlier->whole.tallies && outlier->typical_tallies;
    struct account *accounts = ok ? calloc(loop->row_count, sizeof *accounts) : NULL;
    analysis->failed |= !accounts;
    return accounts;
}

static void add_value(const struct st_analysis *analysis, struct st_outlier *outlier,
                      uint32_t index, double sum)
{
    const struct st_value *value = &analysis->loop->values[index];
    const struct st_moments *all = &value->samples;
    uint32_t point = st_point_of(analysis->loop, outlier->whole.number);
    double typical = NAN;
    if (value->history && point != ST_NONE)
        typical = level_around(analysis, value->history, point);
    else if (all->count > 1)
        typical = (double)((all->total - sum) / (all->count - 1));
    outlier->typical_tallies[outlier->whole.tally_count] = typical;
    outlier->whole.tallies[outlier->whole.tally_count++] = (struct st_tally){index, false, sum};
}

/* A point knows which of its iterations had its maximum, but not on which rank. */
static bool is_maximum(const struct st_analysis *analysis, const struct st_point *point,
                       uint64_t iteration)
{
    return analysis->ranks == 1 && point->count && point->after_max == iteration + 1;
}

static void read_point(const struct st_analysis *analysis, struct st_outlier *outlier,
                       struct account *accounts)
{
    const struct st_loop *loop = analysis->loop;
    uint64_t iteration = outlier->whole.number;
    uint32_t point = st_point_of(loop, iteration);
    for (uint32_t i = 0; i < loop->row_count; i++) {
        const struct st_row *row = &loop->rows[i];
        if (!row->history || point == ST_NONE) {
            accounts[i] = (struct account){(double)row->figures.iteration.max, .is_bound = true};
        } else if (row->history->points[point].count) {
            const struct st_point *at = &row->history->points[point];
            accounts[i] =
                (struct account){at->max, .is_bound = !is_maximum(analysis, at, iteration)};
        }
    }
    for (uint32_t i = 0; point != ST_NONE && i < ST_MIN(loop->value_count, ST_HISTORY_VALUES);
         i++) {
        const struct st_series *series = loop->values[i].history;
        if (series && is_maximum(analysis, &series->points[point], iteration))
            add_value(analysis, outlier, i, series->points[point].max);
    }
}

/* A begin that has no end counts to the iteration's end. */
static void read_trace(struct st_analysis *analysis, const struct st_trace *trace,
                       struct st_outlier *outlier, struct account *accounts)
{
    const struct st_loop *loop = analysis->loop;
    struct st_pair *pairs = st_trace_pairs(trace);
    analysis->failed |= !pairs;
    double *sums = analysis->y;
    size_t values = ST_MIN(loop->value_count, ST_HISTORY_VALUES);
    for (size_t i = 0; i < values; i++)
        sums[i] = NAN;
    for (size_t i = 0; pairs && i < trace->record_count; i++) {
        const struct st_trace_record *record = &trace->records[i];
        uint32_t end = pairs[i].partner;
        uint64_t end_ns = end == ST_NONE ? trace->duration_ns : trace->records[end].t_ns;
        if (record->op == ST_TRACE_BEGIN && record->row < loop->row_count)
            accounts[record->row].ns += (double)end_ns - (double)record->t_ns;
        else if (record->op == ST_TRACE_TIME && record->row < loop->row_count)
            accounts[record->row].ns += (double)record->duration_ns;
        else if (record->op == ST_TRACE_SET || record->op == ST_TRACE_ADD)
            for (size_t k = 0; isfinite(record->value) && k < values; k++)
                if (loop->values[k].name == record->name)
                    sums[k] = record->value + (isnan(sums[k]) ? 0 : sums[k]);
    }
    for (uint32_t i = 0; i < values; i++)
        if (isfinite(sums[i]))
            add_value(analysis, outlier, i, sums[i]);
    free(pairs);
}

/* Half of the way from the shortest iterations nearby up to their level. */
static double spread_around(const struct st_analysis *analysis, uint32_t point)
{
    const struct st_series *all = analysis->rows[0].steady;
    double shortest = INFINITY;
    for (uint32_t i = point > 4 ? point - 4 : 0; i < ST_MIN(point + 5, analysis->points); i++)
        shortest = all->points[i].count ? fmin(shortest, all->points[i].min) : shortest;
    return (level_around(analysis, all, point) - shortest) / 2;
}

static bool rebuild(struct st_analysis *analysis, const struct st_trace *trace,
                    struct st_outlier *outlier)
{
    struct account *accounts = begin(analysis, outlier);
    if (!accounts)
        return false;
    if (trace && !trace->dropped)
        read_trace(analysis, trace, outlier, accounts);
    else
        read_point(analysis, outlier, accounts);
    bool slow = judge(analysis, outlier, accounts);
    free(accounts);
    uint32_t point = st_point_of(analysis->loop, outlier->whole.number);
    if (point != ST_NONE)
        outlier->spread_ns = spread_around(analysis, point);
    return slow;
}

bool st_rebuild_from_trace(struct st_analysis *analysis, const struct st_trace *trace,
                           struct st_outlier *outlier)
{
    *outlier = (struct st_outlier){{.number = trace->iteration, .duration_ns = trace->duration_ns},
                                   .rank = trace->rank};
    return st_loop_iterations(analysis->loop) > 2 * MIN_NEIGHBOURS &&
           rebuild(analysis, trace, outlier);
}

bool st_rebuild_from_point(struct st_analysis *analysis, uint32_t point, struct st_outlier *outlier)
{
    const struct st_point *at = &analysis->loop->rows[0].history->points[point];
    *outlier = (struct st_outlier){{.number = at->after_max - 1}, .rank = -1};
    if (!is_maximum(analysis, at, at->after_max - 1) || !at->after_max ||
        !(at->max >= 0 && at->max < 0x1p63) ||
        !(at->max > (1 + ST_LEAST_EXCESS) * typical_ns(analysis, 0, point)))
        return false;
    outlier->whole.duration_ns = (uint64_t)at->max;
    return st_loop_iterations(analysis->loop) > 2 * MIN_NEIGHBOURS &&
           rebuild(analysis, NULL, outlier);
}
