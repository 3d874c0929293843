#include "analyse/slow_sample.h"

#include <math.h>

#include "analyse/sample.h"
#include "analyse/slow_iterations.h"
#include "analyse/statistics.h"
#include "base/array.h"
#include "view/machine_view.h"

enum { FEWEST = 5, DEVIATIONS = 3 };

/* The part of the excess that a row must have. */
static const double least_part = 0.1;

/* Turns each slow iteration's time into its rise over those around it that were not slow. */
static void to_rises(struct st_analysis *analysis, double *times)
{
    double *usual = analysis->t;
    for (size_t i = 0; i < analysis->sampled; i++)
        usual[i] = analysis->slow[i] ? NAN : times[i];
    for (size_t i = 0; i < analysis->sampled; i++)
        times[i] -= analysis->slow[i] ? st_quantile_around(usual, analysis->sampled, i, 0.5) : NAN;
}

/* Of the row's self time, in analysis->y. */
static double *rises_of(struct st_analysis *analysis, uint32_t row)
{
    for (size_t i = 0; i < analysis->sampled; i++) {
        const struct st_row_time *time = st_iteration_row(&analysis->loop->sampled[i], row);
        analysis->y[i] = time ? time->self_ns : NAN;
    }
    to_rises(analysis, analysis->y);
    return analysis->y;
}

/* The loop's distribution tells how many iterations were long, and the sample what part of those.
 */
static void scale_up(const struct st_analysis *analysis, struct st_slow_sample *sample)
{
    const struct st_distribution *all = &analysis->loop->rows[0].figures.iteration;
    uint64_t shortest_ns = UINT64_MAX;
    for (size_t i = 0; i < analysis->sampled; i++)
        if (sample->has[i])
            shortest_ns = ST_MIN(shortest_ns, analysis->loop->sampled[i].duration_ns);
    uint32_t first = st_bucket_of((uint64_t)(0.9 * (double)shortest_ns));
    double long_in_run = 0, long_sampled = 0, count = (double)sample->count;
    for (uint32_t i = 0; i < all->bucket_count; i++)
        long_in_run += all->first_bucket + i >= first ? (double)all->buckets[i] : 0;
    for (size_t i = 0; i < analysis->sampled; i++)
        long_sampled += st_bucket_of(analysis->loop->sampled[i].duration_ns) >= first;
    double scale = fmax(long_in_run / long_sampled, 1);
    double variance = count * (1 - count / (long_sampled + 2)) * (1 - 1 / scale);
    sample->in_run = round(scale * count);
    sample->fewest = scale * (count - DEVIATIONS * sqrt(variance));
}

void st_take_slow_sample(struct st_analysis *analysis, uint32_t row, double excess_ns,
                         struct st_slow_sample *sample)
{
    *sample = (struct st_slow_sample){0};
    if (analysis->ranks > 1 || row == ST_NONE)
        return;
    const struct st_iteration *sampled = analysis->loop->sampled;
    double *excess = analysis->x, *rises = rises_of(analysis, row);
    for (size_t i = 0; i < analysis->sampled; i++)
        excess[i] = st_steady_ns(analysis, &sampled[i], 0);
    to_rises(analysis, excess);
    for (size_t i = 0; i < analysis->sampled; i++) {
        uint64_t number = sampled[i].number;
        double duration_ns = (double)sampled[i].duration_ns;
        double lost_ns = st_preempted_share(analysis->profile, &sampled[i]) * duration_ns;
        if (lost_ns > excess[i] / 2 || !st_are_alike(excess[i], excess_ns) ||
            !(rises[i] > 2 * least_part * excess[i]) ||
            st_is_within_phase(analysis, number, number, duration_ns))
            continue;
        sample->has[i] = true;
        sample->first_iteration = sample->count++ ? sample->first_iteration : number;
        sample->last_iteration = number;
        sample->duration_ns += duration_ns;
        sample->typical_ns += duration_ns - excess[i];
    }
    if (sample->count < FEWEST) {
        *sample = (struct st_slow_sample){0};
        return;
    }
    sample->duration_ns /= (double)sample->count;
    sample->typical_ns /= (double)sample->count;
    scale_up(analysis, sample);
}

double st_slow_sample_rise_ns(struct st_analysis *analysis, const struct st_slow_sample *sample,
                              uint32_t row)
{
    if (!sample->count || row == ST_NONE)
        return 0;
    double *rises = rises_of(analysis, row);
    size_t count = 0;
    for (size_t i = 0; i < analysis->sampled; i++)
        if (sample->has[i])
            rises[count++] = isnan(rises[i]) ? 0 : rises[i];
    double ns = st_quantile(rises, count, 0.2);
    return ns > least_part * (sample->duration_ns - sample->typical_ns) ? ns : 0;
}

bool st_slow_sample_tally(struct st_analysis *analysis, const struct st_slow_sample *sample,
                          struct st_odd_tally *tally)
{
    const struct st_sampled_tally *all =
        st_sampled_tally(analysis, tally->index, tally->is_quantity);
    size_t count = 0;
    tally->sum = tally->typical = 0;
    for (size_t i = 0; all && i < analysis->sampled; i++) {
        double typical =
            sample->has[i] ? st_quantile_around(all->usual, analysis->sampled, i, 0.5) : NAN;
        if (isnan(typical) || isnan(all->sums[i]))
            continue;
        count++;
        tally->sum += (all->sums[i] - tally->sum) / (double)count;
        tally->typical += (typical - tally->typical) / (double)count;
    }
    return count > sample->count / 2;
}
