/* Fits each row's time to each value over the sampled iterations, and keeps the best fit. */
#include <math.h>

#include "analyse/sample.h"
#include "analyse/series.h"
#include "analyse/statistics.h"

static const double strong_r2 = 0.75;
/* The fitted time's deviation, as a share of the row's median. Less is not worth a sentence. */
static const double least_swing = 0.03;

enum { MIN_POINTS = 16, TRIMS = 3 };

/* A profile of release 1.0 has no sample. A straight line also holds between two points' means, if
 * they are over the same iterations. */
static size_t gather_means(struct st_analysis *analysis, uint32_t row, uint32_t value)
{
    const struct st_point *times = analysis->rows[row].steady->points;
    const struct st_point *values = analysis->loop->values[value].history->points;
    size_t count = 0;
    for (uint32_t i = 0; i < analysis->points; i++) {
        if (times[i].count && times[i].count == values[i].count) {
            analysis->t[count] = (double)i / analysis->points;
            analysis->x[count] = st_point_mean(&values[i]);
            analysis->y[count++] = st_point_mean(&times[i]);
        }
    }
    return count;
}

/* How far into the run in analysis->t, the value in x and the time in y. Returns how many. */
static size_t gather(struct st_analysis *analysis, uint32_t row, const double *times,
                     uint32_t value)
{
    if (!analysis->sampled)
        return gather_means(analysis, row, value);
    const struct st_iteration *sampled = analysis->loop->sampled;
    const struct st_sampled_tally *values = st_sampled_tally(analysis, value, false);
    double span = (double)(sampled[analysis->sampled - 1].number - sampled->number) + 1;
    size_t count = 0;
    for (size_t i = 0; values && i < analysis->sampled; i++) {
        if (isfinite(times[i]) && isfinite(values->sums[i])) {
            analysis->t[count] = (double)(sampled[i].number - sampled->number) / span;
            analysis->x[count] = values->sums[i];
            analysis->y[count++] = times[i];
        }
    }
    return count;
}

/* Drops the pairs whose `measure` is outlying. It may be x or y. Returns how many are left. */
static size_t trim(struct st_analysis *analysis, size_t count, const double *measure)
{
    struct st_fences fences = st_fences_of(measure, count, analysis->work);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (measure[i] >= fences.low && measure[i] <= fences.high) {
            analysis->t[kept] = analysis->t[i];
            analysis->x[kept] = analysis->x[i];
            analysis->y[kept++] = analysis->y[i];
        }
    }
    return kept;
}

/* A spike must neither make a fit nor spoil one. */
static struct st_line fit_robustly(struct st_analysis *analysis, size_t *count)
{
    const double *x = analysis->x, *y = analysis->y;
    double *residuals = analysis->work + ST_HISTORY_POINTS;
    *count = trim(analysis, trim(analysis, *count, y), x);
    struct st_line line = st_fit_line(x, y, *count);
    for (int pass = 0; pass < TRIMS && line.r2 > strong_r2 / 4 && line.r2 < 0.9999; pass++) {
        for (size_t i = 0; i < *count; i++)
            residuals[i] = y[i] - line.slope * x[i];
        *count = trim(analysis, *count, residuals);
        line = st_fit_line(x, y, *count);
    }
    return line;
}

/* Takes out of y the trend that x does not account for, keeping its level at mid-run. */
static void take_out_drift(struct st_analysis *analysis, size_t count)
{
    const double *t = analysis->t, *x = analysis->x;
    double *y = analysis->y, *t_apart = analysis->work;
    struct st_line t_by_x = st_fit_line(x, t, count);
    for (size_t i = 0; i < count; i++)
        t_apart[i] = t[i] - t_by_x.slope * x[i];
    double drift = st_fit_line(t_apart, y, count).slope;
    for (size_t i = 0; i < count; i++)
        y[i] -= drift * (t[i] - 0.5);
}

/* Any two things that trend or wander fit each other. Only a cause also matches their changes over
 * a short lag, once their trends are taken out. A value that is all trend, such as the simulated
 * time, leaves nothing to match. */
