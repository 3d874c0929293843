/* Rows in which one rank has more to do than the others, who then wait for it. */
#include <math.h>
#include <stdlib.h>

#include "analyse/preempted_rank.h"
#include "analyse/unevenness.h"
#include "base/array.h"
#include "profile/work.h"

enum { MOST_JUDGED = 64 }; /* keeps the time linear in rows */

enum role {
    WORKS,
    WAITS,
    LOOPS_AND_WAITS, /* an inner loop with waiting steps, which only its own rows tell apart */
    WITHIN_WAIT
};

struct judge {
    struct st_analysis *analysis;
    const struct st_loop *loop;
    struct st_unevenness *rows;
    struct row_state {
        enum role role;
        bool chosen, paired;
        double said_ns; /* of its loss: what findings on it or beneath it account for */
    } * states;
    double waiting_ns;     /* how much less the fastest rank waits than the mean one */
    uint32_t most_waiting; /* the row with the most of that, or ST_NONE */
    bool waits_elsewhere;
    bool said_preempted;
};

static void assign_roles(struct judge *judge)
{
    for (uint32_t i = 0; i < judge->loop->row_count; i++) {
        const struct st_row *row = &judge->loop->rows[i];
        enum role *role = &judge->states[i].role;
        if (i && judge->states[row->parent].role != WORKS)
            *role = WITHIN_WAIT;
        else if (row->is_wait)
            *role = WAITS;
        else if (row->kind == ST_KIND_LOOP &&
                 st_row_may_wait(judge->analysis->profile, judge->loop, i))
            *role = LOOPS_AND_WAITS;
        if (*role != WAITS && *role != LOOPS_AND_WAITS)
            continue;
        judge->waiting_ns += judge->rows[i].spare_ns;
        if (judge->most_waiting == ST_NONE ||
            judge->rows[i].spare_ns > judge->rows[judge->most_waiting].spare_ns)
            judge->most_waiting = i;
    }
}

/* The child that has the most of the loss, waiting steps aside, or ST_NONE. */
static uint32_t worst_child(const struct judge *judge, uint32_t parent)
{
    uint32_t worst = ST_NONE;
    for (uint32_t i = parent + 1; i < judge->loop->rows[parent].end; i = judge->loop->rows[i].end)
        if (judge->states[i].role != WAITS &&
            (worst == ST_NONE || judge->rows[i].lost_ns > judge->rows[worst].lost_ns))
            worst = i;
    return worst;
}

/* What is uneven in a step is so in its ancestors too. It is said of the innermost row that has
 * most of it, and of a parent only if that leaves over half of the parent's unsaid. */
static void choose(struct judge *judge)
{
    for (uint32_t i = judge->loop->row_count; i-- > 0;) {
        struct row_state *state = &judge->states[i];
        double lost_ns = judge->rows[i].lost_ns;
        if (state->role == WAITS || state->role == WITHIN_WAIT)
            continue;
        if (judge->rows[i].stands_out && state->said_ns < lost_ns / 2) {
            uint32_t row = i, child;
            while ((child = worst_child(judge, row)) != ST_NONE &&
                   judge->rows[child].lost_ns >= 0.75 * lost_ns)
                row = child;
            judge->states[row].chosen = judge->states[row].role == WORKS;
            state->said_ns = lost_ns;
        }
        if (judge->loop->rows[i].kind == ST_KIND_LOOP)
            state->said_ns = lost_ns;
        if (i)
            judge->states[judge->loop->rows[i].parent].said_ns += state->said_ns;
    }
}

/* The loss that is seen to be real: the ranks wait for it, or their whole work differs by it. Ranks
 * that wait for neighbours in an undeclared step differ too, but only from iteration to iteration.
 */
static double confirmed_ns(const struct judge *judge)
{
    bool knows_waits = judge->most_waiting != ST_NONE || judge->waits_elsewhere;
    return fmax(judge->waiting_ns,
                knows_waits ? judge->rows[0].lost_ns : judge->rows[0].lasting_ns);
}

