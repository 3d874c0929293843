#include "analyse/sample.h"

#include <math.h>
#include <stdlib.h>

#include "analyse/statistics.h"
#include "base/array.h"

enum { REACH = 12, GROUP_SPREADS = 5 };

/* From the median to the 90th percentile of normal noise, in deviations. */
static const double normal_spread = 1.28;

double st_steady_ns(const struct st_analysis *analysis, const struct st_iteration *iteration,
                    uint32_t row)
{
    double ns = NAN, occasional_ns = 0;
    for (const struct st_row_time *time = iteration->rows;
         time < iteration->rows + iteration->row_count; time++) {
        if (time->row == row)
            ns = time->ns;
        else if (st_is_left_out_of(analysis, time->row, row))
            occasional_ns += time->ns;
    }
    return ns < occasional_ns ? 0 : ns - occasional_ns;
}

const struct st_sampled_tally *st_sampled_tally(struct st_analysis *analysis, uint32_t index,
                                                bool is_quantity)
{
    struct st_sampled_tally **kept =
        &analysis->tallies[index + (is_quantity ? 0 : ST_MOST_QUANTITIES)];
    if (*kept)
        return *kept;
    struct st_sampled_tally *tally = *kept = calloc(1, sizeof *tally);
    analysis->failed |= !tally;
    if (!tally)
        return NULL;
    for (size_t i = 0; i < analysis->sampled; i++) {
        tally->sums[i] = st_iteration_tally(&analysis->loop->sampled[i], index, is_quantity);
        tally->usual[i] = analysis->slow[i] ? NAN : tally->sums[i];
    }
    size_t count = 0;
    for (size_t i = 0; i < analysis->sampled; i++)
        if (isfinite(tally->usual[i]))
            analysis->work[count++] =
                fabs(tally->usual[i] - st_quantile_around(tally->usual, analysis->sampled, i, 0.5));
    tally->noise = count < ST_FEW_SAMPLES ? NAN : st_quantile(analysis->work, count, 0.97);
    return tally;
}

double st_quantile_around(const double *x, size_t count, size_t at, double fraction)
{
    double near[2 * REACH + 1];
    size_t found = 0;
    for (size_t i = at > REACH ? at - REACH : 0; i < ST_MIN(at + REACH + 1, count); i++)
        if (isfinite(x[i]))
            near[found++] = x[i];
    return st_quantile(near, found, fraction);
}

/* Of the rises up to `limit`. */
static double quantile_below(struct st_analysis *analysis, const double *rises, double limit,
                             double fraction)
{
    size_t count = 0;
    for (size_t i = 0; i < analysis->sampled; i++)
        if (rises[i] <= limit)
            analysis->work[count++] = rises[i];
    return count ? st_quantile(analysis->work, count, fraction) : 0;
}

/* Without a sample. Slow iterations widen the upper side, and leave the lower one alone. */
static double spread_of(const struct st_distribution *times)
{
    double median = log1p(st_distribution_percentile(times, 50));
    return fmin(log1p(st_distribution_percentile(times, 90)) - median,
                2 * (median - log1p(st_distribution_percentile(times, 10))));
}

/* Half of the iterations may be slow ones, so the first estimate goes by the fast side. The second
 * takes in a tail that is joined to the bulk, as that of skewed noise is. */
void st_measure_spread(struct st_analysis *analysis)
{
    size_t count = analysis->sampled;
    if (!count) {
        analysis->spread = spread_of(&analysis->loop->rows[0].figures.iteration);
        return;
    }
    double *times = analysis->x, *rises = analysis->y;
    for (size_t i = 0; i < count; i++)
        times[i] = log1p(st_steady_ns(analysis, &analysis->loop->sampled[i], 0));
    for (size_t i = 0; i < count; i++)
        rises[i] = times[i] - st_quantile_around(times, count, i, 0.1);

    double centre = quantile_below(analysis, rises, INFINITY, 0.3);
    analysis->spread = 1.5 * (centre - quantile_below(analysis, rises, INFINITY, 0.1));
    double limit = 0;
    for (int pass = 0; pass < 2; pass++) {
        limit = centre + log1p(st_group_bar(analysis->spread));
        centre = quantile_below(analysis, rises, limit, 0.5);
        analysis->spread = quantile_below(analysis, rises, limit, 0.9) - centre;
    }
    for (size_t i = 0; i < count; i++)
        analysis->slow[i] = rises[i] > limit;
}

double st_group_bar(double spread)
{
    return fmax(ST_LEAST_EXCESS, GROUP_SPREADS * expm1(spread));
}

/* The tail may be exponential or lognormal. Either's highest grows with the number of tries. */
double st_spike_bar(double spread, double tries)
{
    double exponential = expm1(spread) * (log(tries) + 4) / log(5);
    double lognormal = expm1(spread / normal_spread * (sqrt(2 * log(tries)) + 1));
    return fmax(st_group_bar(spread), fmax(exponential, lognormal));
}

/* A few calls say little about their spread, so the floor is high. */
double st_occasional_bar_ns(const struct st_analysis *analysis, uint32_t row)
{
    const struct st_distribution *times = &analysis->loop->rows[row].figures.iteration;
    double spread =
        log1p(st_distribution_percentile(times, 75)) - log1p(st_distribution_percentile(times, 25));
    double bar = times->count < 8 ? 0 : st_spike_bar(spread, (double)times->count);
    return fmax(bar, times->count < 20 ? 1 : 0.5) * st_distribution_percentile(times, 50);
}
