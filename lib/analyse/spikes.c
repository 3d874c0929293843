/* The outliers that stand out from the whole run's noise too, and that no other finding covers. */
#include <math.h>

#include "analyse/odd_tallies.h"
#include "analyse/sample.h"
#include "analyse/series.h"
#include "analyse/slow_iterations.h"
#include "analyse/statistics.h"
#include "base/array.h"
#include "profile/work.h"

enum { MAX_LISTED = 20 };

/* A step that ran only once is described as such, unless its iteration took this many times more.
 */
static const double one_off_factor = 20;

/* The row or the outermost one around it that first ran in this iteration. */
static uint32_t newcomer(const struct st_loop *loop, uint32_t row, uint64_t iteration)
{
    for (uint32_t parent; row && (parent = loop->rows[row].parent) != 0; row = parent) {
        const struct st_row *outer = &loop->rows[parent];
        if (outer->figures.iteration.count > 1 &&
            !(outer->history && outer->history->first_iteration == iteration))
            break;
    }
    return row;
}

/* What the row takes when it runs again, if that is much like its first call. Else NaN. */
static double like_later_ns(const struct st_analysis *analysis, const struct st_outlier *outlier,
                            uint32_t row)
{
    const struct st_distribution *times = &analysis->loop->rows[row].figures.iteration;
    const struct st_row_time *first = st_iteration_row(&outlier->whole, row);
    if (!first || st_times_run(&analysis->loop->rows[row]) < 2)
        return NAN;
    double later_ns = st_distribution_percentile(times, 50);
    double bar_ns = st_occasional_bar_ns(analysis, row);
    return first->ns - later_ns > bar_ns ? NAN : later_ns;
}

/* Takes over the blame that holds up. Returns the excess to go by: the rest is the noise of
 * occasional steps, or a first call that proves to be like the later ones. */
static double weigh_blame(const struct st_analysis *analysis, const struct st_outlier *outlier,
                          struct st_spike *spike)
{
    double blamed_ns = 0;
    uint32_t excused[ST_BLAMED] = {0};
    for (size_t i = 0; i < outlier->blamed_count; i++) {
        const struct st_blame *blame = &outlier->blamed[i];
        if (blame->is_first_call) {
            uint32_t row = newcomer(analysis->loop, blame->row, spike->iteration);
            double later_ns = like_later_ns(analysis, outlier, row);
            if (!isnan(later_ns)) {
                spike->typical_ns += row == excused[0] || row == excused[1] ? 0 : later_ns;
                excused[i] = row;
                continue;
            }
        } else if (analysis->rows[blame->row].occasion &&
                   !(blame->excess_ns > st_occasional_bar_ns(analysis, blame->row))) {
            continue;
        }
        spike->steps[spike->step_count++].blame = *blame;
        blamed_ns += blame->excess_ns;
    }
    double excess_ns = spike->duration_ns - spike->typical_ns;
    return spike->step_count < outlier->blamed_count ? fmin(blamed_ns, excess_ns) : excess_ns;
}

static bool is_one_off(const struct st_analysis *analysis, const struct st_blame *blame)
{
    return blame->is_first_call && st_times_run(&analysis->loop->rows[blame->row]) < 2;
}

static bool has_many_like_it(const struct st_outliers *outliers, const struct st_spike *spike,
                             double excess_ns)
{
    size_t count = 0;
    for (const struct st_outlier *other = outliers->kept;
         other < ST_END(outliers->kept, outliers->kept_count); other++)
        count += other->whole.number != spike->iteration && other->cause != ST_SLOW_WAITING &&
                 st_are_alike(st_outlier_excess_ns(other), excess_ns);
    return count >= ST_MANY;
}

/* A checkpoint in the same iteration must not raise the bar for the steps that always run. */
static bool stands_out(const struct st_analysis *analysis, const struct st_outlier *outlier,
                       struct st_spike *spike, double excess_ns)
{
    if (st_is_trifling(analysis, excess_ns))
        return false;
    double yardstick_ns = spike->typical_ns, longest_ns = 0.1 * spike->typical_ns;
    uint32_t occasion = spike->step_count ? analysis->rows[spike->steps->blame.row].occasion : 0;
    for (uint32_t i = 0; i < outlier->whole.row_count; i++) {
        const struct st_row_time *time = &outlier->whole.rows[i];
        const struct st_row *row = &analysis->loop->rows[time->row];
        if (!st_is_left_out_of(analysis, time->row, 0) || st_times_run(row) < 2 ||
            (occasion == time->row && spike->steps->blame.is_first_call))
            continue;
        yardstick_ns -= occasion ? 0 : time->ns;
        if (time->ns > longest_ns) {
            longest_ns = time->ns;
            spike->occasional_row = time->row;
        }
    }
    yardstick_ns = fmax(yardstick_ns, 0.2 * spike->typical_ns);
    if (occasion && !spike->steps->blame.is_first_call)
        return excess_ns > ST_LEAST_EXCESS * yardstick_ns;
    bool is_mild = st_is_mild(yardstick_ns + excess_ns, yardstick_ns);
    bool is_common = has_many_like_it(&analysis->loop->outliers, spike, excess_ns);
    double tries = (double)st_loop_iterations(analysis->loop);
    if (excess_ns > st_spike_bar(analysis->spread, tries) * yardstick_ns)
        return !is_mild || !is_common;
    /* In a long run the sampled iterations lie far apart, and slow swings pass for noise. */
    return !is_mild && !is_common && excess_ns > 30 * outlier->spread_ns;
}

