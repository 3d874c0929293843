/* Matches the runs' rows by path and estimates each change. verdicts.c judges them. */
#include "compare/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "compare/exemptions.h"
#include "compare/machine.h"
#include "compare/noise.h"
#include "compare/paths.h"
#include "compare/verdicts.h"

/* Code placement and a clock's granularity move a call's time by about this much. */
static const double real_clock_floor_ns = 20;

struct matcher {
    struct st_comparison *comparison;
    struct st_compared_run *runs;
    struct st_row_measure *measures; /* of the row at hand, beside the runs */
    size_t run_count;
    bool real_clock;

    /* The loop at hand. */
    const struct st_loop *loop;
    uint8_t *exemptions;
    bool equal_lengths;
};

static bool match(struct st_compared_run *run, const struct st_loop *paths)
{
    free(run->rows);
    free(run->exemptions);
    run->rows = calloc(paths->row_count, sizeof *run->rows);
    run->exemptions = calloc(paths->row_count, sizeof *run->exemptions);
    if (!run->rows || !run->exemptions)
        return false;
    run->loop = st_match_paths(run->profile, paths, run->rows);
    return true;
}

static bool take_measures(struct matcher *matcher, uint32_t row, bool gpu)
{
    for (size_t i = 0; i < matcher->run_count; i++) {
        const struct st_compared_run *run = &matcher->runs[i];
        if (!st_row_measure_take(&matcher->measures[i], run, run->loop ? run->rows[row] : ST_NONE,
                                 gpu))
            return false;
    }
    return true;
}

/* A step that did not run took no time, but an amount that was not measured is unknown. */
static bool counts(const struct st_row_measure *measure)
{
    return measure->run->loop && !isnan(measure->amounts[ST_MEAN]);
}

#define FOR_EACH_MEASURE(measure, matcher)                                    \
    for (const struct st_row_measure *(measure) = (matcher)->measures;        \
         (measure) < (matcher)->measures + (matcher)->run_count; (measure)++) \
        if (counts(measure))

static struct st_ratio estimate_noise(const struct matcher *matcher, enum st_aspect aspect,
                                      const double means[ST_SIDES])
{
    struct st_moments parts[ST_SIDES] = {0};
    const struct st_row_measure *last[ST_SIDES] = {0};
    double least[ST_SIDES] = {0};
    FOR_EACH_MEASURE(measure, matcher)
    {
        enum st_side side = measure->run->side;
        /* Near 1, such a part is as good as its logarithm, and it may be 0. */
        st_moments_add(&parts[side], measure->amounts[aspect] / means[side]);
        last[side] = measure;
        if (measure->row)
            least[side] += st_least_noise(measure, aspect, matcher->equal_lengths);
    }
    double old = (double)parts[ST_OLD].count, new = (double)parts[ST_NEW].count;
    struct st_ratio ratio = {0};
    if (old + new > 2) {
        ratio = st_noise_between(parts);
        /* Repeats do not average out where the runs of a side stop. */
        bool is_shared = !matcher->equal_lengths && aspect != ST_TYPICAL;
        double variance = least[ST_OLD] / (is_shared ? old : old * old) +
                          least[ST_NEW] / (is_shared ? new : new *new);
        ratio.uncertainty.variance = fmax(ratio.uncertainty.variance, variance);
    } else if (last[ST_OLD] && last[ST_NEW]) {
        ratio.uncertainty = st_noise_within(last[ST_OLD], last[ST_NEW], aspect);
    }
    ratio.log = log(means[ST_NEW] / means[ST_OLD]);
    return ratio;
}

/* `calls` are per iteration, in each side's run with most; 0 for a side without the row. */
static void summarise(const struct matcher *matcher, struct st_change *change,
                      double calls[ST_SIDES])
{
    struct st_moments amounts[ST_SIDES][ST_ASPECTS] = {0};
    bool is_lacking[ST_ASPECTS] = {0};
    FOR_EACH_MEASURE(measure, matcher)
    {
        enum st_side side = measure->run->side;
        double runs = (double)matcher->comparison->runs[side];
        for (enum st_aspect aspect = 0; aspect < ST_ASPECTS; aspect++) {
            is_lacking[aspect] |= isnan(measure->amounts[aspect]);
            if (!is_lacking[aspect])
                st_moments_add(&amounts[side][aspect], measure->amounts[aspect]);
        }
        change->lost_ns[side] += measure->lost_ns / runs;
        change->usual_loss[side] += measure->usual_loss / runs;
        change->stutter_ns[side] += measure->stutter_ns / runs;
        change->longest_ns[side] += measure->times ? (double)measure->times->max / runs : 0;
        if (measure->row)
            calls[side] = fmax(calls[side], (double)measure->row->figures.call.count /
                                                (double)st_loop_iterations(measure->run->loop));
    }
    bool is_mark = change->loop->rows[change->row].kind == ST_KIND_MARK;
    for (enum st_aspect aspect = 0; aspect < ST_ASPECTS; aspect++) {
        struct st_estimate *estimate = &change->of[aspect];
        *estimate = (struct st_estimate){{NAN, NAN}, NAN, NAN, NAN, .verdict = ST_VERDICT_SAME};
        for (enum st_side side = ST_OLD; side < ST_SIDES; side++)
            if (calls[side] && !is_mark && !is_lacking[aspect])
                estimate->amount[side] = st_moments_mean(&amounts[side][aspect]);
        double old = estimate->amount[ST_OLD], new = estimate->amount[ST_NEW];
        estimate->change = new == old ? 0 : (new - old) / old;
    }
}

