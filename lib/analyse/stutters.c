/* Many outliers with one step and one cause to blame, as one finding. */
#include <math.h>
#include <stdlib.h>

#include "analyse/odd_tallies.h"
#include "analyse/sample.h"
#include "analyse/slow_iterations.h"
#include "base/array.h"

/* Fewer are listed one by one. */
enum { MANY = 10 };

/* A member is a spike of its own with this many times the mean excess of the lesser ones. */
static const double far_beyond = 3;

/* The loop's stutters that make one finding. Its sums leave out those members that are spikes. */
struct group {
    struct st_stutter all;
    const struct st_outlier *kept[ST_OUTLIERS]; /* the most excess first */
    size_t kept_count, spike_count;
};

/* A short iteration's cause may go unread, which does not make it another cause than work. */
static enum st_slowdown cause_class(enum st_slowdown cause)
{
    return cause == ST_SLOW_UNKNOWN ? ST_SLOW_WORK : cause;
}

static bool belongs(const struct st_stutter *group, uint32_t row, enum st_slowdown cause)
{
    return cause_class(cause) == cause_class(group->cause) &&
           (st_blames_no_step(cause) || row == group->row);
}

static bool is_member(const struct st_stutter *group, const struct st_outlier *outlier)
{
    const struct st_blame *blame = outlier->blamed_count ? outlier->blamed : NULL;
    return belongs(group, blame ? blame->row : ST_NONE, outlier->cause) &&
           !(blame && blame->is_first_call);
}

const struct st_stutter *st_stutter_behind(const struct st_analysis *analysis,
                                           const struct st_stretch *stretch)
{
    const struct st_outliers *outliers = &analysis->loop->outliers;
    for (const struct st_stutter *stutter = outliers->stutters;
         stutter < outliers->stutters + outliers->stutter_count; stutter++) {
        double span = (double)(stutter->last_iteration - stutter->first_iteration) + 1;
        double count = (double)stutter->count;
        if (count >= MANY && belongs(stutter, stretch->row, stretch->cause) &&
            span * pow(count / span, (double)stretch->count) > 1e-4 &&
            stretch->duration_ns / (double)stretch->count < 2 * stutter->duration_ns / count)
            return stutter;
    }
    return NULL;
}

static void pool(struct st_stutter *into, const struct st_stutter *from)
{
    into->first_iteration = ST_MIN(into->first_iteration, from->first_iteration);
    into->last_iteration = ST_MAX(into->last_iteration, from->last_iteration);
    into->count += from->count;
    into->duration_ns += from->duration_ns;
    into->typical_ns += from->typical_ns;
}

static int by_excess(const void *first, const void *second)
{
    const struct st_outlier *a = *(const struct st_outlier *const *)first;
    const struct st_outlier *b = *(const struct st_outlier *const *)second;
    double more = st_outlier_excess_ns(b) - st_outlier_excess_ns(a);
    return more != 0 ? (more > 0) - (more < 0) : (a > b) - (a < b);
}

/* False unless `chief` is the largest of its group, which lends it its cause and its tallies. */
static bool gather(const struct st_analysis *analysis, const struct st_stutter *chief,
                   struct group *group)
{
    const struct st_outliers *outliers = &analysis->loop->outliers;
    *group = (struct group){.all = *chief};
    for (const struct st_stutter *other = outliers->stutters;
         other < outliers->stutters + outliers->stutter_count; other++) {
        if (other == chief || other->rank != chief->rank ||
            !belongs(chief, other->row, other->cause))
            continue;
        if (other->count > chief->count || (other->count == chief->count && other < chief))
            return false;
        pool(&group->all, other);
    }
    for (const struct st_stretch *stretch = outliers->stretches;
         stretch < outliers->stretches + outliers->stretch_count; stretch++) {
        const struct st_stutter same = st_stretch_as_stutter(stretch);
        if (same.rank == chief->rank && belongs(chief, same.row, same.cause) &&
            st_stutter_behind(analysis, stretch))
            pool(&group->all, &same);
    }
    for (size_t i = 0; i < ST_MIN(outliers->kept_count, ST_OUTLIERS); i++) {
        const struct st_outlier *kept = &outliers->kept[i];
        if (kept->rank == chief->rank && is_member(chief, kept))
            group->kept[group->kept_count++] = kept;
    }
    qsort(group->kept, group->kept_count, sizeof *group->kept, by_excess);
    return true;
}

