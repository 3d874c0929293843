/* When one rank is slow, the others wait for it in some other step, which leaps as much. */
#include "analyse/series.h"
#include "analyse/slow_iterations.h"

bool st_knows_waits(const struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    for (uint32_t i = 0; i < loop->row_count; i++)
        if (loop->rows[i].is_wait ||
            (loop->rows[i].kind == ST_KIND_LOOP && st_row_may_wait(analysis->profile, loop, i)))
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

/* The other row of an imbalance that has two readings, and is large enough to explain this. */
static uint32_t rival_in_imbalance(const struct st_analysis *analysis, uint32_t row,
                                   double excess_ns)
{
    for (size_t i = 0; i < analysis->findings->count; i++) {
        const struct st_finding *known = &analysis->findings->items[i];
        if (known->kind != ST_FINDING_RANK_IMBALANCE || known->imbalance.certain ||
            st_wait_for_imbalance_ns(analysis, known) < excess_ns ||
            known->imbalance.waiting_row == ST_NONE)
            continue;
        if (row == known->row || row == known->imbalance.waiting_row)
            return row == known->row ? known->imbalance.waiting_row : known->row;
    }
    return 0;
}

/* The waiting may come in the next iteration, if that begins with it. */
uint32_t st_rival_of(const struct st_analysis *analysis, uint32_t row, uint64_t iteration,
                     double excess_ns)
{
    const struct st_loop *loop = analysis->loop;
    if (analysis->ranks == 1 || !row || row == ST_NONE || st_knows_waits(analysis))
        return 0;
    uint32_t rival = 0;
    for (int next = 0; next < 2 && !rival; next++) {
        uint32_t point = st_point_of(loop, iteration + next);
        for (uint32_t i = 1; i < loop->row_count && (!rival || st_row_holds(loop, rival, i)); i++)
            if (!st_row_holds(loop, i, row) && !st_row_holds(loop, row, i) &&
                leap_ns(analysis, i, point) > 0.7 * excess_ns)
                rival = i;
    }
    return rival ? rival : rival_in_imbalance(analysis, row, excess_ns);
}
