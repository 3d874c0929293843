#include "analyse/series.h"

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

uint32_t st_point_of(const struct st_loop *loop, uint64_t iteration)
{
    const struct st_history *history = &loop->history;
    if (!history->points || !loop->rows[0].history || iteration < history->first_iteration)
        return ST_NONE;
    uint64_t point = (iteration - history->first_iteration) / history->width;
    return point < history->points ? (uint32_t)point : ST_NONE;
}
