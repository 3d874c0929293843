/* Long iterations may all lose the CPU, so that none stands out and the loop only looks slower. The
 * sampled ones then tell which findings are the machine's doing. They become one. */
#include <math.h>

#include "analyse/analysis.h"
#include "analyse/slow_iterations.h"
#include "base/array.h"
#include "profile/work.h"
#include "view/machine_view.h"

/* Of the loop's time, and of an iteration's. */
static const double least_share = 0.05;

struct loss {
    double read, hit;            /* numbers of sampled iterations */
    double duration_ns, lost_ns; /* over those that were read */
    double hit_duration_ns, hit_lost_ns;
    uint64_t first_hit, last_hit;
};

/* Over the sampled iterations with numbers in that range. */
static struct loss loss_within(const struct st_analysis *analysis, uint64_t first, uint64_t last)
{
    const struct st_loop *loop = analysis->loop;
    struct loss loss = {0};
    for (size_t i = 0; i < loop->sampled_count; i++) {
        const struct st_iteration *iteration = &loop->sampled[i];
        double share = st_preempted_share(analysis->profile, iteration);
        if (isnan(share) || iteration->number < first || iteration->number > last)
            continue;
        loss.read++;
        loss.duration_ns += (double)iteration->duration_ns;
        loss.lost_ns += share * (double)iteration->duration_ns;
        if (share < least_share)
            continue;
        loss.first_hit = loss.hit++ ? loss.first_hit : iteration->number;
        loss.last_hit = iteration->number;
        loss.hit_duration_ns += (double)iteration->duration_ns;
        loss.hit_lost_ns += share * (double)iteration->duration_ns;
    }
    return loss;
}

/* The logarithm of how much longer the loss made them. Only if most were hit does it move medians.
 */
static double stretch_of(struct loss loss)
{
    return 3 * loss.hit > loss.read ? -log1p(-loss.lost_ns / loss.duration_ns) : 0;
}

static bool is_the_machine(const struct st_analysis *analysis, const struct st_finding *finding)
{
    const struct st_loop *loop = analysis->loop;
    if (finding->kind == ST_FINDING_DRIFT) {
        size_t last = loop->sampled_count - 1, part = last / 8;
        double stretch =
            stretch_of(loss_within(analysis, loop->sampled[last - part].number, UINT64_MAX)) -
            stretch_of(loss_within(analysis, 0, loop->sampled[part].number));
        return stretch / log1p(finding->drift.change) > 0.5;
    }
    if (finding->kind != ST_FINDING_PHASE || analysis->ranks > 1)
        return false;
    const struct st_phase *phase = &finding->phase;
    return phase->cause == ST_SLOW_PREEMPTED ||
           (phase->cause == ST_SLOW_UNKNOWN &&
            stretch_of(loss_within(analysis, phase->first_iteration, phase->last_iteration)) >
                log(phase->duration_ns / phase->typical_ns) / 2);
}

static bool is_about_lost_cpu(const struct st_finding *finding)
{
    return (finding->kind == ST_FINDING_STUTTER && finding->stutter.cause == ST_SLOW_PREEMPTED) ||
           (finding->kind == ST_FINDING_RANK_IMBALANCE && finding->imbalance.is_preempted) ||
           (finding->kind == ST_FINDING_SPIKE && finding->spike.cause == ST_SLOW_PREEMPTED);
}

/* Nothing but its step is known of it. */
static bool is_unexplained(const struct st_finding *finding)
{
    const struct st_slow_group *stutter = &finding->stutter;
    if (finding->kind == ST_FINDING_SPIKE)
        return finding->spike.cause == ST_SLOW_UNKNOWN;
    return finding->kind == ST_FINDING_STUTTER && stutter->cause == ST_SLOW_UNKNOWN &&
           !stutter->every && !stutter->object && !stutter->functions.count && !stutter->odd.count;
}

static void pool(struct st_slow_group *into, const struct st_finding *finding)
{
    const struct st_spike *spike = &finding->spike;
    struct st_slow_group part = finding->kind == ST_FINDING_STUTTER
                                    ? finding->stutter
                                    : (struct st_slow_group){1, spike->iteration, spike->iteration,
                                                             .duration_ns = spike->duration_ns};
    into->first_iteration = ST_MIN(into->first_iteration, part.first_iteration);
    into->last_iteration = ST_MAX(into->last_iteration, part.last_iteration);
    into->count += part.count;
    into->duration_ns +=
        (part.duration_ns - into->duration_ns) * (double)part.count / (double)into->count;
}

/* Short iterations go unread, but the loop's whole loss is known. A stutter is part of it if the
 * loss and the findings that it could explain agree, to within half of that stutter. */
