/* Many outliers with one step and one cause to blame, as one finding. */
#include <math.h>
#include <stdlib.h>

#include "analyse/odd_tallies.h"
#include "analyse/sample.h"
#include "analyse/slow_iterations.h"
#include "analyse/slow_sample.h"
#include "analyse/statistics.h"
#include "base/array.h"

/* A member is a spike of its own with this many times the mean excess of the lesser ones. */
static const double far_beyond = 3;

/* The loop's stutters that make one finding. Its sums leave out those members that are spikes. */
struct group {
    struct st_stutter all;
    const struct st_stutter *parts[ST_MERGED_STUTTERS];
    size_t part_count;
    struct st_slow_sample sample;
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

static double mean_excess_ns(const struct st_stutter *stutter)
{
    return st_stutter_excess_ns(stutter) / (double)stutter->count;
}

/* Whether it is counted in one of the group's parts, or would be on their rank. */
static bool is_member(const struct group *group, const struct st_outlier *outlier)
{
    bool is_mild = st_is_mild((double)outlier->whole.duration_ns, outlier->typical_ns);
    for (size_t i = 0; i < group->part_count; i++) {
        const struct st_stutter *part = group->parts[i];
        if (belongs(part, st_first_blamed(outlier), outlier->cause) &&
            st_is_mild(part->duration_ns, part->typical_ns) == is_mild)
            return !st_blames_first_call(outlier);
    }
    return false;
}

static bool comes_in_bursts(const struct st_outliers *outliers, const struct st_stutter *stutter)
{
    size_t bursts = 0;
    for (size_t i = 0; i < outliers->stretch_count; i++)
        bursts += belongs(stutter, outliers->stretches[i].row, outliers->stretches[i].cause);
    return bursts > ST_STRETCHES / 2;
}

const struct st_stutter *st_stutter_behind(const struct st_analysis *analysis,
                                           const struct st_stretch *stretch)
{
    const struct st_outliers *outliers = &analysis->loop->outliers;
    const struct st_stutter same = st_stretch_as_stutter(stretch);
    /* Where most iterations are slow, the sample has more of them than were counted. */
    double slow_share = 0;
    for (size_t i = 0; i < analysis->sampled; i++)
        slow_share += analysis->slow[i] / (double)analysis->sampled;
    for (const struct st_stutter *stutter = outliers->stutters;
         stutter < ST_END(outliers->stutters, outliers->stutter_count); stutter++) {
        double span = (double)(stutter->last_iteration - stutter->first_iteration) + 1;
        double count = (double)stutter->count;
        if (count < ST_MANY || !belongs(stutter, stretch->row, stretch->cause) ||
            !st_are_alike(mean_excess_ns(&same), mean_excess_ns(stutter)))
            continue;
        if (span * pow(fmax(count / span, slow_share > 0.5 ? slow_share : 0),
                       (double)stretch->count) >
                1e-4 ||
            (stretch->count < ST_LONGEST_STRETCH && comes_in_bursts(outliers, stutter)))
            return stutter;
    }
    return NULL;
}

bool st_is_within_stutter(const struct st_analysis *analysis, uint32_t row, enum st_slowdown cause,
                          double excess_ns)
{
    for (size_t i = 0; i < analysis->findings->count; i++) {
        const struct st_finding *known = &analysis->findings->items[i];
        const struct st_slow_group *stutter = &known->stutter;
        if (known->kind != ST_FINDING_STUTTER ||
            cause_class(stutter->cause) != cause_class(cause) ||
            !st_are_alike(excess_ns, stutter->duration_ns - stutter->typical_ns))
            continue;
        if (known->row == row || (stutter->companion_count && stutter->companions[0] == row))
            return true;
    }
    return false;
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
    return more != 0 ? ST_COMPARE(more, 0) : ST_COMPARE(a, b);
}

/* Where two steps leap together, now one is first to blame and now the other. */
static bool leap_together(struct st_analysis *analysis, const struct group *group,
                          const struct st_stutter *other)
{
    if (!st_slow_sample_rise_ns(analysis, &group->sample, other->row))
        return false;
    struct st_slow_sample sample;
    st_take_slow_sample(analysis, other->row, mean_excess_ns(other), &sample);
    return st_slow_sample_rise_ns(analysis, &sample, group->all.row) > 0;
}

static bool is_part(struct st_analysis *analysis, const struct group *group,
                    const struct st_stutter *other)
{
    const struct st_stutter *chief = group->parts[0];
    if (other->rank != chief->rank || cause_class(other->cause) != cause_class(chief->cause))
        return false;
    if (st_blames_no_step(chief->cause))
        return true;
    bool are_alike = st_are_alike(mean_excess_ns(chief), mean_excess_ns(other));
    if (other->row != chief->row)
        return are_alike && leap_together(analysis, group, other);
    return are_alike || st_is_mild(chief->duration_ns, chief->typical_ns) ==
                            st_is_mild(other->duration_ns, other->typical_ns);
}

/* The largest stutter not yet `taken` lends the group its row, cause and tallies. False if none is
 * left. */
static bool gather(struct st_analysis *analysis, bool *taken, struct group *group)
{
    const struct st_outliers *outliers = &analysis->loop->outliers;
    size_t stutters = ST_MIN(outliers->stutter_count, ST_MERGED_STUTTERS);
    const struct st_stutter *chief = NULL;
    for (size_t i = 0; i < stutters; i++)
        if (!taken[i] && (!chief || outliers->stutters[i].count > chief->count))
            chief = &outliers->stutters[i];
    if (!chief)
        return false;
    taken[chief - outliers->stutters] = true;
    *group = (struct group){*chief, {chief}, .part_count = 1};
    if (!st_blames_no_step(chief->cause))
        st_take_slow_sample(analysis, chief->row, mean_excess_ns(chief), &group->sample);
    for (size_t i = 0; i < stutters; i++) {
        if (taken[i] || !is_part(analysis, group, &outliers->stutters[i]))
            continue;
        taken[i] = true;
        group->parts[group->part_count++] = &outliers->stutters[i];
        pool(&group->all, &outliers->stutters[i]);
    }
    for (size_t i = 0; i < outliers->stretch_count; i++) {
        const struct st_stutter same = st_stretch_as_stutter(&outliers->stretches[i]);
        const struct st_stutter *behind = st_stutter_behind(analysis, &outliers->stretches[i]);
        for (size_t k = 0; behind && k < group->part_count; k++)
            if (behind == group->parts[k] && same.rank == chief->rank)
                pool(&group->all, &same);
    }
    for (size_t i = 0; i < ST_MIN(outliers->kept_count, ST_OUTLIERS); i++) {
        const struct st_outlier *kept = &outliers->kept[i];
        if (kept->rank == chief->rank && is_member(group, kept))
            group->kept[group->kept_count++] = kept;
    }
    qsort(group->kept, group->kept_count, sizeof *group->kept, by_excess);
    return true;
}

/* Where many are as slow, none of them is special. */
static void set_spikes_apart(struct group *group)
{
    double floor_ns =
        group->kept_count >= ST_MANY ? 2 * st_outlier_excess_ns(group->kept[ST_MANY - 1]) : 0;
    struct st_stutter rest = group->all;
    for (size_t i = 0; i < ST_MIN(group->kept_count, ST_MANY) && rest.count > 1; i++) {
        const struct st_outlier *member = group->kept[i];
        rest.count--;
        rest.duration_ns -= (double)member->whole.duration_ns;
        rest.typical_ns -= member->typical_ns;
        if (st_outlier_excess_ns(member) > fmax(far_beyond * mean_excess_ns(&rest), floor_ns)) {
            group->all = rest;
            group->spike_count = i + 1;
        }
    }
}

/* However widely a value scatters, it is the reason if the row's cost in it gives most of the
 * excess. */
static bool accounts_for_excess(const struct st_analysis *analysis, const struct st_stutter *all,
                                const struct st_odd_tally *mean)
{
    if (all->row == ST_NONE || mean->is_quantity ||
        analysis->rows[all->row].cost.value != mean->index)
        return false;
    double ns = analysis->rows[all->row].cost.cost.ns_per_unit * (mean->sum - mean->typical);
    return fabs(ns / mean_excess_ns(all) - 1) < 0.5;
}

/* A mean can be far off for the sake of one member, so most of those kept must be so too. */
static bool is_odd_in_most(struct st_analysis *analysis, const struct group *group,
                           struct st_odd_tally *mean)
{
    const struct st_stutter *all = &group->all;
    size_t members = ST_MIN(group->kept_count - group->spike_count, ST_MANY), odd = 0;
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
                         struct st_slow_group *stutter)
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
        /* Iterations in a row are counted without their tallies. */
        if (sums.count <= stutter->count / 4 &&
            !st_slow_sample_tally(analysis, &group->sample, &mean))
            continue;
        if (is_odd_in_most(analysis, group, &mean) ||
            accounts_for_excess(analysis, &group->all, &mean))
            st_odd_tallies_add(&stutter->odd, &mean);
    }
}

