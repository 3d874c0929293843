#include "analyse/machine.h"

#include <math.h>
#include <stdlib.h>

#include "analyse/noise.h"

enum { FEWEST_WITNESSES = 3 };

/* The machine's part in a row is only known roughly, so it gets the benefit of this factor. */
static const double leeway = 2;

/* The innermost steps that run all the time, and what their medians say of the machine. */
struct witnesses {
    size_t *changes, count;
    double *work;
    double extra_share;        /* the time above the typical, as a share of that: new less old */
    double hitch_ns[ST_SIDES]; /* the tail less the typical time */
};

static bool is_measured(const struct st_change *change)
{
    return change->verdict == ST_VERDICT_SAME && change->of[ST_TYPICAL].ratio.uncertainty.freedom;
}

static void call_witnesses(struct witnesses *witnesses, const struct st_change *changes,
                           size_t count)
{
    uint32_t last_row = ST_NONE;
    for (size_t i = count; i-- > 0;) {
        if (!is_measured(&changes[i]))
            continue;
        if (last_row >= changes[i].loop->rows[changes[i].row].end)
            witnesses->changes[witnesses->count++] = i;
        last_row = changes[i].row;
    }
    if (witnesses->count < FEWEST_WITNESSES)
        witnesses->count = 0;
}

/* NaN if there are none. */
static double median_of(double *x, size_t count)
{
    /* Of an even number, the second call rounds down to the upper of the two in the middle. */
    double upper = count > 1 ? ((double)count + 0.5) / 2 / (double)(count - 1) : 0;
    return (st_quantile(x, count, 0.5) + st_quantile(x, count, upper)) / 2;
}

static void hear_of_hitches(struct witnesses *witnesses, const struct st_change *changes)
{
    for (size_t i = 0; i < witnesses->count; i++) {
        const struct st_estimate *of = changes[witnesses->changes[i]].of;
        witnesses->work[i] = of[ST_TOTAL].amount[ST_NEW] / of[ST_TYPICAL].amount[ST_NEW] -
                             of[ST_TOTAL].amount[ST_OLD] / of[ST_TYPICAL].amount[ST_OLD];
    }
    witnesses->extra_share = median_of(witnesses->work, witnesses->count);
    for (enum st_side side = ST_OLD; side < ST_SIDES; side++) {
        for (size_t i = 0; i < witnesses->count; i++) {
            const struct st_estimate *of = changes[witnesses->changes[i]].of;
            witnesses->work[i] = fmax(of[ST_TAIL].amount[side] - of[ST_TYPICAL].amount[side], 0);
        }
        witnesses->hitch_ns[side] = median_of(witnesses->work, witnesses->count);
    }
}

static enum st_excuse excuse_for(const struct st_change *change, enum st_aspect aspect,
                                 const struct witnesses *witnesses)
{
    const double *amount = change->of[aspect].amount, *total = change->of[ST_TOTAL].amount;
    enum st_side slow = amount[ST_NEW] > amount[ST_OLD] ? ST_NEW : ST_OLD, fast = !slow;
    bool is_tail = aspect == ST_TAIL, is_rare = isnan(change->of[ST_TYPICAL].change);
    double rise_ns = (amount[slow] - amount[fast]) * (is_tail ? ST_TAIL_SHARE : 1);

    double lost_ns = change->lost_ns[slow] - (is_tail ? 0 : change->lost_ns[fast]);
    bool stutters = leeway * (change->stutter_ns[slow] - change->stutter_ns[fast]) >= rise_ns;
    if (leeway * lost_ns * (is_rare ? change->share : 1) >= rise_ns && !stutters)
        return is_rare ? ST_MAYBE_THE_MACHINE : ST_THE_MACHINE;

    /* Where no cause is known: the other steps lost time too, and in hitches as long. */
    double extra_ns = (slow == ST_NEW ? 1 : -1) * witnesses->extra_share * total[fast];
    bool is_like_others = !is_tail || amount[slow] - change->of[ST_TYPICAL].amount[slow] <=
                                          leeway * witnesses->hitch_ns[slow];
    bool is_enough = is_tail ? extra_ns > 0 : leeway * extra_ns >= rise_ns;
    return is_enough && is_like_others ? ST_MAYBE_THE_MACHINE : ST_NO_EXCUSE;
}

static void compare_with_rest(struct st_change *changes, size_t count,
                              const struct st_compared_run *runs, size_t run_count,
                              const double *typical_ns, const struct witnesses *witnesses)
{
    double *slowness = witnesses->work + count;
    for (size_t run = 0; run < run_count; run++) {
        for (size_t i = 0; i < witnesses->count; i++) {
            size_t at = witnesses->changes[i];
            witnesses->work[i] =
                typical_ns[at * run_count + run] / changes[at].of[ST_TYPICAL].amount[ST_OLD];
        }
        slowness[run] = median_of(witnesses->work, witnesses->count);
    }
    for (size_t i = 0; i < count; i++) {
        struct st_moments logs[ST_SIDES] = {0};
        if (!is_measured(&changes[i]) || !changes[i].of[ST_TYPICAL].ratio.pooling)
            continue;
        for (size_t run = 0; run < run_count; run++)
            if (runs[run].loop)
                st_moments_add(&logs[runs[run].side],
                               log(typical_ns[i * run_count + run] / slowness[run]));
        changes[i].against_rest = st_noise_between(logs);
    }
}

bool st_allow_for_machine(struct st_change *changes, size_t count,
                          const struct st_compared_run *runs, size_t run_count,
                          const double *typical_ns)
{
    struct witnesses witnesses = {.changes = calloc(count + 1, sizeof *witnesses.changes),
                                  .work = calloc(count + run_count, sizeof *witnesses.work)};
    bool ok = witnesses.changes && witnesses.work;
    if (ok) {
        call_witnesses(&witnesses, changes, count);
        hear_of_hitches(&witnesses, changes);
    }
    if (witnesses.count)
        compare_with_rest(changes, count, runs, run_count, typical_ns, &witnesses);
    for (struct st_change *change = changes; ok && change < changes + count; change++)
        for (enum st_aspect aspect = ST_TAIL; aspect <= ST_TOTAL && !change->gpu; aspect++)
            change->of[aspect].excuse = excuse_for(change, aspect, &witnesses);
    free(witnesses.changes);
    free(witnesses.work);
    return ok;
}
