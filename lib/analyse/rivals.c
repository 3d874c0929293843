/* When one rank is slow, the others wait for it in some other step, which leaps as much. */
#include "analyse/series.h"
#include "analyse/slow_iterations.h"

double st_uneven_ns(const struct st_analysis *analysis, uint32_t row)
{
    const struct st_moments *totals = &analysis->loop->rows[row].ranks.total_ns;
    if (!totals->count || !st_is_occasional(analysis, row) || st_row_waits(analysis->loop, row))
        return 0;
    return totals->max - (totals->count < analysis->ranks ? 0 : totals->min);
}

static bool knows_waits(const struct st_loop *loop)
{
    for (size_t i = 0; i < loop->row_count; i++)
        if (loop->rows[i].is_wait)
            return true;
    return false;
}

/* How much longer than usual the row took on some rank, in an iteration of that point. */
static double leap_ns(const struct st_analysis *analysis, uint32_t index, uint32_t point)
{
    const struct st_row *row = &analysis->loop->rows[index];
    if (!row->history || point == ST_NONE || !row->history->points[point].count)
        return 0;
    return row->history->points[point].max -
           st_distribution_percentile(&row->figures.iteration, 25);
}

bool st_awaits_occasional_step(const struct st_analysis *analysis, const struct st_outlier *outlier)
{
    const struct st_loop *loop = analysis->loop;
    if (!outlier->blamed_count || (outlier->cause != ST_SLOW_WAITING && knows_waits(loop)))
        return false;
    double excess_ns = st_outlier_excess_ns(outlier);
    uint32_t point = st_point_of(loop, outlier->whole.number);
    for (uint32_t i = 0; point != ST_NONE && i < loop->row_count; i++) {
        const struct st_point *at = loop->rows[i].history ? loop->rows[i].history->points : NULL;
        const struct st_row_time *own = st_iteration_row(&outlier->whole, i);
        if (at && at[point].count && st_uneven_ns(analysis, i) > excess_ns / 2 &&
            at[point].max - (own ? own->ns : 0) > excess_ns / 2)
            return true;
    }
    return false;
}

uint32_t st_rival_of(const struct st_analysis *analysis, uint32_t row, uint64_t iteration,
                     double excess_ns)
{
    const struct st_loop *loop = analysis->loop;
    if (analysis->ranks == 1 || !row || row == ST_NONE || knows_waits(loop))
        return 0;
    uint32_t point = st_point_of(loop, iteration), rival = 0;
    for (uint32_t i = 1; i < loop->row_count && (!rival || st_row_holds(loop, rival, i)); i++)
        if (!st_row_holds(loop, i, row) && !st_row_holds(loop, row, i) &&
            leap_ns(analysis, i, point) > 0.7 * excess_ns)
            rival = i;
    return rival;
}
