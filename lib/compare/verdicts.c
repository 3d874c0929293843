#include "compare/verdicts.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

enum { FEWEST_TO_BORROW_FROM = 5, MOST_FREEDOM = 60, AGAINST_REST = ST_ASPECTS };

/* A few repeats say little about one row's noise, but all rows together say more. Each row is
 * taken to have been seen so many times more, with the typical row's noise. */
static const double borrowed_freedom = 4;

/* A loop is only cleared if its interval ends within so much above the threshold. */
static const double widest_blind_spot = 0.1;

/* Tails vary so much that less than doubling, unless it is certain, raises no doubt. */
static const double suspicious_tail = 1;

static bool is_judged(const struct st_change *change)
{
    return change->verdict == ST_VERDICT_SAME;
}

static struct st_ratio *ratio_of(struct st_change *change, int aspect)
{
    return aspect == AGAINST_REST ? &change->against_rest : &change->of[aspect].ratio;
}

static void borrow_strength(struct st_comparison *comparison, int aspect, double *variances)
{
    struct st_change *end = ST_END(comparison->changes, comparison->count);
    size_t count = 0;
    for (struct st_change *change = comparison->changes; change < end; change++) {
        const struct st_ratio *ratio = ratio_of(change, aspect);
        if (is_judged(change) && ratio->pooling)
            variances[count++] = ratio->uncertainty.variance / ratio->pooling;
    }
    /* The mean of a sample variance lies above its median. */
    double typical = st_quantile(variances, count, 0.6);

    for (struct st_change *change = comparison->changes; change < end; change++) {
        struct st_ratio *ratio = ratio_of(change, aspect);
        if (!ratio->pooling || count < FEWEST_TO_BORROW_FROM)
            continue;
        const struct st_uncertainty *own = &ratio->uncertainty;
        double blend =
            (own->variance * own->freedom + typical * ratio->pooling * borrowed_freedom) /
            (own->freedom + borrowed_freedom);
        /* A noisy row keeps its own figure. */
        ratio->shared =
            (struct st_uncertainty){fmax(own->variance, blend), own->freedom + borrowed_freedom};
    }
}

static double student_reach(const struct st_uncertainty *uncertainty, double risk)
{
    unsigned freedom = (unsigned)fmin(fmax(round(uncertainty->freedom), 1), MOST_FREEDOM);
    return uncertainty->freedom ? st_student_t(freedom, risk) * sqrt(uncertainty->variance) : NAN;
}

/* A quiet row among noisy ones does better on its own. */
static double reach_of(const struct st_ratio *ratio, double risk)
{
    return fmin(student_reach(&ratio->uncertainty, risk), student_reach(&ratio->shared, risk));
}

static void set_interval(struct st_change *change, enum st_aspect aspect, double risk)
{
    struct st_estimate *estimate = &change->of[aspect];
    const struct st_ratio *ratio = &estimate->ratio, *rest = &change->against_rest;
    if (!(ratio->uncertainty.freedom > 0))
        return;
    double reach = reach_of(ratio, risk), low = ratio->log - reach, high = ratio->log + reach;
    /* Against the other steps, the speed of each run cancels. They may have changed as well, so
     * that narrows the interval no further than to what the row would have if it were the only one.
     */
    if (aspect == ST_TYPICAL && rest->pooling) {
        double alone = reach_of(ratio, 1 - ST_CONFIDENCE), rest_reach = reach_of(rest, risk);
        low = fmax(low, fmin(ratio->log - alone, rest->log - rest_reach));
        high = fmin(high, fmax(ratio->log + alone, rest->log + rest_reach));
    }
    estimate->low = expm1(low);
    estimate->high = expm1(high);
}

static enum st_verdict by_interval(const struct st_estimate *estimate, double threshold,
                                   double margin)
{
    /* Rounding must not carry a change of exactly the threshold over it. */
    if (!(fabs(estimate->change) > threshold + 1e-12))
        return ST_VERDICT_SAME;
    if (estimate->low > margin)
        return ST_VERDICT_SLOWER;
    return estimate->high < -margin ? ST_VERDICT_FASTER : ST_VERDICT_UNSURE;
}

static enum st_verdict judge_tail(const struct st_change *change, const struct st_change *root,
                                  double threshold)
{
    const struct st_estimate *tail = &change->of[ST_TAIL];
    double iteration = fmax(root->of[ST_TYPICAL].amount[ST_OLD], 0);
    if (!iteration)
        iteration = root->of[ST_TOTAL].amount[ST_OLD];
    if (fabs(tail->amount[ST_NEW] - tail->amount[ST_OLD]) <= threshold * iteration)
        return ST_VERDICT_SAME;
    enum st_verdict verdict = by_interval(tail, threshold, threshold);
    return verdict != ST_VERDICT_UNSURE || tail->change > suspicious_tail ? verdict
                                                                          : ST_VERDICT_SAME;
}

