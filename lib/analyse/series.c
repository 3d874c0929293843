#include "analyse/series.h"

#include <math.h>

#include "analyse/statistics.h"
#include "base/array.h"

/* Any two occurrences have equal gaps, so two must also look like `i % gap == 0` all along. */
static bool pair_is_scheduled(const struct st_loop *loop, const struct st_series *series)
{
    uint64_t gap = series->max_gap, phase = series->first_iteration % gap;
    const struct st_series *all = loop->rows[0].history;
    return all && (phase == 0 || phase == gap - 1) &&
           series->first_iteration - all->first_iteration < gap &&
           all->last_iteration - series->last_iteration < gap;
}

uint64_t st_row_period(const struct st_loop *loop, const struct st_row *row)
{
    const struct st_series *series = row->history;
    if (!series || series->max_gap < 2)
        return 0;
    uint64_t gap = series->max_gap, span = series->last_iteration - series->first_iteration;
    if (series->min_gap == gap)
        return span > gap || pair_is_scheduled(loop, series) ? gap : 0;

    /* Many programs write once more in their first or last iteration. */
    uint64_t times = row->figures.iteration.count / ST_MAX(row->ranks.total_ns.count, 1);
    return times >= 4 && (times - 2) * gap + series->min_gap == span ? gap : 0;
}

enum { MIN_REACH = 8, MAX_REACH = 64 };

struct neighbours {
    double means[2 * MAX_REACH], rises[2 * MAX_REACH];
    double occurrences, iterations;
};

static void look_along(const struct st_loop *loop, const struct st_series *series, int point,
                       int direction, double sign, struct neighbours *seen, struct st_usual *usual)
{
    int points = (int)loop->history.points;
    size_t reach = ST_MIN(ST_MAX(points / 6, MIN_REACH), MAX_REACH), count = 0;
    double *means = seen->means + usual->points, *rises = seen->rises + usual->points;
    for (point += direction; point >= 0 && point < points && count < reach; point += direction) {
        const struct st_point *at = &series->points[point];
        seen->iterations += (double)loop->rows[0].history->points[point].count;
        seen->occurrences += (double)at->count;
        if (at->count) {
            means[count] = sign * st_point_mean(at);
            rises[count++] = sign > 0 ? at->max : -at->min;
        }
    }
    double peak = st_quantile(rises, count, 0.5);
    for (size_t i = 0; i < count; i++)
        rises[i] -= peak;
    usual->peak = fmax(usual->peak, peak);
    usual->level = fmax(usual->level, st_quantile(means, count, 0.5));
    usual->points += count;
}

struct st_usual st_usual_around(const struct st_loop *loop, const struct st_series *series,
                                uint32_t point, double sign)
{
    struct neighbours seen = {0};
    struct st_usual usual = {.level = NAN, .peak = NAN};
    look_along(loop, series, (int)point, -1, sign, &seen, &usual);
    look_along(loop, series, (int)point, +1, sign, &seen, &usual);
    usual.presence = seen.iterations > 0 ? seen.occurrences / seen.iterations : 0;
    usual.typical = st_quantile(seen.means, usual.points, 0.5);
    usual.spread = st_quantile(seen.rises, usual.points, 0.9);
    return usual;
}

double st_run_margin(const struct st_row *row)
{
    const struct st_distribution *times = &row->figures.iteration;
    return ST_SPREADS *
           (st_distribution_percentile(times, 90) - st_distribution_percentile(times, 50));
}

double st_point_margin(const struct st_row *row, const struct st_usual *usual, double least)
{
    double margin = fmax(usual->peak - usual->level, 0) + fmax(least, ST_SPREADS * usual->spread);
    /* Where spikes are frequent and points are wide, the neighbours hold spikes too. Among ranks,
     * though, the longest time may always be one slow rank's. */
    return row->ranks.total_ns.count > 1 ? margin : fmin(margin, fmax(least, st_run_margin(row)));
}