static bool could_mirror(const struct judge *judge, uint32_t a, uint32_t b)
{
    return judge->states[a].role == WORKS && !st_row_holds(judge->loop, a, b) &&
           !st_row_holds(judge->loop, b, a);
}

/* Waiting mirrors work: the rank that works most waits least, by as much, and the other way round.
 * This is 1 for a perfect mirror, and 1 / (ranks - 1) for two steps that each have a slow rank. */
static double likeness(const struct st_unevenness *a, const struct st_unevenness *b)
{
    if (!(a->lost_ns > 0 && b->lost_ns > 0))
        return 0;
    return fmin(fmin(b->spare_ns / a->lost_ns, a->spare_ns / b->lost_ns), 1);
}

/* The innermost row that is much like the best mirror of this one, or ST_NONE. */
static uint32_t best_mirror(const struct judge *judge, uint32_t index)
{
    uint32_t best = ST_NONE;
    double most = 0;
    for (uint32_t i = 0; i < judge->loop->row_count; i++) {
        if (!could_mirror(judge, i, index))
            continue;
        double like = likeness(&judge->rows[index], &judge->rows[i]);
        if (like > (best != ST_NONE && st_row_holds(judge->loop, best, i) ? 0.75 * most : most))
            best = i;
        most = fmax(most, like);
    }
    return best;
}

/* Whether the time between iterations could mirror the row. */
static bool gaps_could_hold(const struct judge *judge, double lost_ns)
{
    double gap_ns = st_distribution_mean(&judge->loop->pace.period) -
                    st_distribution_mean(&judge->loop->rows[0].figures.call);
    return judge->waiting_ns < lost_ns / 2 &&
           gap_ns * st_compared_iterations(judge->analysis) >= lost_ns / 2 &&
           !judge->waits_elsewhere;
}

static struct st_imbalance_figures figures_of(const struct judge *judge, uint32_t row)
{
    const struct st_unevenness *uneven = &judge->rows[row];
    return (struct st_imbalance_figures){1 + uneven->lost_ns / uneven->mean_ns,
                                         uneven->lost_ns,
                                         uneven->lost_ns / st_compared_ns(judge->loop),
                                         uneven->slowest_rank,
                                         uneven->its_part,
                                         uneven->is_lower_bound};
}

/* The costlier reading is told first. Of two alike, the one whose waiting comes nearer to none. */
static bool comes_first(const struct st_unevenness *a, const struct st_unevenness *b)
{
    if (fabs(a->lost_ns - b->lost_ns) > 0.2 * fmax(a->lost_ns, b->lost_ns))
        return a->lost_ns > b->lost_ns;
    return a->spare_ns * b->mean_ns <= b->spare_ns * a->mean_ns;
}

/* A step that waits for noise scatters as much as the noisy steps do, about a smaller mean. Unlike
 * the work of one slow rank, it is not skewed, or has no step that mirrors it closely. */
static bool waits_for_noise(const struct judge *judge, uint32_t row, double like)
{
    const struct st_unevenness *own = &judge->rows[row];
    double noise_ns = 0;
    for (uint32_t i = 0; i < judge->loop->row_count; i++) {
        if (!could_mirror(judge, i, row))
            continue;
        if (judge->rows[i].stands_out)
            return false;
        if (st_row_holds(judge->loop, judge->loop->rows[i].parent, row))
            noise_ns += judge->rows[i].lost_ns;
    }
    return own->its_part < ST_FIXED_PART && noise_ns >= own->lost_ns / 3 &&
           (own->lost_ns < 1.5 * own->spare_ns || like < 0.75);
}

/* Of those still to be judged; with `beside`, of those that could mirror that row. Or ST_NONE. */
static uint32_t costliest_left(const struct judge *judge, uint32_t beside)
{
    uint32_t next = ST_NONE;
    for (uint32_t i = 0; i < judge->loop->row_count; i++)
        if (judge->states[i].chosen && !judge->states[i].paired &&
            (beside == ST_NONE || could_mirror(judge, i, beside)) &&
            (next == ST_NONE || judge->rows[i].lost_ns > judge->rows[next].lost_ns))
            next = i;
    return next;
}

