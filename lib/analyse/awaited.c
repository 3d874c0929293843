/* One rank's slow iteration is often only its waiting for work on another, which speaks for it. */
#include <math.h>
#include <stdlib.h>

#include "analyse/series.h"
#include "analyse/slow_iterations.h"
#include "base/array.h"

/* Iterations in which one rank took longer. */
struct delay {
    uint64_t first, last;
    int64_t rank;
    double ns; /* in each */
};

static struct delay outlier_delay(const struct st_outlier *outlier)
{
    return (struct delay){outlier->whole.number, outlier->whole.number, outlier->rank,
                          st_outlier_excess_ns(outlier)};
}

static struct delay stretch_delay(const struct st_stretch *stretch)
{
    return (struct delay){stretch->first_iteration, stretch->first_iteration + stretch->count - 1,
                          stretch->rank, st_stretch_excess_ns(stretch) / (double)stretch->count};
}

static struct delay gap_delay(const struct st_loop *loop, const struct st_gap *gap)
{
    double late_ns = (double)gap->period_ns - st_distribution_percentile(&loop->pace.period, 50);
    return (struct delay){gap->iteration, gap->iteration, gap->rank,
                          fmin((double)gap->gap_ns, late_ns)};
}

/* In iterations. Along a chain of neighbours, a delay passes on by a rank in each. */
static uint64_t reach(int64_t from, int64_t to)
{
    return (uint64_t)llabs(from - to) + 1;
}

static bool explains(struct delay work, struct delay wait)
{
    return work.rank != wait.rank && work.ns >= wait.ns / 2 && work.first <= wait.last + 1 &&
           wait.first <= work.last + reach(work.rank, wait.rank);
}

static bool work_explains(const struct st_analysis *analysis, const struct st_loop *loop,
                          struct delay wait)
{
    const struct st_outliers *all = &loop->outliers;
    for (size_t i = 0; i < all->kept_count; i++)
        if (explains(outlier_delay(&all->kept[i]), wait) &&
            !st_row_may_wait(analysis->profile, loop, st_first_blamed(&all->kept[i])))
            return true;
    for (size_t i = 0; i < all->stretch_count; i++)
        if (explains(stretch_delay(&all->stretches[i]), wait) &&
            !st_row_may_wait(analysis->profile, loop, all->stretches[i].row))
            return true;
    for (size_t i = 0; i < loop->pace.gap_count; i++)
        if (explains(gap_delay(loop, &loop->pace.gaps[i]), wait))
            return true;
    return false;
}

/* Where the slowest rank varies, the delays of many can reach one rank together. */
double st_wait_for_imbalance_ns(const struct st_analysis *analysis,
                                const struct st_finding *finding)
{
    if (finding->kind != ST_FINDING_RANK_IMBALANCE)
        return 0;
    const struct st_imbalance_figures *figures = &finding->imbalance.figures;
    return 2 * figures->share * st_distribution_mean(&analysis->loop->rows[0].figures.call) *
           (st_is_moving(figures) ? (double)analysis->ranks : 2);
}

static bool imbalance_explains(const struct st_analysis *analysis, double wait_ns)
{
    for (size_t i = 0; i < analysis->findings->count; i++)
        wait_ns -= st_wait_for_imbalance_ns(analysis, &analysis->findings->items[i]);
    return wait_ns <= 0;
}

/* How much longer the slowest rank worked in an occasional row than the fastest, over the run. */
static double uneven_ns(const struct st_analysis *analysis, uint32_t index)
{
    const struct st_row *row = &analysis->loop->rows[index];
    const struct st_moments *totals = &row->ranks.total_ns;
    if (!totals->count || !st_is_occasional(analysis, index) || st_row_waits(analysis->loop, index))
        return 0;
    if (row->work.total_ns < row->figures.call.sum)
        return (double)row->work.most_ns - (double)row->work.total_ns / (double)analysis->ranks;
    return totals->max - (totals->count < analysis->ranks ? 0 : totals->min);
}

/* The longest that a row took on any rank, in the iteration or so many before it. */
static double longest_lately_ns(const struct st_analysis *analysis, uint32_t index,
                                uint64_t iteration, uint64_t before)
{
    const struct st_series *history = analysis->loop->rows[index].history;
    uint64_t period = analysis->rows[index].period;
    double most_ns = 0;
    if (!history || (period && (iteration - history->first_iteration) % period > before))
        return 0;
    for (uint64_t back = 0; back <= ST_MIN(before, ST_HISTORY_POINTS); back++) {
        uint32_t point = st_point_of(analysis->loop, iteration - back);
        if (point != ST_NONE && history->points[point].count)
            most_ns = fmax(most_ns, history->points[point].max);
    }
    return most_ns;
}