/* Of the rows that the kept members blame, those that rose in most of the sampled ones too. */
static void name_companions(struct st_analysis *analysis, const struct group *group,
                            struct st_slow_group *stutter)
{
    for (; stutter->companion_count < ST_COUNT(stutter->companions); stutter->companion_count++) {
        double most_ns = 0;
        for (size_t i = 0; i < ST_MIN(group->kept_count, ST_MANY); i++) {
            for (size_t k = 0; k < group->kept[i]->blamed_count; k++) {
                uint32_t row = group->kept[i]->blamed[k].row;
                if (row == group->all.row ||
                    (row && st_row_holds(analysis->loop, row, group->all.row)) ||
                    (stutter->companion_count && row == stutter->companions[0]) ||
                    st_row_waits(analysis->loop, row))
                    continue;
                double ns = st_slow_sample_rise_ns(analysis, &group->sample, row);
                if (ns > most_ns)
                    stutter->companions[stutter->companion_count] = row;
                most_ns = fmax(most_ns, ns);
            }
        }
        if (!most_ns)
            return;
    }
}

static const char *object_to_blame(const struct group *group)
{
    const struct st_outlier *const *members = group->kept + group->spike_count;
    size_t count = group->kept_count - group->spike_count;
    for (size_t i = 0; i < count; i++) {
        const char *object = members[i]->blamed_count ? members[i]->blamed->object : NULL;
        size_t same = 0;
        for (size_t k = 0; object && k < count; k++)
            same += members[k]->blamed_count && members[k]->blamed->object == object;
        if (same >= ST_MANY / 2 && same >= count - count / 4)
            return object;
    }
    return NULL;
}