static bool changes_match(struct st_analysis *analysis, size_t count, double slope)
{
    const double *t = analysis->t, *x = analysis->x, *y = analysis->y;
    double *dx = analysis->work, *dy = analysis->work + ST_HISTORY_POINTS;
    struct st_line x_trend = st_fit_line(t, x, count), y_trend = st_fit_line(t, y, count);
    for (size_t lag = 1; x_trend.r2 < 0.9999 && count / lag >= 12; lag *= 2) {
        for (size_t i = 0; i + lag < count; i++) {
            dx[i] = x[i + lag] - x[i] - x_trend.slope * (t[i + lag] - t[i]);
            dy[i] = y[i + lag] - y[i] - y_trend.slope * (t[i + lag] - t[i]);
        }
        struct st_line line = st_fit_line(dx, dy, count - lag);
        double fisher_z = atanh(sqrt(line.r2)) * sqrt((double)count / lag - 3);
        if (fisher_z >= 5 && line.slope / slope > 0.5 && line.slope / slope < 2)
            return true;
    }
    return false;
}

/* A base just below zero is the noise on a base of nothing. */
static struct st_cost cost_of(const struct st_analysis *analysis, size_t count, struct st_line line)
{
    const double *x = analysis->x, *y = analysis->y;
    struct st_cost cost = {line.base, line.slope,
                           line.r2,   x[0],
                           x[0],      analysis->sampled ? 1 : analysis->loop->history.width};
    double xx = 0, xy = 0, errors = 0;
    for (size_t i = 0; i < count; i++) {
        cost.least_value = fmin(cost.least_value, x[i]);
        cost.most_value = fmax(cost.most_value, x[i]);
        xx += x[i] * x[i];
        xy += x[i] * y[i];
    }
    for (size_t i = 0; i < count; i++)
        errors += pow(y[i] - xy / xx * x[i], 2);
    double y_variance = pow(line.slope * line.x_stddev, 2) / line.r2;
    double r2 = 1 - errors / (double)count / y_variance;
    if (line.base < 0 && r2 > line.r2 - 0.005 && r2 >= strong_r2) {
        cost.base_ns = 0;
        cost.ns_per_unit = xy / xx;
        cost.r2 = r2;
    }
    return cost;
}

/* Of the `all` points gathered. Returns the deviation of the fitted time, or 0 if the fit is not
 * good. */
static double fit(struct st_analysis *analysis, uint32_t row, size_t all, bool less_drift,
                  struct st_cost *cost)
{
    size_t count = all;
    if (all < MIN_POINTS)
        return 0;
    if (less_drift) {
        /* With a free trend to help it, a value that wanders could mimic almost any course. */
        if (st_fit_line(analysis->x, analysis->x + 1, count - 1).r2 > 0.5)
            return 0;
        count = trim(analysis, trim(analysis, count, analysis->y), analysis->x);
        take_out_drift(analysis, count);
    }
    struct st_line line = fit_robustly(analysis, &count);
    if (line.r2 < strong_r2 || count < all - all / 4)
        return 0;
    double swing_ns = fabs(line.slope) * line.x_stddev;
    double median_ns = st_distribution_percentile(&analysis->loop->rows[row].figures.iteration, 50);
    if (swing_ns < least_swing * median_ns || !changes_match(analysis, count, line.slope))
        return 0;
    *cost = cost_of(analysis, count, line);
    return swing_ns;
}

static double examine(struct st_analysis *analysis, uint32_t row, struct st_finding *finding)
{
    const struct st_loop *loop = analysis->loop;
    if (!analysis->rows[row].steady || st_analysis_share(analysis, row) < ST_WORTH_MENTIONING ||
        st_row_waits(loop, row))
        return 0;
    double times[ST_SAMPLED] = {0}, best_swing_ns = 0;
    for (size_t i = 0; i < analysis->sampled; i++)
        times[i] = st_steady_ns(analysis, &loop->sampled[i], row);
    for (uint32_t i = 0; i < loop->value_count; i++) {
        struct st_cost cost = {0};
        if (!loop->values[i].history)
            continue;
        double swing_ns = fit(analysis, row, gather(analysis, row, times, i), false, &cost);
        if (swing_ns == 0)
            swing_ns = fit(analysis, row, gather(analysis, row, times, i), true, &cost);
        if (swing_ns > 0 && cost.r2 > finding->cost.r2) {
            finding->value = i;
            finding->cost = cost;
            best_swing_ns = swing_ns;
        }
    }
    double total_swing_ns = best_swing_ns * (double)loop->rows[row].figures.iteration.count;
    finding->kind = ST_FINDING_COST;
    /* No time is lost by it, so it ranks below all that went wrong. */
    finding->importance = 1e-18 * total_swing_ns / (double)loop->rows[0].figures.call.sum;
    analysis->rows[row].cost = *finding;
    return total_swing_ns;
}

void st_find_costs(struct st_analysis *analysis)
{
    st_analysis_examine(analysis, examine);
    st_analysis_report_candidates(analysis);
}