static void pair(struct judge *judge, struct st_finding *finding, uint32_t mirror)
{
    const struct st_unevenness *own = &judge->rows[finding->row], *other = &judge->rows[mirror];
    judge->states[mirror].paired = judge->states[finding->row].paired = true;
    finding->imbalance.waiting_row = comes_first(own, other) ? mirror : finding->row;
    finding->row = comes_first(own, other) ? finding->row : mirror;
    finding->imbalance.other = figures_of(judge, finding->imbalance.waiting_row);
}

/* An inner loop has findings of its own, which say more. They miss only the ranks' counts of its
 * iterations differing now one way and now another. */
static bool is_left_to_inner_loop(const struct judge *judge, uint32_t row)
{
    const struct st_loop *inner = st_inner_loop(judge->analysis->profile, &judge->loop->rows[row]);
    return judge->loop->rows[row].kind == ST_KIND_LOOP &&
           !(inner && inner->common_iterations && judge->rows[row].its_part < ST_FIXED_PART);
}

/* Where ranks wait only for neighbours, delays that move between them overlap. No more can be saved
 * than the time in which the mean rank does not work. */
static void limit_to_waiting(const struct judge *judge, struct st_imbalance_figures *figures)
{
    double idle_ns = st_compared_ns(judge->loop) - judge->rows[0].mean_ns;
    for (uint32_t i = 0; i < judge->loop->row_count; i++)
        idle_ns += judge->states[i].role == LOOPS_AND_WAITS ? judge->rows[i].mean_ns : 0;
    figures->cost_ns = fmin(figures->cost_ns, fmax(idle_ns, 0));
}

/* One waiting step mirrors all the steps that have a slow rank, each of them only in part. */
static bool shares_mirror(const struct judge *judge, uint32_t row, uint32_t mirror)
{
    const struct st_unevenness *own = &judge->rows[row];
    return own->lost_ns > 1.2 * judge->rows[mirror].lost_ns && own->lost_ns > 2 * own->spare_ns;
}

/* Steps that are uneven through a lost CPU make one finding, with the figures of the whole loop
 * unless waiting in inner loops hides them there. False if that has been said. */
static bool excuse(struct judge *judge, struct st_finding *finding)
{
    const struct st_unevenness *whole = judge->rows, *own = &judge->rows[finding->row];
    finding->imbalance.preempted_part =
        st_lost_cpu_part(judge->analysis, judge->rows, finding->row);
    if (!st_is_excused(judge->analysis, own, finding->imbalance.preempted_part))
        return true;
    if (judge->said_preempted)
        return false;
    bool hides_waiting = false;
    for (uint32_t i = 0; i < judge->loop->row_count; i++)
        hides_waiting |= judge->states[i].role == LOOPS_AND_WAITS;
    if (!hides_waiting && whole->lost_ns >= 0.75 * own->lost_ns) {
        finding->imbalance.figures = figures_of(judge, 0);
    } else {
        finding->imbalance.figures.is_lower_bound = true;
        finding->imbalance.figures.ratio = 1 + own->lost_ns / whole->mean_ns;
    }
    finding->row = 0;
    return judge->said_preempted = finding->imbalance.is_preempted = true;
}

