/* Cuts a row's history into blocks, and asks whether their medians keep going one way. That finds
 * ramps, curves and lasting jumps alike, and no spike moves a median. */
#include <math.h>
#include <string.h>

#include "analyse/sample.h"
#include "analyse/series.h"
#include "analyse/statistics.h"

static const double least_change = 0.08;
static const double standard_errors = 5;
/* The medians may turn back by this share of the whole change. */
static const double most_retreat = 1.0 / 3;

enum { BLOCKS = 10, MIN_POINTS = 20 };

struct course {
    double medians[BLOCKS];
    double first, last;
};

/* Into analysis->y, for the points where `also` occurred too. Returns how many. */
static size_t gather(struct st_analysis *analysis, const struct st_series *series,
                     const struct st_series *also)
{
    size_t count = 0;
    for (uint32_t i = 0; i < analysis->points; i++)
        if (series->points[i].count && also->points[i].count)
            analysis->y[count++] = st_point_mean(&series->points[i]);
    return count;
}

/* The outer medians lie half a block inside the run. Going on from one must neither approach zero
 * nor leave the range of the `count` points in `y`. */
static double extend(double median, double step, const double *y, size_t count)
{
    double least = median, most = median;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, y[i]);
        most = fmax(most, y[i]);
    }
    double end = fmin(fmax(median + step / 2, least), most);
    return end / median > 0.6 ? end : median;
}

static struct course course_of(struct st_analysis *analysis, size_t count)
{
    struct course course;
    double steps[BLOCKS];
    memcpy(analysis->work, analysis->y, count * sizeof *analysis->y);
    for (size_t i = 0; i < BLOCKS; i++) {
        size_t first = i * count / BLOCKS, end = (i + 1) * count / BLOCKS;
        course.medians[i] = st_quantile(analysis->work + first, end - first, 0.5);
        steps[i] = i ? course.medians[i] - course.medians[i - 1] : 0;
    }
    double step = st_quantile(steps + 1, BLOCKS - 1, 0.5);
    course.first = extend(course.medians[0], -step, analysis->y, count);
    course.last = extend(course.medians[BLOCKS - 1], step, analysis->y, count);
    return course;
}

/* The largest move of the times' logarithm against its overall direction. */
static double retreat_of(const struct course *course)
{
    double sign = course->last >= course->first ? 1 : -1, furthest = -INFINITY, retreat = 0;
    for (size_t i = 0; i < BLOCKS; i++) {
        double level = sign * log1p(course->medians[i]);
        furthest = fmax(furthest, level);
        retreat = fmax(retreat, furthest - level);
    }
    return retreat;
}

/* The variance of one block's level, from the scatter of `count` points around their own line. */
static double block_variance(struct st_analysis *analysis, double *y, size_t count, size_t all)
{
    struct st_fences fences = st_fences_of(y, count, analysis->work);
    for (size_t i = 0; i < count; i++) {
        analysis->x[i] = (double)i;
        y[i] = fmin(fmax(y[i], fences.low), fences.high);
    }
    struct st_line line = st_fit_line(analysis->x, y, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        y[i] -= line.base + line.slope * (double)i;
        squares += y[i] * y[i];
    }
    /* Where few points are independent, the line has taken much of the noise with it. */
    double variance = st_uncertainty_of_mean(y, count).variance;
    double independent = variance > 0 ? fmax(squares / (double)count / variance, 1) : INFINITY;
    return variance * (1 + 8 / independent) * (double)(count * BLOCKS) / (double)all;
}

/* Of the logarithm of two blocks' ratio. A jump spoils one third of the run, so the middling third
 * counts. Overwrites analysis->y. */
static double standard_error(struct st_analysis *analysis, size_t count)
{
    double variances[3];
    for (size_t i = 0; i < count; i++)
        analysis->y[i] = log1p(analysis->y[i]);
    for (size_t i = 0; i < 3; i++)
        variances[i] = block_variance(analysis, analysis->y + i * (count / 3), count / 3, count);
    return sqrt(2 * st_quantile(variances, 3, 0.5));
}

/* Names the value that the row's cost follows, if its own change accounts for the drift. */
static void attribute(struct st_analysis *analysis, struct st_finding *finding)
{
    const struct st_row_notes *notes = &analysis->rows[finding->row];
    if (notes->cost.value == ST_NONE)
        return;
    size_t count =
        gather(analysis, analysis->loop->values[notes->cost.value].history, notes->steady);
    if (count < MIN_POINTS)
        return;
    struct course value = course_of(analysis, count);
    struct st_drift *drift = &finding->drift;
    double accounted = notes->cost.cost.ns_per_unit * (value.last - value.first) /
                       (drift->last_ns - drift->first_ns);
    if (fabs(accounted - 1) < 0.3) {
        finding->value = notes->cost.value;
        drift->first_value = value.first;
        drift->last_value = value.last;
    }
}

static uint32_t newcomer_in(const struct st_analysis *analysis, uint32_t parent, double change_ns)
{
    const struct st_loop *loop = analysis->loop;
    for (uint32_t i = parent + 1; i < loop->rows[parent].end; i = loop->rows[i].end) {
        const struct st_series *own = loop->rows[i].history;
        if (own && !analysis->rows[i].occasion && own->points[analysis->points - 1].count &&
            st_point_of(loop, own->first_iteration) > analysis->points / BLOCKS &&
            fabs(st_distribution_mean(&loop->rows[i].figures.iteration) / change_ns - 1) < 0.3)
            return i;
    }
    return 0;
}