/* Where most iterations are slow for a time, they pass for the typical ones and go uncounted. */
static void estimate(const struct group *group, double total_ns, struct st_slow_group *stutter)
{
    const struct st_slow_sample *sample = &group->sample;
    if (fmin(sample->fewest, sample->in_run / 1.1) <= (double)stutter->count ||
        st_is_mild(sample->duration_ns, sample->typical_ns))
        return;
    stutter->is_estimate = true;
    stutter->count = (uint64_t)sample->in_run;
    stutter->first_iteration = ST_MIN(stutter->first_iteration, sample->first_iteration);
    stutter->last_iteration = ST_MAX(stutter->last_iteration, sample->last_iteration);
    stutter->duration_ns = sample->duration_ns;
    stutter->typical_ns = sample->typical_ns;
    stutter->share = sample->in_run * (sample->duration_ns - sample->typical_ns) / total_ns;
}

/* The members that were kept stand for all, by their part of the excess. */
static void name_functions(const struct group *group, struct st_slow_group *stutter)
{
    struct st_functions all = {0};
    double excess_ns = 0;
    for (size_t i = group->spike_count; i < group->kept_count; i++) {
        excess_ns += st_outlier_excess_ns(group->kept[i]);
        for (size_t k = 0; k < group->kept[i]->function_count; k++)
            st_functions_add(&all, group->kept[i]->functions[k]);
    }
    for (size_t i = 0; i < ST_MIN(all.count, ST_BLAMED); i++) {
        double part = fmin((double)all.items[i].ns / excess_ns, 1);
        if (part >= 0.15)
            stutter->functions.items[stutter->functions.count++] = (struct st_function){
                all.items[i].name, (uint64_t)(part * (stutter->duration_ns - stutter->typical_ns))};
    }
}

static uint64_t interval_of(const struct group *group)
{
    struct st_spacing spacing = {0};
    for (size_t i = group->spike_count; i < group->kept_count; i++)
        st_spacing_add(&spacing, group->kept[i]->whole.number);
    if (spacing.count < ST_MANY || spacing.every < 2)
        return 0;
    double due =
        (double)(group->all.last_iteration - group->all.first_iteration) / (double)spacing.every;
    return fabs((double)group->all.count / (due + 1) - 1) <= 0.1 ? spacing.every : 0;
}

