#include "compare/noise.h"

#include <math.h>

#include "analyse/series.h"
#include "base/array.h"

enum { FEWEST_PAIRS = 10 };

/* Without a history, neighbours are taken to correlate by 0.9: so many are then worth one. */
static const double assumed_memory = 19;

/* Of a variance that comes from a formula. */
static const double assumed_freedom = 13;

struct st_ratio st_noise_between(const struct st_moments logs[ST_SIDES])
{
    const struct st_moments *old = &logs[ST_OLD], *new = &logs[ST_NEW];
    double freedom = (double)(old->count + new->count - 2);
    double pooling = 1 / (double)old->count + 1 / (double)new->count;
    return (struct st_ratio){st_moments_mean(new) - st_moments_mean(old),
                             {(double)(old->squares + new->squares) / freedom * pooling, freedom},
                             .pooling = pooling};
}

static const struct st_series *series_of(const struct st_row_measure *measure)
{
    return measure->gpu ? measure->row->gpu_history : measure->row->history;
}

/* Each point's share of the row's time. False unless the history has the row, with time in it. */
static bool share_out(const struct st_row_measure *measure, enum st_aspect aspect, double *shares)
{
    const struct st_loop *loop = measure->run->loop;
    const struct st_series *series = series_of(measure);
    if (!series || !loop->rows[0].history || loop->implicit || st_loop_iterations(loop) < 2)
        return false;
    double whole = 0;
    for (uint32_t i = 0; i < loop->history.points; i++)
        whole += shares[i] = series->points[i].sum - (aspect == ST_MEAN ? 0 : measure->left_out[i]);
    for (uint32_t i = 0; i < loop->history.points; i++)
        shares[i] /= whole;
    return whole > 0;
}

/* Each of `count` points has been given its share of an error, and the error is their sum. */
static struct st_uncertainty of_sum(const double *shares, size_t count)
{
    struct st_uncertainty uncertainty = st_uncertainty_of_mean(shares, count);
    uncertainty.variance *= (double)count * (double)count;
    return uncertainty;
}

static struct st_uncertainty from_distribution(const struct st_row_measure *measure)
{
    const struct st_loop *loop = measure->run->loop;
    const struct st_figures *figures = &measure->row->figures;
    const struct st_distribution *samples = measure->gpu     ? &figures->gpu.call
                                            : loop->implicit ? &figures->call
                                                             : &figures->iteration;
    if (samples->count < 2 || !samples->sum)
        return (struct st_uncertainty){0};
    double count = (double)samples->count, independent = fmax(count / assumed_memory, 1);
    double variation = st_distribution_stddev(samples) / st_distribution_mean(samples);
    /* Whether an occasional row ran may be chance as well. */
    double absence = 1 - (double)figures->iteration.count / (double)st_loop_iterations(loop);
    return (struct st_uncertainty){variation * variation / independent + fmax(absence, 0) / count,
                                   fmax(independent - 1, 1)};
}

static struct st_uncertainty of_one_total(const struct st_row_measure *measure,
                                          enum st_aspect aspect)
{
    double shares[ST_HISTORY_POINTS];
    if (!share_out(measure, aspect, shares))
        return from_distribution(measure);

    /* The iterations in between say nothing about a periodic row. */
    const struct st_loop *loop = measure->run->loop;
    bool periodic = st_row_period(loop, measure->row) != 0;
    const struct st_point *weights =
        (periodic ? series_of(measure) : loop->rows[0].history)->points;
    double total_weight = 0;
    for (uint32_t i = 0; i < loop->history.points; i++)
        total_weight += (double)weights[i].count;
    size_t count = 0;
    for (uint32_t i = 0; i < loop->history.points; i++)
        if (weights[i].count)
            shares[count++] = shares[i] - (double)weights[i].count / total_weight;

    struct st_uncertainty uncertainty = of_sum(shares, count);
    /* The run's length decides whether one more of its turns fits in. */
    if (periodic)
        uncertainty.variance += 1 / (12 * total_weight * total_weight);
    return uncertainty;
}

static bool run_alike(const struct st_loop *old, const struct st_loop *new)
{
    return st_loop_iterations(old) == st_loop_iterations(new) &&
           old->history.width == new->history.width && old->history.points == new->history.points &&
           old->rows[0].history->first_iteration == new->rows[0].history->first_iteration;
}

static struct st_uncertainty of_totals(const struct st_row_measure *old,
                                       const struct st_row_measure *new, enum st_aspect aspect)
{
    double before[ST_HISTORY_POINTS], after[ST_HISTORY_POINTS];
    if (!share_out(old, aspect, before) || !share_out(new, aspect, after) ||
        !run_alike(old->run->loop, new->run->loop))
        return st_uncertainty_sum(of_one_total(old, aspect), of_one_total(new, aspect));

    /* Iteration by iteration, what the scene does to both runs cancels, and only noise is left. */
    size_t count = 0;
    for (uint32_t i = 0; i < old->run->loop->history.points; i++)
        if (series_of(old)->points[i].count || series_of(new)->points[i].count)
            after[count++] = after[i] - before[i];
    return of_sum(after, count);
}