static void judge_row(struct judge *judge, uint32_t row)
{
    struct st_finding finding = {ST_FINDING_RANK_IMBALANCE, row, ST_NONE,
                                 .imbalance = {.waiting_row = ST_NONE}};
    struct st_imbalance *imbalance = &finding.imbalance;
    double lost_ns = judge->rows[row].lost_ns;
    uint32_t mirror = best_mirror(judge, row);
    double like = mirror == ST_NONE ? 0 : likeness(&judge->rows[row], &judge->rows[mirror]);
    bool is_offset = confirmed_ns(judge) < lost_ns / 2;
    bool is_mirrored =
        like > 0.35 && confirmed_ns(judge) < 0.75 * (lost_ns + judge->rows[mirror].lost_ns);
    if (!is_mirrored && (!is_offset || like < 0.15))
        mirror = is_offset ? costliest_left(judge, row) : ST_NONE;
    if ((is_mirrored || is_offset) && waits_for_noise(judge, row, like))
        return;
    if (mirror != ST_NONE) {
        if (judge->states[mirror].paired && !shares_mirror(judge, row, mirror))
            return;
        pair(judge, &finding, mirror);
    } else if (is_left_to_inner_loop(judge, row)) {
        return;
    } else if (!is_offset && !gaps_could_hold(judge, lost_ns)) {
        imbalance->certain = true;
        if (judge->waiting_ns >= lost_ns / 2) {
            imbalance->waiting_row = judge->most_waiting;
            imbalance->waits_in_others =
                judge->rows[judge->most_waiting].spare_ns < 0.75 * judge->waiting_ns;
        }
    }
    imbalance->figures = figures_of(judge, finding.row);
    if (imbalance->certain && !excuse(judge, &finding))
        return;
    if (imbalance->certain && imbalance->waiting_row != ST_NONE)
        limit_to_waiting(judge, &imbalance->figures);
    finding.importance = imbalance->figures.cost_ns / st_compared_ns(judge->loop);
    st_analysis_report(judge->analysis, &finding);
}

void st_find_rank_imbalances(struct st_analysis *analysis)
{
    if (analysis->ranks == 1 || !(st_compared_ns(analysis->loop) > 0))
        return;
    struct judge judge = {analysis,
                          analysis->loop,
                          st_measure_unevenness(analysis),
                          calloc(analysis->loop->row_count, sizeof *judge.states),
                          .most_waiting = ST_NONE,
                          .waits_elsewhere = st_waits_elsewhere(analysis->profile, analysis->loop)};
    if (judge.rows && judge.states) {
        assign_roles(&judge);
        choose(&judge);
        for (uint32_t turn = 0, row;
             turn < MOST_JUDGED && (row = costliest_left(&judge, ST_NONE)) != ST_NONE; turn++) {
            judge.states[row].chosen = false;
            judge_row(&judge, row);
        }
    } else {
        analysis->failed = true;
    }
    free(judge.rows);
    free(judge.states);
}

/* Whether the spike is most of the imbalance, and leaves no more than noise would give. */
static bool accounts_for(const struct st_analysis *analysis, const struct st_finding *slow,
                         const struct st_finding *uneven)
{
    const struct st_loop *loop = analysis->loop;
    const struct st_spike *spike = &slow->spike;
    const struct st_imbalance_figures *figures = &uneven->imbalance.figures;
    if (slow->kind != ST_FINDING_SPIKE || spike->rank != figures->slowest_rank ||
        (uneven->row && (slow->row == ST_NONE || !st_row_holds(loop, uneven->row, slow->row))))
        return false;
    double excess_ns = spike->duration_ns - spike->typical_ns;
    double cost_ns = excess_ns * (1 - (1 + (double)spike->other_ranks) / (double)analysis->ranks);
    double rest_ns = figures->cost_ns - cost_ns;
    return rest_ns < cost_ns && rest_ns < ST_LARGE_IMBALANCE * (st_compared_ns(loop) - excess_ns);
}

void st_drop_imbalances_of_one_spike(struct st_analysis *analysis)
{
    struct st_findings *findings = analysis->findings;
    for (size_t i = findings->count; i-- > 0;) {
        struct st_finding *uneven = &findings->items[i];
        if (uneven->kind != ST_FINDING_RANK_IMBALANCE)
            continue;
        bool is_told = false;
        for (size_t k = 0; k < findings->count; k++)
            is_told |= accounts_for(analysis, &findings->items[k], uneven);
        if (is_told)
            *uneven = findings->items[--findings->count];
    }
}