static bool stands_out(const struct st_analysis *analysis, const struct st_stutter *all)
{
    double count = (double)all->count, excess_ns = mean_excess_ns(all);
    if (count < (st_blames_no_step(all->cause) ? 2 : ST_MANY) ||
        st_is_within_phase(analysis, all->first_iteration, all->last_iteration,
                           all->duration_ns / count))
        return false;
    if (st_blames_no_step(all->cause))
        return st_stutter_excess_ns(all) > ST_WORTH_MENTIONING / 10 * analysis->total_ns ||
               excess_ns > st_group_bar(analysis->spread) * all->typical_ns / count;
    if (all->row != ST_NONE && analysis->rows[all->row].occasion)
        return excess_ns > st_occasional_bar_ns(analysis, all->row);
    if (st_is_mild(all->duration_ns, all->typical_ns) &&
        excess_ns * count < ST_WORTH_MENTIONING / 2 * analysis->total_ns)
        return false;
    /* However noisy the run is, this is too much to pass over. */
    if (excess_ns > 2 * all->typical_ns / count && excess_ns * count > 0.1 * analysis->total_ns)
        return true;
    return excess_ns > st_group_bar(analysis->spread) * all->typical_ns / count;
}

static bool is_partial(struct st_analysis *analysis, const struct st_slow_group *stutter)
{
    size_t count = 0;
    for (size_t i = 0; i < analysis->sampled; i++) {
        const struct st_iteration *iteration = &analysis->loop->sampled[i];
        if (iteration->number >= stutter->first_iteration &&
            iteration->number <= stutter->last_iteration)
            analysis->work[count++] = (double)iteration->duration_ns;
    }
    return count >= ST_FEW_SAMPLES &&
           st_quantile(analysis->work, count, 0.5) > 1.5 * stutter->typical_ns;
}

static void report(struct st_analysis *analysis, const struct group *group)
{
    const struct st_stutter *all = &group->all;
    double count = (double)all->count;
    double share = st_stutter_excess_ns(all) / analysis->total_ns;
    struct st_finding finding = {
        .kind = ST_FINDING_STUTTER,
        .row = st_blames_no_step(all->cause) ? ST_NONE : all->row,
        .value = ST_NONE,
        .stutter = {all->count, all->first_iteration, all->last_iteration, interval_of(group),
                    analysis->ranks > 1 ? all->rank : -1, all->other_ranks,
                    all->duration_ns / count, all->typical_ns / count, share, .cause = all->cause},
    };
    finding.rival = st_rival_of(analysis, finding.row, all->last_iteration, mean_excess_ns(all));
    for (size_t i = 0; finding.rival && i < analysis->findings->count; i++) {
        const struct st_finding *known = &analysis->findings->items[i];
        if (known->kind == finding.kind && known->row == finding.rival &&
            known->rival == finding.row)
            return;
    }
    if (!st_blames_no_step(all->cause)) {
        estimate(group, analysis->total_ns, &finding.stutter);
        finding.stutter.is_partial = is_partial(analysis, &finding.stutter);
        name_tallies(analysis, group, &finding.stutter);
        name_companions(analysis, group, &finding.stutter);
        finding.stutter.object = finding.rival ? NULL : object_to_blame(group);
    }
    finding.importance = finding.stutter.share;
    if (!finding.rival)
        name_functions(group, &finding.stutter);
    st_analysis_report(analysis, &finding);
}

/* A merge keeps the largest rank's stutter, which speaks for its like on other ranks too. */
static void claim_members(struct st_analysis *analysis, const struct group *group)
{
    const struct st_outliers *outliers = &analysis->loop->outliers;
    const struct st_stutter *all = &group->all;
    double far_ns = far_beyond * mean_excess_ns(all);
    for (size_t i = 0; i < group->kept_count; i++) {
        bool *marks = i < group->spike_count ? analysis->beyond_group : analysis->grouped;
        marks[group->kept[i] - outliers->kept] = true;
    }
    for (size_t i = 0; i < ST_MIN(outliers->kept_count, ST_OUTLIERS); i++) {
        const struct st_outlier *kept = &outliers->kept[i];
        analysis->grouped[i] |= kept->rank != all->rank && is_member(group, kept) &&
                                st_outlier_excess_ns(kept) < far_ns;
    }
}

void st_find_stutters(struct st_analysis *analysis)
{
    bool taken[ST_MERGED_STUTTERS] = {0};
    for (struct group group; gather(analysis, taken, &group);) {
        if (group.all.cause != ST_SLOW_PREEMPTED)
            set_spikes_apart(&group);
        if (!stands_out(analysis, &group.all))
            continue;
        claim_members(analysis, &group);
        if (!st_stutter_only_waited(analysis, &group.all, group.kept + group.spike_count,
                                    group.kept_count - group.spike_count))
            report(analysis, &group);
    }
}