static bool take_unread_stutters(struct st_findings *findings, double share,
                                 struct st_slow_group *all)
{
    double balance = share;
    uint64_t shown = 0;
    for (const struct st_finding *finding = findings->items;
         finding < ST_END(findings->items, findings->count); finding++) {
        balance -= is_about_lost_cpu(finding) || is_unexplained(finding) ? finding->importance : 0;
        if (finding->kind == ST_FINDING_STUTTER && is_about_lost_cpu(finding))
            shown += finding->stutter.count;
    }
    /* A small loss could agree by chance, unless many iterations that were read show it. */
    if (share < least_share && shown < ST_MANY)
        return false;
    *all = (struct st_slow_group){.first_iteration = UINT64_MAX, .is_estimate = true};
    size_t kept = 0, count = findings->count;
    for (size_t i = 0; i < count; i++) {
        const struct st_finding *finding = &findings->items[i];
        bool is_taken = finding->kind == ST_FINDING_STUTTER && is_unexplained(finding) &&
                        fabs(balance) < finding->importance / 2;
        if (is_taken || is_about_lost_cpu(finding))
            pool(all, finding);
        if (!is_taken)
            findings->items[kept++] = *finding;
    }
    findings->count = kept;
    return kept < count;
}

/* The share of the loop's time that the findings so far lay on the machine. */
static double said_share(const struct st_findings *findings)
{
    double said = 0;
    for (size_t i = 0; i < findings->count; i++)
        said += is_about_lost_cpu(&findings->items[i]) ? findings->items[i].importance : 0;
    return said;
}

/* The loss that no iteration showed may lie in a stutter whose iterations went unread. */
static void note_unseen_loss(struct st_analysis *analysis, double share)
{
    struct st_findings *findings = analysis->findings;
    double unseen = share - said_share(findings);
    for (size_t i = 0; i < findings->count; i++) {
        struct st_finding *finding = &findings->items[i];
        if (finding->kind == ST_FINDING_STUTTER && is_unexplained(finding) &&
            unseen > finding->importance / 4)
            finding->stutter.lost_ns = fmin(unseen, finding->importance) * analysis->total_ns;
    }
}

/* False if the findings already say enough of the loss. */
static bool take_by_sample(struct st_analysis *analysis, double share, struct st_slow_group *group)
{
    struct st_findings *findings = analysis->findings;
    struct loss all = loss_within(analysis, 0, UINT64_MAX);
    double said = said_share(findings);
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (all.hit < 2 || !is_the_machine(analysis, &findings->items[i]))
            findings->items[kept++] = findings->items[i];
    bool says_more = kept < findings->count || (share >= least_share && said < share / 2);
    findings->count = kept;
    double iterations = (double)st_loop_iterations(analysis->loop) / (double)analysis->ranks;
    if (all.hit < 2) {
        /* The loss is known, but not which iterations bore it. */
        *group = (struct st_slow_group){.duration_ns = analysis->total_ns / iterations,
                                        .is_estimate = true};
        return says_more && !said && all.read < (double)analysis->loop->sampled_count;
    }
    double count = iterations * all.hit / all.read;
    /* Slow iterations are the likeliest to be read, so no more are counted than the loss allows. */
    if (all.read < (double)analysis->loop->sampled_count)
        count = fmin(count, share * analysis->total_ns * all.hit / all.hit_lost_ns);
    *group = (struct st_slow_group){(uint64_t)fmax(round(count), 1), all.first_hit, all.last_hit,
                                    .duration_ns = all.hit_duration_ns / all.hit,
                                    .is_estimate = all.read < iterations};
    return says_more && share > 0 && !(analysis->ranks > 1 && said > 0);
}

static double waiting_share(const struct st_loop *loop)
{
    double ns = (double)loop->rows->figures.call.sum;
    return ns > 0 ? 1 - (double)loop->rows->work.total_ns / ns : 0;
}

/* A rank that yields while it waits for the others counts as preempted, but was not held up. */
static bool could_be_waiting(const struct st_analysis *analysis, double share)
{
    const struct st_loop *loop = analysis->loop;
    double waiting = waiting_share(loop);
    for (uint32_t i = 1; i < loop->row_count; i++) {
        const struct st_loop *inner = st_inner_loop(analysis->profile, &loop->rows[i]);
        waiting += inner ? st_analysis_share(analysis, i) * waiting_share(inner) : 0;
    }
    return analysis->ranks > 1 && waiting >= least_share && share - waiting < least_share;
}

void st_find_lost_cpu(struct st_analysis *analysis)
{
    struct st_findings *findings = analysis->findings;
    double share = st_os_share(analysis->profile, analysis->loop, ST_OS_PREEMPTED);
    if (could_be_waiting(analysis, share))
        return;
    if (analysis->ranks == 1)
        note_unseen_loss(analysis, share);
    struct st_finding finding = {
        .kind = ST_FINDING_STUTTER, .row = ST_NONE, .value = ST_NONE, .importance = share};
    struct st_slow_group *all = &finding.stutter, unread;
    bool says_more = take_by_sample(analysis, share, all);
    if (analysis->ranks <= 1 && take_unread_stutters(findings, share, &unread))
        *all = unread;
    else if (!says_more)
        return;

    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (!is_about_lost_cpu(&findings->items[i]))
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
    all->rank = -1;
    double each_ns =
        all->count ? share * analysis->total_ns / (double)all->count : share * all->duration_ns;
    all->typical_ns = fmax(all->duration_ns - each_ns, 0);
    all->share = share;
    all->cause = ST_SLOW_PREEMPTED;
    st_analysis_report(analysis, &finding);
}