/* A step that runs now and then, such as output, is no outlier on its own rank. */
static bool occasional_step_explains(const struct st_analysis *analysis,
                                     const struct st_outlier *outlier)
{
    const struct st_loop *loop = analysis->loop;
    double excess_ns = st_outlier_excess_ns(outlier);
    for (uint32_t i = 0; i < loop->row_count; i++) {
        if (!(uneven_ns(analysis, i) > excess_ns / 2))
            continue;
        const struct st_row_time *own = st_iteration_row(&outlier->whole, i);
        /* Where all ranks run it, any of them may have been the slowest this time. */
        const struct st_row *row = &loop->rows[i];
        bool all_run_it = row->ranks.total_ns.count == analysis->ranks;
        uint64_t before = all_run_it          ? analysis->ranks
                          : outlier->rank < 0 ? 0
                                              : reach(row->work.slowest_rank, outlier->rank);
        double own_ns = own ? own->ns : all_run_it ? (double)row->figures.iteration.min : 0;
        if (longest_lately_ns(analysis, i, outlier->whole.number, before) - own_ns > excess_ns / 2)
            return true;
    }
    return false;
}

/* The work behind a wait may have lost its place in a full list. */
static bool work_may_be_unlisted(const struct st_analysis *analysis, double wait_ns)
{
    const struct st_outliers *all = &analysis->loop->outliers;
    size_t greater = 0;
    for (size_t i = 0; i < all->kept_count; i++)
        greater +=
            st_outlier_excess_ns(&all->kept[i]) >= wait_ns / 2 &&
            !st_row_may_wait(analysis->profile, analysis->loop, st_first_blamed(&all->kept[i]));
    return greater >= ST_OUTLIERS_A_ROW;
}

/* With no waiting known: whether an earlier delay of this size already has both readings, and this
 * row is in one of them. */
static bool is_echo(const struct st_analysis *analysis, const struct st_outlier *outlier)
{
    const struct st_outliers *all = &analysis->loop->outliers;
    struct delay wait = outlier_delay(outlier);
    for (const struct st_outlier *other = all->kept; other < ST_END(all->kept, all->kept_count);
         other++) {
        struct delay work = outlier_delay(other);
        if (work.first >= wait.first || !explains(work, wait) || work.ns > 2 * wait.ns)
            continue;
        uint32_t row = st_first_blamed(outlier),
                 rival = st_rival_of(analysis, st_first_blamed(other), work.first, work.ns);
        if (rival && (st_first_blamed(other) == row || rival == row))
            return true;
    }
    return false;
}

bool st_outlier_only_waited(const struct st_analysis *analysis, const struct st_outlier *outlier)
{
    const struct st_loop *loop = analysis->loop;
    uint32_t row = st_first_blamed(outlier);
    struct delay wait = outlier_delay(outlier);
    if (analysis->ranks == 1 || row == ST_NONE || st_blames_no_step(outlier->cause))
        return false;
    if (!st_knows_waits(analysis))
        return occasional_step_explains(analysis, outlier) || is_echo(analysis, outlier);
    if (!st_row_may_wait(analysis->profile, loop, row))
        return false;
    const struct st_loop *inner = st_inner_loop(analysis->profile, &loop->rows[row]);
    struct delay within = {outlier->blamed->first_inner, outlier->blamed->last_inner, wait.rank,
                           wait.ns};
    return work_explains(analysis, loop, wait) ||
           (inner && work_explains(analysis, inner, within)) ||
           occasional_step_explains(analysis, outlier) || imbalance_explains(analysis, wait.ns) ||
           work_may_be_unlisted(analysis, wait.ns);
}

bool st_stutter_only_waited(const struct st_analysis *analysis, const struct st_stutter *wait,
                            const struct st_outlier *const *members, size_t member_count)
{
    const struct st_loop *loop = analysis->loop;
    if (analysis->ranks == 1 || st_blames_no_step(wait->cause))
        return false;
    size_t awaiting = 0;
    for (size_t i = 0; i < member_count; i++)
        awaiting += occasional_step_explains(analysis, members[i]);
    bool waits = st_row_may_wait(analysis->profile, loop, wait->row);
    if (!waits && (st_knows_waits(analysis) || awaiting <= member_count / 2))
        return false;

    double work_ns = 0, excess_ns = st_stutter_excess_ns(wait);
    double each_ns = excess_ns / (double)wait->count;
    /* Ranks may take turns, so each one with a lesser stutter counts as if it were as large. */
    for (size_t i = 0; i < loop->outliers.stutter_count; i++) {
        const struct st_stutter *other = &loop->outliers.stutters[i];
        if (!st_row_may_wait(analysis->profile, loop, other->row) && other->row != wait->row)
            work_ns += st_stutter_excess_ns(other) * (1 + (double)other->other_ranks);
    }
    for (uint32_t i = 0; i < loop->row_count; i++)
        work_ns += uneven_ns(analysis, i);
    size_t late_starts = 0;
    for (size_t i = 0; i < loop->pace.gap_count; i++)
        late_starts += loop->pace.gaps[i].rank != wait->rank &&
                       gap_delay(loop, &loop->pace.gaps[i]).ns >= each_ns / 2;
    return work_ns > excess_ns / 2 || late_starts == ST_LATE_STARTS ||
           (waits && imbalance_explains(analysis, each_ns));
}

bool st_stretch_only_waited(const struct st_analysis *analysis, const struct st_stretch *stretch)
{
    struct delay wait = stretch_delay(stretch);
    return analysis->ranks > 1 && !st_blames_no_step(stretch->cause) &&
           st_row_may_wait(analysis->profile, analysis->loop, stretch->row) &&
           (work_explains(analysis, analysis->loop, wait) || imbalance_explains(analysis, wait.ns));
}
