#include "analyse/odd_tallies.h"

#include <math.h>

#include "analyse/sample.h"
#include "analyse/statistics.h"
#include "base/array.h"

/* However steady a value is, a change of a few percent explains nothing. */
static const double least_change = 0.2;

enum { MIN_SAMPLES = 8 };

/* How far from their neighbours the iterations that were not slow may lie. NaN with too few. */
static double usual_distance(struct st_analysis *analysis, const double *usual)
{
    size_t count = 0;
    for (size_t i = 0; i < analysis->sampled; i++)
        if (isfinite(usual[i]))
            analysis->work[count++] =
                fabs(usual[i] - st_quantile_around(usual, analysis->sampled, i, 0.5));
    return count < MIN_SAMPLES ? NAN : st_quantile(analysis->work, count, 0.97);
}

/* The mean and deviation of the others, which compare only if an iteration has at most one. */
static double distance_in_run(const struct st_loop *loop, const struct st_odd_tally *tally)
{
    const struct st_moments *all = tally->is_quantity ? NULL : &loop->values[tally->index].samples;
    if (!all || all->count < MIN_SAMPLES || all->count > st_loop_iterations(loop))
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
    /* Of course a time is high in a slow iteration. */
    if (!(distance > least) ||
        (tally->is_quantity && analysis->profile->quantities[tally->index].unit == ST_IN_NS))
        return false;

    const double *all = st_sampled_tallies(analysis, tally->index, tally->is_quantity);
    double *usual = analysis->x;
    size_t count = all ? analysis->sampled : 0, at = 0;
    for (size_t i = 0; i < count; i++) {
        usual[i] = analysis->slow[i] || loop->sampled[i].number == iteration ? NAN : all[i];
        at += loop->sampled[i].number < iteration;
    }
    double noise = count ? usual_distance(analysis, usual) : NAN;
    if (isnan(noise))
        noise = distance_in_run(loop, tally);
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
    odd->count = ST_MIN(odd->count + 1, ST_NAMED);
    for (; at > 0 && odd->items[at - 1].oddness < tally->oddness; at--)
        if (at < ST_NAMED)
            odd->items[at] = odd->items[at - 1];
    if (at < ST_NAMED)
        odd->items[at] = *tally;
}