static bool has_run(const struct matcher *matcher, uint32_t row, enum st_side side)
{
    for (const struct st_compared_run *run = matcher->runs;
         run < matcher->runs + matcher->run_count; run++)
        if (run->side == side && run->loop && run->rows[row] != ST_NONE)
            return true;
    return false;
}

/* ST_VERDICT_SAME for a row that is to be judged. */
static enum st_verdict standing_of(const struct matcher *matcher, const struct st_change *change,
                                   const double calls[ST_SIDES])
{
    uint8_t exemptions = matcher->exemptions[change->row];
    if (exemptions & ST_IGNORED)
        return ST_VERDICT_IGNORED;
    if (!calls[ST_OLD] || !calls[ST_NEW]) {
        bool in_old = change->gpu ? calls[ST_OLD] > 0 : has_run(matcher, change->row, ST_OLD);
        bool in_new = change->gpu ? calls[ST_NEW] > 0 : has_run(matcher, change->row, ST_NEW);
        return in_old == in_new ? ST_VERDICT_UNMEASURED
               : in_new         ? ST_VERDICT_ADDED
                                : ST_VERDICT_REMOVED;
    }
    if (exemptions)
        return ST_VERDICT_WAITING;
    const struct st_estimate *total = &change->of[ST_TOTAL];
    double floor_ns = real_clock_floor_ns * fmin(calls[ST_OLD], calls[ST_NEW]);
    bool is_below_clock = matcher->real_clock && matcher->comparison->metric.unit == ST_IN_NS &&
                          fabs(total->change) > matcher->comparison->options.threshold &&
                          fabs(total->amount[ST_NEW] - total->amount[ST_OLD]) < floor_ns;
    return is_below_clock ? ST_VERDICT_TINY : ST_VERDICT_SAME;
}

/* Appends nothing where there is nothing to say. `typical_ns` gets each run's. */
static bool compare_row(struct matcher *matcher, uint32_t row, bool gpu, double *typical_ns)
{
    const struct st_row *rows = matcher->loop->rows;
    struct st_change change = {matcher->loop, row, gpu, .aspect = ST_TOTAL};
    double calls[ST_SIDES] = {0};
    if (!take_measures(matcher, row, gpu))
        return false;
    summarise(matcher, &change, calls);
    if (gpu ? !calls[ST_OLD] && !calls[ST_NEW]
            : rows[row].kind == ST_KIND_MARK && has_run(matcher, row, ST_OLD) &&
                  has_run(matcher, row, ST_NEW))
        return true;

    change.verdict = standing_of(matcher, &change, calls);
    for (enum st_aspect aspect = 0; aspect < ST_ASPECTS; aspect++) {
        struct st_estimate *estimate = &change.of[aspect];
        if (estimate->amount[ST_OLD] > 0 && estimate->amount[ST_NEW] > 0)
            estimate->ratio = estimate_noise(matcher, aspect, estimate->amount);
    }
    for (uint32_t i = row + 1; i < rows[row].end && !gpu && !matcher->exemptions[row]; i++)
        change.left_out |= matcher->exemptions[i] & ST_INNER_LOOP ? 0 : matcher->exemptions[i];
    for (size_t i = 0; i < matcher->run_count; i++)
        typical_ns[i] = matcher->measures[i].amounts[ST_TYPICAL];

    struct st_comparison *comparison = matcher->comparison;
    if (!ST_RESERVE(comparison->changes, comparison->capacity, comparison->count + 1))
        return false;
    comparison->changes[comparison->count++] = change;
    return true;
}

static double larger_amount(const struct st_change *change, enum st_aspect aspect)
{
    return fmax(change->of[aspect].amount[ST_OLD], change->of[aspect].amount[ST_NEW]);
}

static void share_out(struct st_change *changes, size_t count, double min_share)
{
    /* The loop's own row may lack a quantity, such as bytes. */
    double whole = larger_amount(changes, ST_TOTAL);
    bool is_in_root = whole > 0;
    for (size_t i = 1; i < count && !is_in_root; i++)
        whole = fmax(whole, larger_amount(&changes[i], ST_TOTAL));
    for (struct st_change *change = changes; change < changes + count; change++) {
        double amount = larger_amount(change, ST_TOTAL);
        change->share = fmin(amount / whole, 1);
        if (change->verdict == ST_VERDICT_SAME && (!amount || amount < min_share * whole))
            change->verdict = ST_VERDICT_TINY;
    }
}