/* Where many are as slow, none of them is special. */
static void set_spikes_apart(struct group *group)
{
    double floor_ns =
        group->kept_count >= MANY ? 2 * st_outlier_excess_ns(group->kept[MANY - 1]) : 0;
    struct st_stutter rest = group->all;
    for (size_t i = 0; i < ST_MIN(group->kept_count, MANY) && rest.count > 1; i++) {
        const struct st_outlier *member = group->kept[i];
        rest.count--;
        rest.duration_ns -= (double)member->whole.duration_ns;
        rest.typical_ns -= member->typical_ns;
        double mean_ns = (rest.duration_ns - rest.typical_ns) / (double)rest.count;
        if (st_outlier_excess_ns(member) > fmax(far_beyond * mean_ns, floor_ns)) {
            group->all = rest;
            group->spike_count = i + 1;
        }
    }
}

/* A mean can be far off for the sake of one member, so most of those kept must be so too. */
static bool is_odd_in_most(struct st_analysis *analysis, const struct group *group,
                           struct st_odd_tally *mean)
{
    const struct st_stutter *all = &group->all;
    size_t members = ST_MIN(group->kept_count - group->spike_count, MANY), odd = 0;
    if (!members)
        return st_tally_is_odd(
            analysis, all->first_iteration + (all->last_iteration - all->first_iteration) / 2,
            mean);
    double distance = fabs(mean->sum - mean->typical);
    mean->oddness = distance / fabs(mean->typical);
    for (size_t i = 0; i < members && mean->oddness > 0.2; i++) {
        const struct st_outlier *member = group->kept[group->spike_count + i];
        for (uint32_t k = 0; k < member->whole.tally_count; k++) {
            struct st_odd_tally tally = st_outlier_tally(member, k);
            if (tally.index == mean->index && tally.is_quantity == mean->is_quantity)
                odd += st_tally_is_odd(analysis, member->whole.number, &tally);
        }
    }
    return odd > members / 2;
}

static void name_tallies(struct st_analysis *analysis, const struct group *group,
                         struct st_odd_tallies *odd)
{
    for (size_t i = 0; i < group->all.tally_count; i++) {
        struct st_stutter_tally sums = group->all.tallies[i];
        for (size_t k = 0; k < group->spike_count; k++) {
            const struct st_outlier *spike = group->kept[k];
            for (uint32_t at = 0; spike->cause == group->all.cause && at < spike->whole.tally_count;
                 at++) {
                struct st_odd_tally own = st_outlier_tally(spike, at);
                if (own.index != sums.index || own.is_quantity != sums.is_quantity ||
                    isnan(own.typical) || !sums.count)
                    continue;
                sums.count--;
                sums.sum -= own.sum;
                sums.typical_sum -= own.typical;
            }
        }
        struct st_odd_tally mean = {sums.index, sums.is_quantity, sums.sum / (double)sums.count,
                                    sums.typical_sum / (double)sums.count, 0};
        if (sums.count > group->all.count / 4 && is_odd_in_most(analysis, group, &mean))
            st_odd_tallies_add(odd, &mean);
    }
}

static uint64_t interval_of(const struct group *group)
{
    struct st_spacing spacing = {0};
    for (size_t i = group->spike_count; i < group->kept_count; i++)
        st_spacing_add(&spacing, group->kept[i]->whole.number);
    if (spacing.count < MANY || spacing.every < 2)
        return 0;
    double due =
        (double)(group->all.last_iteration - group->all.first_iteration) / (double)spacing.every;
    return fabs((double)group->all.count / (due + 1) - 1) <= 0.1 ? spacing.every : 0;
}

