/* Rows in which one rank or thread has more to do than the others, who then wait for it. */
#include <math.h>

#include "analyse/analysis.h"
#include "base/array.h"

static const double least_rank_ratio = 1.1, least_thread_ratio = 1.15;

static const struct st_rank_figures *ranks_of(const struct st_loop *loop, uint32_t row)
{
    return st_compared_ranks(loop, &loop->rows[row]);
}

static double describe(struct st_finding *finding, double ratio, double cost_ns, double whole_ns)
{
    double share = cost_ns / whole_ns;
    if (!(share >= 2 * ST_WORTH_MENTIONING))
        return 0;
    finding->importance = share;
    finding->imbalance = (struct st_imbalance){ratio, cost_ns, share, ST_NONE};
    return cost_ns;
}

static double examine_threads(struct st_analysis *analysis, uint32_t index,
                              struct st_finding *finding)
{
    const struct st_row *row = &analysis->loop->rows[index];
    double ratio = st_thread_imbalance(&row->figures.threads);
    if (row->figures.threads.count < 2 || !(ratio >= least_thread_ratio))
        return 0;
    double mean_thread_ns = (double)row->figures.call.sum / (double)row->figures.threads.count /
                            (double)ST_MAX(row->ranks.total_ns.count, 1);
    finding->kind = ST_FINDING_THREAD_IMBALANCE;
    return describe(finding, ratio, (ratio - 1) * mean_thread_ns, analysis->total_ns);
}

static double describe_ranks(const struct st_analysis *analysis, struct st_finding *finding,
                             double mean_ns)
{
    const struct st_moments *whole = &ranks_of(analysis->loop, 0)->total_ns;
    double slowest_ns = ranks_of(analysis->loop, finding->row)->total_ns.max;
    finding->kind = ST_FINDING_RANK_IMBALANCE;
    double cost_ns =
        describe(finding, slowest_ns / mean_ns, slowest_ns - mean_ns, st_moments_mean(whole));
    /* The run lasts as long as its slowest rank. */
    finding->imbalance.share = cost_ns / fmax(whole->max, slowest_ns);
    return cost_ns;
}

static double range_of(const struct st_row *row)
{
    return row->ranks.total_ns.max - row->ranks.total_ns.min;
}

/* An inner loop has findings of its own, which say more. Outside any loop, a step around one is as
 * uneven as the ranks' numbers of iterations, with nothing to show whether a rank stopped early. */
static bool is_left_to_inner_loop(const struct st_loop *loop, uint32_t index)
{
    const struct st_row *row = &loop->rows[index];
    double inner_ns = 0;
    for (uint32_t i = index + 1; loop->implicit && i < row->end; i++)
        inner_ns += loop->rows[i].kind == ST_KIND_LOOP ? range_of(&loop->rows[i]) : 0;
    return row->kind == ST_KIND_LOOP || inner_ns > range_of(row) / 2;
}

static double examine_ranks(struct st_analysis *analysis, uint32_t index,
                            struct st_finding *finding)
{
    const struct st_moments *totals = &ranks_of(analysis->loop, index)->total_ns;
    double mean_ns = st_moments_mean(totals);
    if (totals->count < 2 || !(mean_ns > 0) || totals->max < least_rank_ratio * mean_ns ||
        is_left_to_inner_loop(analysis->loop, index))
        return 0;
    return describe_ranks(analysis, finding, mean_ns);
}

/* Waiting mirrors work: it is as uneven, the other way round, and next to nothing on one rank.
 * Where neighbours wait in one step and the rest in another, each step has only a part of it. */
static bool waits_for(const struct st_loop *loop, const struct st_rank_figures *waiting,
                      const struct st_rank_figures *working)
{
    const struct st_moments *wait = &waiting->total_ns, *work = &working->total_ns;
    const struct st_moments *whole = &ranks_of(loop, 0)->total_ns;
    double range = work->max - work->min;
    double part = (wait->max - wait->min) / range;
    bool mirrors =
        (waiting->min_rank == working->max_rank || waiting->max_rank == working->min_rank) &&
        part > 0.5;
    bool is_share = waiting->max_rank != working->max_rank && wait->min < wait->max / 2;
    return (mirrors || is_share) && part < 1.5 && whole->max - whole->min < range / 2 &&
           wait->min / wait->max < work->min / work->max;
}

/* A step that only some ranks run, such as output, is an imbalance if the others wait for it.
 * Makes a candidate of the one that a row waits for, and returns it, or ST_NONE. */
static uint32_t lone_step_awaited_by(struct st_analysis *analysis, uint32_t index)
{
    const struct st_loop *loop = analysis->loop;
    const struct st_rank_figures *waiting = ranks_of(loop, index);
    double range = waiting->total_ns.max - waiting->total_ns.min;
    for (uint32_t i = 0; i < loop->row_count; i++) {
        const struct st_rank_figures *lone = ranks_of(loop, i);
        if (lone->total_ns.count >= waiting->total_ns.count ||
            lone->max_rank != waiting->min_rank || !(fabs(range / lone->total_ns.max - 1) < 0.5))
            continue;
        struct st_row_notes *notes = &analysis->rows[i];
        double mean_ns = (double)lone->total_ns.total / (double)analysis->ranks;
        notes->amount = describe_ranks(analysis, &notes->candidate, mean_ns);
        return i;
    }
    return ST_NONE;
}

/* The costliest candidate that a row seems to wait for, or ST_NONE. */
static uint32_t awaited_by(const struct st_analysis *analysis, uint32_t waiting)
{
    const struct st_loop *loop = analysis->loop;
    uint32_t best = ST_NONE;
    for (uint32_t i = 0; i < loop->row_count; i++)
        if (analysis->rows[i].amount > (best == ST_NONE ? 0 : analysis->rows[best].amount) &&
            waits_for(loop, ranks_of(loop, waiting), ranks_of(loop, i)))
            best = i;
    return best;
}

static void find_rank_imbalances(struct st_analysis *analysis)
{
    enum { MOST_PAIRED = 256 }; /* keeps the time linear in rows */
    struct st_row_notes *rows = analysis->rows;
    st_analysis_examine(analysis, examine_ranks);

    for (uint32_t i = 0, tried = 0; i < analysis->loop->row_count && tried < MOST_PAIRED; i++) {
        if (!rows[i].amount)
            continue;
        tried++;
        uint32_t working = awaited_by(analysis, i);
        if (working == ST_NONE)
            working = lone_step_awaited_by(analysis, i);
        if (working != ST_NONE) {
            rows[working].candidate.imbalance.waiting_row = i;
            rows[i].amount = 0;
        }
    }
    st_analysis_report_candidates(analysis);
}

void st_find_imbalances(struct st_analysis *analysis)
{
    find_rank_imbalances(analysis);
    st_analysis_examine(analysis, examine_threads);
    st_analysis_report_candidates(analysis);
}