static bool compare_rows(struct matcher *matcher, uint32_t pacer)
{
    struct st_comparison *comparison = matcher->comparison;
    size_t first = comparison->count, runs = matcher->run_count;
    bool is_wall_time = !comparison->options.quantity;
    double *typical_ns = calloc(2 * matcher->loop->row_count * runs, sizeof *typical_ns);
    bool ok = typical_ns != NULL;
    for (uint32_t row = 0; row < matcher->loop->row_count; row++)
        for (int gpu = 0; ok && gpu <= is_wall_time; gpu++)
            if (!(matcher->exemptions[row] & ST_INNER_LOOP))
                ok =
                    compare_row(matcher, row, gpu, typical_ns + (comparison->count - first) * runs);
    if (ok) {
        struct st_change *changes = comparison->changes + first;
        size_t count = comparison->count - first;
        for (size_t i = 0; i < count; i++)
            changes[i].sets_pace = changes[i].row == pacer && !changes[i].gpu;
        share_out(changes, count, comparison->options.min_share);
        ok = !is_wall_time || st_allow_for_machine(changes, count, matcher->runs, runs, typical_ns);
    }
    free(typical_ns);
    return ok;
}

static bool compare_loop(struct matcher *matcher, struct st_loop *loop)
{
    struct st_compared_run *end = matcher->runs + matcher->run_count;
    bool ok = st_loop_order(loop);
    for (struct st_compared_run *run = matcher->runs; ok && run < end; run++)
        ok = match(run, loop);
    if (!ok)
        return false;
    uint32_t pacer = st_find_pacer(loop, matcher->runs, matcher->run_count,
                                   matcher->comparison->options.threshold);
    matcher->loop = loop;
    matcher->exemptions = st_exemptions_of(matcher->comparison, loop, pacer);
    if (!matcher->exemptions)
        return false;

    uint64_t length = 0;
    matcher->equal_lengths = true;
    for (struct st_compared_run *run = matcher->runs; run < end; run++) {
        if (!run->loop)
            continue;
        matcher->equal_lengths &= !length || length == st_loop_iterations(run->loop);
        length = st_loop_iterations(run->loop);
        for (uint32_t i = 0; i < loop->row_count; i++)
            if (run->rows[i] != ST_NONE)
                run->exemptions[run->rows[i]] = matcher->exemptions[i];
    }
    ok = compare_rows(matcher, pacer);
    free(matcher->exemptions);
    return ok;
}

static bool enrol(struct matcher *matcher, enum st_side side,
                  const struct steptrace_profile *profile)
{
    struct st_comparison *comparison = matcher->comparison;
    const char *metric = comparison->options.quantity;
    uint32_t quantity = metric ? st_profile_find_quantity(profile, metric) : ST_NONE;
    if (quantity != ST_NONE)
        comparison->metric = profile->quantities[quantity];
    matcher->runs[matcher->run_count++] =
        (struct st_compared_run){side, profile, .quantity = quantity};
    matcher->real_clock |= profile->run.clock && !st_run_has_callers_clock(&profile->run);

    uint64_t ranks = st_job_size(&profile->run);
    uint64_t *fewest = &comparison->fewest_ranks[side], *most = &comparison->most_ranks[side];
    *fewest = *fewest ? ST_MIN(*fewest, ranks) : ranks;
    *most = ST_MAX(*most, ranks);
    return st_add_paths(comparison->tree, profile);
}

bool st_compare(const struct st_runs runs[ST_SIDES], const struct st_compare_options *options,
                struct st_comparison *comparison)
{
    *comparison = (struct st_comparison){.options = *options,
                                         .runs = {runs[ST_OLD].count, runs[ST_NEW].count},
                                         .metric = {ST_WALL_METRIC, "Time", ST_IN_NS, false},
                                         .tree = st_profile_new()};
    size_t count = runs[ST_OLD].count + runs[ST_NEW].count;
    struct matcher matcher = {.comparison = comparison,
                              .runs = calloc(count, sizeof *matcher.runs),
                              .measures = calloc(count, sizeof *matcher.measures)};
    bool ok = comparison->tree && matcher.runs && matcher.measures;

    for (enum st_side side = ST_OLD; side < ST_SIDES; side++)
        for (size_t i = 0; ok && i < runs[side].count; i++)
            ok = enrol(&matcher, side, runs[side].items[i]);
    for (size_t i = 0; ok && i < comparison->tree->loop_count; i++)
        ok = compare_loop(&matcher, comparison->tree->loops[i]);
    if (ok)
        comparison->tree->run.unit = runs[ST_NEW].items[0]->run.unit;

    for (size_t i = 0; i < matcher.run_count; i++) {
        free(matcher.runs[i].rows);
        free(matcher.runs[i].exemptions);
        st_row_measure_free(&matcher.measures[i]);
    }
    free(matcher.runs);
    free(matcher.measures);
    return ok && st_give_verdicts(comparison);
}

void st_comparison_free(struct st_comparison *comparison)
{
    st_profile_free(comparison->tree);
    free(comparison->changes);
    *comparison = (struct st_comparison){0};
}