static bool stands_out(const struct st_analysis *analysis, const struct st_stutter *all)
{
    double count = (double)all->count, excess_ns = (all->duration_ns - all->typical_ns) / count;
    if (count < (st_blames_no_step(all->cause) ? 2 : MANY) ||
        st_is_within_phase(analysis, all->first_iteration, all->last_iteration,
                           all->duration_ns / count))
        return false;
    if (st_blames_no_step(all->cause))
        return all->duration_ns - all->typical_ns > ST_WORTH_MENTIONING / 10 * analysis->total_ns ||
               excess_ns > st_group_bar(analysis->spread) * all->typical_ns / count;
    if (all->row != ST_NONE && analysis->rows[all->row].occasion)
        return excess_ns > st_occasional_bar_ns(analysis, all->row);
    /* However noisy the run is, this is too much to pass over. */
    if (excess_ns > 2 * all->typical_ns / count && excess_ns * count > 0.1 * analysis->total_ns)
        return true;
    return excess_ns > st_group_bar(analysis->spread) * all->typical_ns / count;
}

static void report(struct st_analysis *analysis, const struct group *group)
{
    const struct st_stutter *all = &group->all;
    double count = (double)all->count;
    double share = (all->duration_ns - all->typical_ns) / analysis->total_ns;
    struct st_finding finding = {
        .kind = ST_FINDING_STUTTER,
        .row = st_blames_no_step(all->cause) ? ST_NONE : all->row,
        .value = ST_NONE,
        .importance = share,
        .stutter = {all->count, all->first_iteration, all->last_iteration, interval_of(group),
                    analysis->ranks > 1 ? all->rank : -1, all->other_ranks,
                    all->duration_ns / count, all->typical_ns / count, share, .cause = all->cause},
    };
    finding.rival = st_rival_of(analysis, finding.row, all->last_iteration,
                                (all->duration_ns - all->typical_ns) / count);
    for (size_t i = 0; finding.rival && i < analysis->findings->count; i++) {
        const struct st_finding *known = &analysis->findings->items[i];
        if (known->kind == finding.kind && known->row == finding.rival &&
            known->rival == finding.row)
            return;
    }
    if (!st_blames_no_step(all->cause))
        name_tallies(analysis, group, &finding.stutter.odd);
    st_analysis_report(analysis, &finding);
}

/* A merge keeps the largest rank's stutter, which speaks for its like on other ranks too. */
static void claim_members(struct st_analysis *analysis, const struct group *group)
{
    const struct st_outliers *outliers = &analysis->loop->outliers;
    const struct st_stutter *all = &group->all;
    double far_ns = far_beyond * (all->duration_ns - all->typical_ns) / (double)all->count;
    for (size_t i = group->spike_count; i < group->kept_count; i++)
        analysis->grouped[group->kept[i] - outliers->kept] = true;
    for (size_t i = 0; i < ST_MIN(outliers->kept_count, ST_OUTLIERS); i++) {
        const struct st_outlier *kept = &outliers->kept[i];
        analysis->grouped[i] |=
            kept->rank != all->rank && is_member(all, kept) && st_outlier_excess_ns(kept) < far_ns;
    }
}

void st_find_stutters(struct st_analysis *analysis)
{
    const struct st_outliers *outliers = &analysis->loop->outliers;
    for (size_t i = 0; i < outliers->stutter_count; i++) {
        struct group group;
        if (!gather(analysis, &outliers->stutters[i], &group))
            continue;
        set_spikes_apart(&group);
        if (!stands_out(analysis, &group.all))
            continue;
        claim_members(analysis, &group);
        if (!st_stutter_only_waited(analysis, &group.all, group.kept + group.spike_count,
                                    group.kept_count - group.spike_count))
            report(analysis, &group);
    }
}