/* The variance of the median's logarithm, given that of the share of the times that are below it.
 * It is large where the median lies between two kinds of iteration. */
static double through_quantiles(const struct st_row_measure *measure, double variance)
{
    double reach = 2 * sqrt(variance);
    double deviation = log(fmax(st_row_measure_quantile(measure, measure->middle + reach), 1) /
                           fmax(st_row_measure_quantile(measure, measure->middle - reach), 1)) /
                       4;
    return deviation * deviation;
}

/* Of the share of the sample that is above the median; with `other`, less that run's. */
static struct st_uncertainty of_signs(const struct st_row_measure *measure,
                                      const struct st_row_measure *other)
{
    double signs[ST_SAMPLED];
    for (size_t i = 0; i < measure->sampled_count; i++)
        signs[i] = (measure->sampled[i] > measure->amounts[ST_TYPICAL]) -
                   (other && other->sampled[i] > other->amounts[ST_TYPICAL]);
    return st_uncertainty_of_mean(signs, measure->sampled_count);
}

static struct st_uncertainty of_one_median(const struct st_row_measure *measure)
{
    struct st_uncertainty signs = of_signs(measure, NULL);
    return (struct st_uncertainty){through_quantiles(measure, signs.variance), signs.freedom};
}

static struct st_uncertainty of_medians(const struct st_row_measure *old,
                                        const struct st_row_measure *new)
{
    if (!old->sampled_count || !new->sampled_count) {
        struct st_uncertainty noise = of_totals(old, new, ST_TOTAL);
        noise.variance = fmax(noise.variance, st_least_noise(old, ST_TYPICAL, true) +
                                                  st_least_noise(new, ST_TYPICAL, true));
        return noise;
    }
    if (old->sampled_count != new->sampled_count || !run_alike(old->run->loop, new->run->loop))
        return st_uncertainty_sum(of_one_median(old), of_one_median(new));
    struct st_uncertainty signs = of_signs(old, new);
    signs.variance =
        (through_quantiles(old, signs.variance) + through_quantiles(new, signs.variance)) / 2;
    return signs;
}

/* A counter may be far steadier than the time. The sampled iterations have it for the whole loop,
 * and all of its noise may be this row's. */
static struct st_uncertainty of_amounts(const struct st_row_measure *old,
                                        const struct st_row_measure *new)
{
    const struct st_loop *before = old->run->loop, *after = new->run->loop;
    double differences[ST_SAMPLED];
    size_t count = 0;
    for (size_t i = 0; i < ST_MIN(ST_MIN(before->sampled_count, after->sampled_count), ST_SAMPLED);
         i++) {
        differences[count] = st_iteration_tally(&after->sampled[i], new->run->quantity, true) -
                             st_iteration_tally(&before->sampled[i], old->run->quantity, true);
        count +=
            !isnan(differences[count]) && after->sampled[i].number == before->sampled[i].number;
    }
    if (count < FEWEST_PAIRS || st_loop_iterations(before) != st_loop_iterations(after))
        return (struct st_uncertainty){INFINITY, 0};
    struct st_uncertainty noise = st_uncertainty_of_mean(differences, count);
    noise.variance /= old->amounts[ST_MEAN] * new->amounts[ST_MEAN];
    return noise;
}

struct st_uncertainty st_noise_within(const struct st_row_measure *old,
                                      const struct st_row_measure *new, enum st_aspect aspect)
{
    /* Bytes are declared, not measured. */
    if (old->run->quantity == ST_QUANTITY_BYTES)
        return (struct st_uncertainty){0, assumed_freedom};
    if (old->run->quantity != ST_NONE) {
        /* It is taken to vary no more than the time does. */
        struct st_uncertainty own = of_amounts(old, new), timed = of_totals(old, new, aspect);
        return own.variance < timed.variance ? own : timed;
    }
    if (aspect == ST_TAIL)
        return (struct st_uncertainty){old->tail_variance + new->tail_variance, assumed_freedom};
    return aspect == ST_TYPICAL ? of_medians(old, new) : of_totals(old, new, aspect);
}

double st_least_noise(const struct st_row_measure *measure, enum st_aspect aspect,
                      bool equal_lengths)
{
    if (aspect == ST_TAIL)
        return measure->tail_variance;
    if (aspect == ST_TYPICAL)
        return through_quantiles(measure, 0.25 / (double)measure->times->count);
    /* All runs of a side then stop at the same place in the scene, which the other side lacks. */
    bool is_timed = measure->run->quantity != ST_QUANTITY_BYTES;
    return equal_lengths || !is_timed ? 0 : of_one_total(measure, aspect).variance;
}