/* Into the one slow iteration of an inner loop, or else to a step's number of calls. */
static void follow(const struct st_analysis *analysis, const struct st_outlier *outlier,
                   struct st_spike_step *step)
{
    const struct st_blame *blame = &step->blame;
    const struct st_row *row = &analysis->loop->rows[blame->row];
    const struct st_loop *inner = blame->calls ? st_inner_loop(analysis->profile, row) : NULL;
    for (size_t i = 0; inner && i < inner->outliers.kept_count; i++) {
        const struct st_outlier *slow = &inner->outliers.kept[i];
        if (slow->rank == outlier->rank && slow->whole.number >= blame->first_inner &&
            slow->whole.number <= blame->last_inner &&
            st_outlier_excess_ns(slow) > blame->excess_ns / 2) {
            step->inner_loop = inner;
            step->inner = slow;
            return;
        }
    }
    const struct st_figures *figures = &row->figures;
    const struct st_row_time *time = st_iteration_row(&outlier->whole, blame->row);
    if (!time || figures->iteration.count < 2 || figures->call.count <= blame->calls ||
        blame->is_first_call)
        return;
    double mean_calls =
        (double)(figures->call.count - blame->calls) / (double)(figures->iteration.count - 1);
    /* The mean is the whole run's, so it must be about what the row's typical time here allows. */
    double typical_calls = (double)blame->calls * (1 - blame->excess_ns / time->self_ns);
    if ((double)blame->calls > 1.5 * mean_calls && typical_calls > mean_calls / 1.5 &&
        typical_calls < 1.5 * mean_calls)
        step->mean_calls = mean_calls;
}

/* Keeps the costliest, and counts the others. */
static void list(struct st_analysis *analysis, const struct st_finding *finding)
{
    struct st_finding *least = NULL;
    size_t listed = 0;
    for (size_t i = 0; i < analysis->findings->count; i++) {
        struct st_finding *known = &analysis->findings->items[i];
        if (known->kind != ST_FINDING_SPIKE)
            continue;
        /* Only different runs have two iterations of one number. */
        if (known->spike.iteration == finding->spike.iteration &&
            (analysis->ranks > 1 || analysis->profile->run.sources == 1))
            return;
        listed++;
        least = !least || known->importance < least->importance ? known : least;
    }
    if (listed < MAX_LISTED) {
        st_analysis_report(analysis, finding);
        return;
    }
    analysis->findings->more_spikes++;
    if (finding->importance > least->importance)
        *least = *finding;
}

/* The part of its excess by which one of the kernel's times rose. NaN if that was not read. */
static double part_of_excess(const struct st_analysis *analysis, const struct st_outlier *outlier,
                             enum st_os_quantity quantity)
{
    uint32_t index = st_profile_find_os_quantity(analysis->profile, quantity);
    for (uint32_t i = 0; i < outlier->whole.tally_count; i++) {
        struct st_odd_tally tally = st_outlier_tally(outlier, i);
        if (tally.is_quantity && tally.index == index)
            return (tally.sum - fmax(tally.typical, 0)) / st_outlier_excess_ns(outlier);
    }
    return NAN;
}