static enum st_verdict judge_aspect(const struct st_change *change, const struct st_change *root,
                                    enum st_aspect aspect, double threshold)
{
    const struct st_estimate *estimate = &change->of[aspect];
    enum st_verdict verdict = aspect == ST_TAIL ? judge_tail(change, root, threshold)
                                                : by_interval(estimate, threshold, 0);
    bool stands_alone = aspect == ST_TYPICAL || isnan(change->of[ST_TYPICAL].change);
    if (verdict == ST_VERDICT_SAME || estimate->excuse == ST_THE_MACHINE)
        return ST_VERDICT_SAME;
    if (estimate->excuse && (verdict == ST_VERDICT_SLOWER || stands_alone))
        return ST_VERDICT_UNSURE;
    /* The typical iteration speaks for the row, unless there is a sign of something worse. */
    bool is_weak = estimate->excuse || (verdict == ST_VERDICT_UNSURE && estimate->change < 0);
    return is_weak && !stands_alone ? ST_VERDICT_SAME : verdict;
}

static int gravity_of(const struct st_estimate *estimate)
{
    if (estimate->verdict == ST_VERDICT_UNSURE)
        return estimate->change > 0 ? 3 : 1;
    return estimate->verdict == ST_VERDICT_SLOWER   ? 4
           : estimate->verdict == ST_VERDICT_FASTER ? 2
                                                    : 0;
}

static void judge(struct st_change *change, const struct st_change *root, double threshold)
{
    for (enum st_aspect aspect = 0; aspect < ST_MEAN; aspect++) {
        change->of[aspect].verdict = judge_aspect(change, root, aspect, threshold);
        if (gravity_of(&change->of[aspect]) > gravity_of(&change->of[change->aspect]))
            change->aspect = aspect;
    }
    change->verdict = change->of[change->aspect].verdict;
    double high = fmin(change->of[ST_TYPICAL].high, change->of[ST_TOTAL].high);
    if (change == root && !change->loop->implicit && change->verdict == ST_VERDICT_SAME &&
        high > threshold + widest_blind_spot)
        change->verdict = ST_VERDICT_UNSURE;
}

/* The rows share the risk (Bonferroni): a part of it equally, and the rest by their time. */
static double weight_of(const struct st_change *change, size_t tested)
{
    return change->share + 1 / (double)tested;
}

static size_t set_intervals(struct st_comparison *comparison)
{
    struct st_change *end = ST_END(comparison->changes, comparison->count);
    size_t tested = 0;
    double weights = 1;
    for (const struct st_change *change = comparison->changes; change < end; change++) {
        if (is_judged(change) && change->of[ST_TOTAL].ratio.uncertainty.freedom > 0) {
            tested++;
            weights += change->share;
        }
    }
    for (struct st_change *change = comparison->changes; change < end; change++) {
        double part = tested ? fmin(weight_of(change, tested) / weights, 1) : 1;
        for (enum st_aspect aspect = 0; aspect < ST_ASPECTS; aspect++)
            if (change->verdict != ST_VERDICT_TINY)
                set_interval(change, aspect, part * (1 - ST_CONFIDENCE));
    }
    return tested;
}

bool st_give_verdicts(struct st_comparison *comparison)
{
    comparison->verdict = ST_VERDICT_UNSURE;
    if (!comparison->count)
        return true;
    double *work = calloc(comparison->count, sizeof *work);
    if (!work)
        return false;
    for (int aspect = 0; aspect <= AGAINST_REST; aspect++)
        borrow_strength(comparison, aspect, work);
    free(work);
    size_t tested = set_intervals(comparison);

    double threshold = comparison->options.threshold;
    struct st_change *root = comparison->changes, *end = ST_END(root, comparison->count);
    for (struct st_change *change = root; change < end; change++) {
        root = change->loop == root->loop ? root : change;
        change->aspect = isnan(change->of[ST_TYPICAL].change) ? ST_TOTAL : ST_TYPICAL;
        for (enum st_aspect aspect = 0; aspect < ST_MEAN; aspect++)
            change->of[aspect].verdict = change->verdict;
        if (is_judged(change))
            judge(change, root, threshold);
        comparison->verdicts[change->verdict]++;
        comparison->doubts += st_is_in_doubt(change, threshold);
    }
    if (comparison->verdicts[ST_VERDICT_SLOWER])
        comparison->verdict = ST_VERDICT_SLOWER;
    else if (tested && !comparison->doubts)
        comparison->verdict = ST_VERDICT_SAME;
    return true;
}
