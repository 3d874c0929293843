/* Whose work made a phase slow. History has only the ranks' mean and longest times, in which
 * waiting and work are mixed, so this goes by the sampled iterations. */
#include <math.h>
#include <stdlib.h>

#include "analyse/preempted_rank.h"
#include "analyse/slow_iterations.h"
#include "analyse/statistics.h"
#include "analyse/unevenness.h"

static bool is_inside(const struct st_phase *phase, const struct st_iteration *iteration)
{
    return iteration->number >= phase->first_iteration &&
           iteration->number <= phase->last_iteration;
}

/* Of the slowest rank's work, between the medians outside the phase and inside. NaN if either side
 * has too few sampled iterations. */
static double rise_ns(struct st_analysis *analysis, const struct st_phase *phase, uint32_t row)
{
    size_t inside = 0, outside = 0;
    for (size_t i = 0; i < analysis->loop->sampled_count; i++) {
        const struct st_iteration *iteration = &analysis->loop->sampled[i];
        if (is_inside(phase, iteration))
            analysis->x[inside++] = st_joined(iteration, row).most_ns;
        else
            analysis->y[outside++] = st_joined(iteration, row).most_ns;
    }
    if (inside < 3 || outside < 3)
        return NAN;
    return st_quantile(analysis->x, inside, 0.5) - st_quantile(analysis->y, outside, 0.5);
}

/* The one rank that is well behind the others in the row for most of the phase, or -1. */
static int64_t lone_rank(struct st_analysis *analysis, const struct st_finding *finding)
{
    struct st_lateness *late = calloc(ST_SAMPLED, sizeof *late);
    size_t count = 0;
    double lost_ns = 0, part = 0;
    for (size_t i = 0; late && i < analysis->loop->sampled_count; i++) {
        if (!is_inside(&finding->phase, &analysis->loop->sampled[i]))
            continue;
        struct st_joined_row row = st_joined(&analysis->loop->sampled[i], finding->row);
        late[count] = (struct st_lateness){row.slowest_rank,
                                           row.most_ns - row.work_ns / (double)analysis->ranks};
        lost_ns += late[count++].ns;
    }
    int64_t rank = late ? st_latest_rank(late, count, &part) : -1;
    analysis->failed |= !late;
    free(late);
    return part >= ST_FIXED_PART && lost_ns > (double)count * finding->phase.excess_ns / 4 ? rank
                                                                                           : -1;
}

/* Whether the CPU that a rank lost rose by most of the phase's excess. No step is then blamed. */
static bool blame_lost_cpu(struct st_analysis *analysis, struct st_finding *finding)
{
    struct st_phase *phase = &finding->phase;
    struct st_lateness *late = calloc(ST_SAMPLED, sizeof *late);
    size_t inside = 0, outside = 0;
    analysis->failed |= !late;
    for (size_t i = 0; late && i < analysis->loop->sampled_count; i++) {
        const struct st_iteration *iteration = &analysis->loop->sampled[i];
        double ns = st_lost_cpu_ns(analysis, iteration);
        if (is_inside(phase, iteration)) {
            late[inside] = (struct st_lateness){iteration->lost.rank, ns};
            analysis->x[inside++] = ns;
        } else {
            analysis->y[outside++] = ns;
        }
    }
    double most_ns = 0.75 * (phase->duration_ns - phase->typical_ns);
    bool is_lost =
        inside >= 3 &&
        st_quantile(analysis->x, inside, 0.5) - st_quantile(analysis->y, outside, 0.5) > most_ns;
    if (is_lost) {
        double part;
        int64_t rank = st_latest_rank(late, inside, &part);
        finding->row = ST_NONE;
        phase->cause = ST_SLOW_PREEMPTED;
        phase->excess_ns = 0;
        phase->rank = part >= ST_FIXED_PART ? rank : -1;
        phase->rank_is_rows = true;
    }
    free(late);
    return is_lost;
}

/* The innermost step whose work rose by most of what any did. */
void st_blame_phase_among_ranks(struct st_analysis *analysis, struct st_finding *finding)
{
    const struct st_loop *loop = analysis->loop;
    struct st_phase *phase = &finding->phase;
    double most_ns = (phase->duration_ns - phase->typical_ns) / 2;
    uint32_t best = ST_NONE;
    if (analysis->ranks == 1 || st_blames_no_step(phase->cause) ||
        blame_lost_cpu(analysis, finding))
        return;
    for (uint32_t i = 1; i < loop->row_count; i++) {
        if (!loop->rows[i].history || st_row_may_wait(analysis->profile, loop, i))
            continue;
        double ns = rise_ns(analysis, phase, i);
        if (ns > (best != ST_NONE && st_row_holds(loop, best, i) ? 0.75 * most_ns : most_ns)) {
            best = i;
            phase->excess_ns = ns;
            most_ns = fmax(most_ns, ns);
        }
    }
    if (best == ST_NONE)
        return;
    finding->row = best;
    phase->cause = phase->cause == ST_SLOW_WAITING ? ST_SLOW_UNKNOWN : phase->cause;
    phase->rank = lone_rank(analysis, finding);
    phase->rank_is_rows = true;
}