/* Of the row's times in the sampled iterations from `first` on, a block of them. */
static double sampled_median(struct st_analysis *analysis, uint32_t row, size_t first)
{
    size_t count = 0;
    for (size_t i = first; i < first + analysis->sampled / BLOCKS; i++) {
        analysis->work[count] = st_steady_ns(analysis, &analysis->loop->sampled[i], row);
        count += isfinite(analysis->work[count]);
    }
    return st_quantile(analysis->work, count, 0.5);
}

/* A wide point's mean also moves when a stutter sets in or stops, and the usual iteration does not.
 */
static bool is_only_stutter(struct st_analysis *analysis, uint32_t row, double change_ns)
{
    const struct st_loop *loop = analysis->loop;
    double stutter_ns = 0;
    for (size_t i = 0; i < loop->outliers.stutter_count; i++) {
        const struct st_stutter *stutter = &loop->outliers.stutters[i];
        if (st_row_holds(loop, row, stutter->row))
            stutter_ns += st_stutter_excess_ns(stutter);
    }
    if (stutter_ns < fabs(change_ns) * st_times_run(&loop->rows[row]) / (2 * BLOCKS))
        return false;
    double last_ns = sampled_median(analysis, row, analysis->sampled - analysis->sampled / BLOCKS);
    return (last_ns - sampled_median(analysis, row, 0)) / change_ns < 0.2;
}

static double examine(struct st_analysis *analysis, uint32_t row, struct st_finding *finding)
{
    const struct st_series *series = analysis->rows[row].steady;
    size_t count = series ? gather(analysis, series, series) : 0;
    if (count < MIN_POINTS)
        return 0;
    struct course course = course_of(analysis, count);
    double change_ns = course.last - course.first;
    /* The whole run at its last pace, less the whole run at its first. */
    const struct st_row *rows = analysis->loop->rows;
    double share =
        change_ns * (double)rows[row].figures.iteration.count / (double)rows[0].figures.call.sum;

    if (!(course.first > 0) || fabs(change_ns) < least_change * course.first ||
        fabs(share) < ST_WORTH_MENTIONING / 2)
        return 0;
    /* Noise grows with the time itself, so the tests go by logarithms. */
    double growth = fabs(log1p(course.last) - log1p(course.first));
    if (retreat_of(&course) > most_retreat * growth ||
        !(growth >= standard_errors * standard_error(analysis, count)) ||
        is_only_stutter(analysis, row, change_ns))
        return 0;
    finding->kind = ST_FINDING_DRIFT;
    finding->importance = fabs(share) / 2;
    finding->drift = (struct st_drift){.first_ns = course.first,
                                       .last_ns = course.last,
                                       .change = change_ns / course.first,
                                       .newcomer = newcomer_in(analysis, row, change_ns)};
    attribute(analysis, finding);
    return share;
}

/* Waiting makes up for a change in the work, and lost time on the CPU is the machine's doing. */
static void excuse(struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    double work = 0, preempted_ns = 0;
    for (uint32_t i = 1; i < loop->row_count; i++)
        work += st_row_waits(loop, i) ? 0 : fabs(analysis->rows[i].amount);
    for (size_t i = 0; i < loop->outliers.stutter_count; i++) {
        const struct st_stutter *stutter = &loop->outliers.stutters[i];
        if (st_blames_no_step(stutter->cause))
            preempted_ns += st_stutter_excess_ns(stutter);
    }
    for (uint32_t i = 0; i < loop->row_count; i++) {
        struct st_row_notes *notes = &analysis->rows[i];
        double share = fabs(notes->amount);
        /* The machine takes its time from each step in proportion. */
        double machine = preempted_ns / analysis->total_ns * st_analysis_share(analysis, i);
        if (share < 4 * machine ||
            (st_row_waits(loop, i) && share < 2 * work * (double)analysis->ranks))
            notes->amount = 0;
    }
}

/* Where all the steps in a row changed alike, as when a CPU slows down, the row says it once. */
static void sum_up(struct st_analysis *analysis, uint32_t row)
{
    struct st_row_notes *rows = analysis->rows;
    if (rows[row].candidate.kind != ST_FINDING_DRIFT)
        return;
    double amount = 0, growth = log1p(rows[row].candidate.drift.change);
    uint32_t end = analysis->loop->rows[row].end, alike = 0;
    for (uint32_t i = row + 1; i < end; i++) {
        if (!rows[i].amount)
            continue;
        if (fabs(log1p(rows[i].candidate.drift.change) / growth - 1) > 0.25)
            return;
        amount += rows[i].amount;
        alike++;
    }
    if (alike < 2)
        return;
    rows[row].amount = amount;
    for (uint32_t i = row + 1; i < end; i++)
        rows[i].amount = 0;
}

void st_find_drifts(struct st_analysis *analysis)
{
    st_analysis_examine(analysis, examine);
    excuse(analysis);
    for (uint32_t row = analysis->loop->row_count; row-- > 0;)
        sum_up(analysis, row);
    st_analysis_report_candidates(analysis);
}
