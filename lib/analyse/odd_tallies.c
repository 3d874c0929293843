#include "analyse/odd_tallies.h"

#include <math.h>

#include "analyse/sample.h"
#include "base/array.h"

/* However steady a value is, a change of a few percent explains nothing. */
static const double least_change = 0.2;

/* Nor do a few page faults. */
static const double least_count = 50;

/* The mean and deviation of the others, which compare only if an iteration has at most one. */
static double distance_in_run(const struct st_loop *loop, const struct st_odd_tally *tally)
{
    const struct st_moments *all = tally->is_quantity ? NULL : &loop->values[tally->index].samples;
    if (!all || all->count < ST_FEW_SAMPLES || all->count > st_loop_iterations(loop))
        return NAN;
    long double others = (all->total - tally->sum) / (all->count - 1);
    long double squares = all->squares - (tally->sum - others) * (tally->sum - all->mean);
    return 2 * (double)sqrtl(fmaxl(squares, 0) / (all->count - 1));
}

/* A count of rare events is only set when one happens. */
static bool is_rare(const struct st_loop *loop, const struct st_odd_tally *tally)
{
    return !tally->is_quantity && tally->sum != 0 &&
           loop->values[tally->index].samples.count == 1 && st_loop_iterations(loop) > 100;
}

bool st_tally_is_odd(struct st_analysis *analysis, uint64_t iteration, struct st_odd_tally *tally)
{
    const struct st_loop *loop = analysis->loop;
    tally->oddness = 1;
    if (isnan(tally->typical))
        return is_rare(loop, tally);
    double distance = fabs(tally->sum - tally->typical);
    double least = least_change * fabs(tally->typical);
    if (tally->is_quantity)
        least = fmax(least, least_count);
    /* Of course a time is high in a slow iteration. */
    if (!(distance > least) ||
        (tally->is_quantity && analysis->profile->quantities[tally->index].unit == ST_IN_NS))
        return false;

    const struct st_sampled_tally *all =
        st_sampled_tally(analysis, tally->index, tally->is_quantity);
    if (!all)
        return false;
    const double *usual = all->usual;
    size_t count = analysis->sampled, at = 0;
    while (at < count && loop->sampled[at].number < iteration)
        at++;
    double noise = isnan(all->noise) ? distance_in_run(loop, tally) : all->noise;
    /* What is typical lags behind a value that trends, so the iterations after it count too. */
    double low = st_quantile_around(usual, count, at, 0.25);
    double high = st_quantile_around(usual, count, at, 0.75);
    if (tally->sum >= low - (high - low) && tally->sum <= high + (high - low))
        return false;
    tally->oddness = distance / fmax(2 * noise, least);
    return !isnan(noise) && tally->oddness > 1;
}

void st_odd_tallies_add(struct st_odd_tallies *odd, const struct st_odd_tally *tally)
{
    size_t at = odd->count;
    while (at > 0 && odd->items[at - 1].oddness < tally->oddness)
        at--;
    ST_INSERT(odd->items, odd->count, at, tally);
}
