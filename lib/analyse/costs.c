/* Fits each row's time to each value, point by point of the history, and keeps the best fit. */
#include <math.h>

#include "analyse/analysis.h"
#include "analyse/series.h"
#include "analyse/statistics.h"

static const double strong_r2 = 0.75;
/* The fitted time's deviation, as a share of the row's median. Less is not worth a sentence. */
static const double least_swing = 0.03;

enum { MIN_POINTS = 16, TRIMS = 3 };

/* The point's number in analysis->t, the value in x and the time in y. Returns how many. */
static size_t gather(struct st_analysis *analysis, const struct st_series *times,
                     const struct st_series *value)
{
    size_t count = 0;
    for (uint32_t i = 0; i < analysis->points; i++) {
        if (times->points[i].count && value->points[i].count) {
            analysis->t[count] = i;
            analysis->x[count] = st_point_mean(&value->points[i]);
            analysis->y[count++] = st_point_mean(&times->points[i]);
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
        y[i] -= drift * (t[i] - analysis->points / 2.0);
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

/* Averaging narrows the value's range, which one iteration's deviation does not suffer from. */
static double value_stddev(const struct st_analysis *analysis, const struct st_value *value,
                           const struct st_line *line)
{
    double widest = line->x_stddev * sqrt((double)analysis->loop->history.width);
    return fmax(line->x_stddev, fmin(st_moments_stddev(&value->samples), widest));
}

/* Returns the deviation of the fitted time, or 0 if the fit is not good. */
static double fit(struct st_analysis *analysis, uint32_t row, const struct st_value *value,
                  bool less_drift, struct st_cost *cost)
{
    size_t all = gather(analysis, analysis->rows[row].steady, value->history), count = all;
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
    double swing_ns = fabs(line.slope) * value_stddev(analysis, value, &line);
    double median_ns = st_distribution_percentile(&analysis->loop->rows[row].figures.iteration, 50);
    if (swing_ns < least_swing * median_ns || !changes_match(analysis, count, line.slope))
        return 0;
    *cost = (struct st_cost){line.base, line.slope, line.r2};
    return swing_ns;
}

static double examine(struct st_analysis *analysis, uint32_t row, struct st_finding *finding)
{
    const struct st_loop *loop = analysis->loop;
    if (!analysis->rows[row].steady || st_analysis_share(analysis, row) < ST_WORTH_MENTIONING)
        return 0;
    double best_swing_ns = 0;
    for (uint32_t i = 0; i < loop->value_count; i++) {
        struct st_cost cost = {0};
        if (!loop->values[i].history)
            continue;
        double swing_ns = fit(analysis, row, &loop->values[i], false, &cost);
        /* Wide points average the value's swings away but not a drift, which then hides them. */
        if (swing_ns == 0)
            swing_ns = fit(analysis, row, &loop->values[i], true, &cost);
        if (swing_ns > 0 && cost.r2 > finding->cost.r2) {
            finding->value = i;
            finding->cost = cost;
            best_swing_ns = swing_ns;
        }
    }
    double total_swing_ns = best_swing_ns * (double)loop->rows[row].figures.iteration.count;
    finding->kind = ST_FINDING_COST;
    /* It is how the program works, and so ranks below most things that went wrong. */
    finding->importance = 0.01 * total_swing_ns / (double)loop->rows[0].figures.call.sum;
    analysis->rows[row].cost = *finding;
    return total_swing_ns;
}

void st_find_costs(struct st_analysis *analysis)
{
    st_analysis_examine(analysis, examine);
    st_analysis_report_candidates(analysis);
}