static void examine(struct st_analysis *analysis, const struct st_outlier *outlier,
                    const struct st_trace *trace, bool is_beyond_group)
{
    struct st_finding finding = {.kind = ST_FINDING_SPIKE, .row = ST_NONE, .value = ST_NONE};
    struct st_spike *spike = &finding.spike;
    *spike = (struct st_spike){outlier->whole.number,
                               analysis->ranks > 1 || trace ? outlier->rank : -1,
                               trace,
                               (double)outlier->whole.duration_ns,
                               outlier->typical_ns,
                               ST_NONE,
                               .cause = outlier->cause,
                               .other_ranks = outlier->other_ranks};
    spike->is_partly_work =
        spike->cause == ST_SLOW_WORK && part_of_excess(analysis, outlier, ST_OS_CPU) < 0.85;
    double lost = part_of_excess(analysis, outlier, ST_OS_PREEMPTED);
    if (spike->cause == ST_SLOW_UNKNOWN && lost > 0.5)
        spike->lost_ns = fmin(lost, 1) * st_outlier_excess_ns(outlier);
    double excess_ns = weigh_blame(analysis, outlier, spike);
    if (!(stands_out(analysis, outlier, spike, excess_ns) || is_beyond_group) ||
        st_is_within_phase(analysis, spike->iteration, spike->iteration, spike->duration_ns))
        return;
    if (spike->step_count && !st_blames_no_step(spike->cause)) {
        /* A checkpoint in the same iteration may have kept it from being counted there. */
        if (st_is_within_stutter(analysis, spike->steps->blame.row, spike->cause, excess_ns))
            return;
        finding.row = spike->steps->blame.row;
        finding.rival = st_rival_of(analysis, finding.row, spike->iteration, excess_ns);
    }
    /* Without history, nothing shows whether this rank only waited for another. */
    bool may_have_waited =
        analysis->ranks > 1 && !analysis->points && !analysis->loop->outliers.judged;
    if (finding.rival || may_have_waited || st_blames_no_step(spike->cause))
        spike->step_count = 0;
    for (uint32_t i = 0; !st_blames_no_step(spike->cause) && i < outlier->whole.tally_count; i++) {
        struct st_odd_tally tally = st_outlier_tally(outlier, i);
        if (st_tally_is_odd(analysis, spike->iteration, &tally))
            st_odd_tallies_add(&spike->odd, &tally);
    }
    for (size_t i = 0; !finding.rival && i < outlier->function_count; i++)
        spike->functions.items[spike->functions.count++] = outlier->functions[i];
    size_t one_offs = 0;
    for (size_t i = 0; i < spike->step_count; i++) {
        follow(analysis, outlier, &spike->steps[i]);
        one_offs += is_one_off(analysis, &spike->steps[i].blame);
    }
    if (one_offs && one_offs == spike->step_count && !spike->odd.count &&
        spike->duration_ns < one_off_factor * spike->typical_ns)
        return;
    finding.importance = (spike->duration_ns - spike->typical_ns) / analysis->total_ns;
    list(analysis, &finding);
}

static const struct st_trace *trace_of(const struct st_loop *loop, const struct st_outlier *outlier)
{
    for (const struct st_trace *trace = loop->slowest; trace < loop->slowest + loop->slowest_count;
         trace++)
        if (trace->iteration == outlier->whole.number && trace->rank == outlier->rank &&
            trace->duration_ns == outlier->whole.duration_ns)
            return trace;
    return NULL;
}

static bool is_traced(const struct st_loop *loop, uint64_t iteration)
{
    for (size_t i = 0; i < loop->slowest_count; i++)
        if (loop->slowest[i].iteration == iteration)
            return true;
    return false;
}

static void examine_rebuilt(struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    struct st_outlier outlier;
    for (size_t i = 0; i < loop->slowest_count; i++) {
        const struct st_trace *trace = &loop->slowest[i];
        if (st_rebuild_from_trace(analysis, trace, &outlier) &&
            !st_outlier_only_waited(analysis, &outlier))
            examine(analysis, &outlier, trace, false);
        st_outlier_free(&outlier);
    }
    for (uint32_t i = 0; i < analysis->points; i++) {
        if (st_rebuild_from_point(analysis, i, &outlier) && !is_traced(loop, outlier.whole.number))
            examine(analysis, &outlier, NULL, false);
        st_outlier_free(&outlier);
    }
}

void st_find_spikes(struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    if (loop->implicit)
        return;
    for (size_t i = 0; i < ST_MIN(loop->outliers.kept_count, ST_OUTLIERS); i++)
        if (!analysis->grouped[i] && !st_outlier_only_waited(analysis, &loop->outliers.kept[i]))
            examine(analysis, &loop->outliers.kept[i], trace_of(loop, &loop->outliers.kept[i]),
                    analysis->beyond_group[i]);
    if (!loop->outliers.judged)
        examine_rebuilt(analysis);

    /* Work done every Nth iteration inside a step that always runs looks like spikes. */
    struct st_findings *findings = analysis->findings;
    struct st_spacing spacing = {0};
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].kind == ST_FINDING_SPIKE)
            st_spacing_add(&spacing, findings->items[i].spike.iteration);
    findings->spike_spacing = spacing.count >= 5 && spacing.every >= 5 ? spacing.every : 0;
}
