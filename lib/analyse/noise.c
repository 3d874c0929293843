#include "analyse/noise.h"

#include <math.h>

#include "analyse/series.h"
#include "view/by_name.h"

/* Without a history, neighbours are taken to correlate by 0.9: so many are then worth one. */
static const double assumed_memory = 19;

double st_measure_ns(const struct st_measure *measure)
{
    if (!measure->row)
        return 0;
    const struct st_figures *figures = &measure->row->figures;
    const struct st_gpu_figures *gpu = &figures->gpu;
    double total_ns = (double)figures->call.sum;
    /* Calls without a result took time too. */
    if (measure->gpu)
        total_ns = st_distribution_mean(&gpu->call) *
                   (double)(gpu->call.count + gpu->pending + st_gpu_unmeasured(gpu));
    else if (measure->loop->implicit)
        total_ns = (double)st_ns_outside_inner_loops(measure->loop, measure->row);
    return total_ns / (double)st_loop_iterations(measure->loop);
}

/* NULL unless the history has the row, with time in it. */
static const struct st_series *series_of(const struct st_measure *measure, struct st_point *whole)
{
    const struct st_series *series =
        measure->gpu ? measure->row->gpu_history : measure->row->history;
    *whole = (struct st_point){0};
    if (!series || !measure->loop->rows[0].history || measure->loop->implicit)
        return NULL;
    for (uint32_t i = 0; i < measure->loop->history.points; i++)
        st_point_merge(whole, &series->points[i]);
    return whole->sum > 0 && st_loop_iterations(measure->loop) > 1 ? series : NULL;
}

/* Each of `count` points has been given its share of an error, and the error is their sum. */
static struct st_uncertainty of_sum(const double *shares, size_t count)
{
    struct st_uncertainty uncertainty = st_uncertainty_of_mean(shares, count);
    uncertainty.variance *= (double)count * (double)count;
    return uncertainty;
}

static struct st_uncertainty from_distribution(const struct st_measure *measure)
{
    const struct st_figures *figures = &measure->row->figures;
    const struct st_distribution *samples = measure->gpu              ? &figures->gpu.call
                                            : measure->loop->implicit ? &figures->call
                                                                      : &figures->iteration;
    if (samples->count < 2 || !samples->sum)
        return (struct st_uncertainty){0};
    double count = (double)samples->count, independent = fmax(count / assumed_memory, 1);
    double variation = st_distribution_stddev(samples) / st_distribution_mean(samples);
    /* Whether an occasional row ran may be chance as well. */
    double absence =
        1 - (double)figures->iteration.count / (double)st_loop_iterations(measure->loop);
    return (struct st_uncertainty){variation * variation / independent + fmax(absence, 0) / count,
                                   fmax(independent - 1, 1)};
}

/* Of the logarithm of one run's time. */
static struct st_uncertainty alone(const struct st_measure *measure, double *work)
{
    struct st_point whole;
    const struct st_series *series = series_of(measure, &whole);
    const struct st_series *all = measure->loop->rows[0].history;
    if (!series || !all)
        return from_distribution(measure);

    /* The iterations in between say nothing about a periodic row. */
    const struct st_loop *loop = measure->loop;
    bool periodic = st_row_period(loop, measure->row) != 0;
    const struct st_point *weights = periodic ? series->points : all->points;
    double total_weight = (double)(periodic ? whole.count : st_loop_iterations(loop));
    size_t count = 0;
    for (uint32_t i = 0; i < loop->history.points; i++)
        if (weights[i].count)
            work[count++] =
                series->points[i].sum / whole.sum - (double)weights[i].count / total_weight;

    struct st_uncertainty uncertainty = of_sum(work, count);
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

struct st_uncertainty st_noise_within(const struct st_measure *old, const struct st_measure *new,
                                      double *work)
{
    struct st_point old_whole, new_whole;
    const struct st_series *before = series_of(old, &old_whole),
                           *after = series_of(new, &new_whole);
    if (!before || !after || !run_alike(old->loop, new->loop))
        return st_uncertainty_sum(alone(old, work), alone(new, work));

    /* Iteration by iteration, what the scene does to both runs cancels, and only noise is left. */
    size_t count = 0;
    for (uint32_t i = 0; i < old->loop->history.points; i++)
        if (before->points[i].count || after->points[i].count)
            work[count++] =
                after->points[i].sum / new_whole.sum - before->points[i].sum / old_whole.sum;
    return of_sum(work, count);
}
