#include "analyse/verdicts.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FREEDOM = 60, FEWEST_TO_BORROW_FROM = 5 };

/* A few repeats say little about one row's noise, but all rows together say more. Each row is
 * taken to have been seen so many times more, with the typical row's noise. */
static const double borrowed_freedom = 4;

static bool borrow_strength(struct st_comparison *comparison)
{
    double *variances = calloc(comparison->count + 1, sizeof *variances);
    if (!variances)
        return false;
    struct st_change *end = comparison->changes + comparison->count;
    size_t count = 0;
    for (const struct st_change *change = comparison->changes; change < end; change++)
        if (change->pooling)
            variances[count++] = change->uncertainty.variance / change->pooling;
    /* The mean of a sample variance lies above its median. */
    double typical = st_quantile(variances, count, 0.6);
    free(variances);

    for (struct st_change *change = comparison->changes; change < end; change++) {
        if (!change->pooling || count < FEWEST_TO_BORROW_FROM)
            continue;
        struct st_uncertainty *own = &change->uncertainty;
        double blend =
            (own->variance * own->freedom + typical * change->pooling * borrowed_freedom) /
            (own->freedom + borrowed_freedom);
        /* A noisy row keeps its own figure. */
        *own = (struct st_uncertainty){fmax(own->variance, blend), own->freedom + borrowed_freedom};
    }
    return true;
}

static enum st_verdict verdict_of(const struct st_change *change, double threshold)
{
    /* Rounding must not carry a change of exactly the threshold over it. */
    if (fabs(change->change) <= threshold + 1e-12)
        return ST_VERDICT_SAME;
    if (change->low > 0)
        return ST_VERDICT_SLOWER;
    return change->high < 0 ? ST_VERDICT_FASTER : ST_VERDICT_UNSURE;
}

bool st_judge(struct st_comparison *comparison)
{
    if (!comparison->count)
        return true;
    if (!borrow_strength(comparison))
        return false;
    size_t tested = 0;
    for (size_t i = 0; i < comparison->count; i++)
        tested += comparison->changes[i].uncertainty.freedom > 0;

    double t_values[MOST_FREEDOM + 1] = {0};
    for (size_t i = 0; i < comparison->count; i++) {
        struct st_change *change = &comparison->changes[i];
        if (change->uncertainty.freedom > 0) {
            unsigned freedom =
                (unsigned)fmin(fmax(round(change->uncertainty.freedom), 1), MOST_FREEDOM);
            /* The rows share the risk between them (Bonferroni). */
            if (!t_values[freedom])
                t_values[freedom] = st_student_t(freedom, (1 - ST_CONFIDENCE) / (double)tested);
            double reach = t_values[freedom] * sqrt(change->uncertainty.variance);
            change->low = expm1(log1p(change->change) - reach);
            change->high = expm1(log1p(change->change) + reach);
        }
        if (change->verdict == ST_VERDICT_SAME)
            change->verdict = verdict_of(change, comparison->options.threshold);
        comparison->verdicts[change->verdict]++;
    }
    return true;
}
