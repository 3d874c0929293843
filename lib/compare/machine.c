#include "compare/machine.h"

#include <math.h>
#include <stdlib.h>

#include "compare/noise.h"

enum { FEWEST_TO_SHOW_SPEED = 3 };

/* The machine's part in a row is only known roughly, so it gets the benefit of this factor. */
static const double leeway = 2;

/* The innermost steps that run all the time. They show what the machine did. */
struct witnesses {
    const struct st_change **changes;
    size_t count;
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
            witnesses->changes[witnesses->count++] = &changes[i];
        last_row = changes[i].row;
    }
}

static double rise_of(const struct st_change *change, enum st_aspect aspect, enum st_side slow)
{
    return change->of[aspect].amount[slow] - change->of[aspect].amount[!slow];
}

static double above_typical(const struct st_change *change, enum st_aspect aspect,
                            enum st_side side)
{
    return change->of[aspect].amount[side] - change->of[ST_TYPICAL].amount[side];
}

/* The witness within the row, if any, that rose most. It cannot speak for the machine. */
static const struct st_change *suspect_in(const struct st_change *change, enum st_aspect aspect,
                                          enum st_side slow, const struct witnesses *witnesses)
{
    const struct st_change *suspect = NULL;
    for (size_t i = 0; i < witnesses->count; i++) {
        const struct st_change *witness = witnesses->changes[i];
        if (witness->row >= change->row && witness->row < change->loop->rows[change->row].end &&
            (!suspect || rise_of(witness, aspect, slow) > rise_of(suspect, aspect, slow)))
            suspect = witness;
    }
    return suspect;
}

/* Most of the others had hitches as long, and lost about as much to hitches for their time. For a
 * total, it is enough that they grew too. */
static bool is_like_others(const struct st_change *change, enum st_aspect aspect, enum st_side slow,
                           const struct witnesses *witnesses)
{
    const struct st_change *suspect = suspect_in(change, aspect, slow, witnesses);
    double typical_ns = 0, hit_ns = 0, lost_ns = 0, total_ns = 0, rise_ns = 0;
    for (size_t i = 0; i < witnesses->count; i++) {
        const struct st_change *other = witnesses->changes[i];
        if (other == suspect)
            continue;
        double ns = other->of[ST_TYPICAL].amount[slow];
        typical_ns += ns;
        if (leeway * (other->longest_ns[slow] - ns) >= above_typical(change, ST_TAIL, slow))
            hit_ns += ns;
        lost_ns += above_typical(other, ST_TOTAL, slow);
        total_ns += other->of[ST_TOTAL].amount[!slow];
        /* A step that the code sped up must not hide what it lost to the machine. */
        rise_ns += rise_of(other, ST_TOTAL, slow) - fmin(rise_of(other, ST_TYPICAL, slow), 0);
    }
    if (aspect == ST_TOTAL && leeway * rise_ns / total_ns >= rise_of(change, ST_TOTAL, slow) /
                                                                 change->of[ST_TOTAL].amount[!slow])
        return true;
    return hit_ns > typical_ns / 2 &&
           leeway * leeway * lost_ns / typical_ns >=
               above_typical(change, ST_TOTAL, slow) / change->of[ST_TYPICAL].amount[slow];
}

static enum st_excuse excuse_for(const struct st_change *change, enum st_aspect aspect,
                                 const struct witnesses *witnesses)
{
    enum st_side slow = change->of[aspect].change > 0 ? ST_NEW : ST_OLD;
    /* Where most iterations lose the CPU, the median moves too. Which steps lost it is not known.
     */
    double stretch = log1p(-change->usual_loss[!slow]) - log1p(-change->usual_loss[slow]);
    if (leeway * stretch >= fabs(log1p(change->of[aspect].change)) && stretch > 0)
        return ST_MAYBE_THE_MACHINE;
    if (aspect == ST_TYPICAL)
        return ST_NO_EXCUSE;
    bool is_tail = aspect == ST_TAIL, is_rare = isnan(change->of[ST_TYPICAL].change);
    double rise_ns = rise_of(change, aspect, slow) * (is_tail ? ST_TAIL_SHARE : 1);
    double lost_ns = change->lost_ns[slow] - (is_tail ? 0 : change->lost_ns[!slow]);
    bool stutters = leeway * (change->stutter_ns[slow] - change->stutter_ns[!slow]) >= rise_ns;
    if (leeway * lost_ns * (is_rare ? change->share : 1) >= rise_ns && !stutters)
        return is_rare ? ST_MAYBE_THE_MACHINE : ST_THE_MACHINE;
    return is_like_others(change, aspect, slow, witnesses) ? ST_MAYBE_THE_MACHINE : ST_NO_EXCUSE;
}

static double median_of(double *x, size_t count)
{
    /* Of an even number, the second call rounds down to the upper of the two in the middle. */
    double upper = ((double)count + 0.5) / 2 / (double)(count - 1);
    return (st_quantile(x, count, 0.5) + st_quantile(x, count, upper)) / 2;
}

/* `work` has room for the changes and the runs. */
static void compare_with_rest(struct st_change *changes, size_t count,
                              const struct st_compared_run *runs, size_t run_count,
                              const double *typical_ns, const struct witnesses *witnesses,
                              double *work)
{
    double *slowness = work + count;
    for (size_t run = 0; run < run_count; run++) {
        for (size_t i = 0; i < witnesses->count; i++) {
            size_t at = witnesses->changes[i] - changes;
            work[i] = typical_ns[at * run_count + run] / changes[at].of[ST_TYPICAL].amount[ST_OLD];
        }
        slowness[run] = median_of(work, witnesses->count);
    }
    for (size_t i = 0; i < count; i++) {
        struct st_moments logs[ST_SIDES] = {0};
        if (!is_measured(&changes[i]) || !changes[i].of[ST_TYPICAL].ratio.pooling)
            continue;
        for (size_t run = 0; run < run_count; run++)
            if (runs[run].loop)
                st_moments_add(&logs[runs[run].side],
                               log(typical_ns[i * run_count + run] / slowness[run]));
        struct st_ratio ratio = st_noise_between(logs);
        /* A time of 0 has no logarithm. */
        if (isfinite(ratio.log) && isfinite(ratio.uncertainty.variance))
            changes[i].against_rest = ratio;
    }
}

bool st_allow_for_machine(struct st_change *changes, size_t count,
                          const struct st_compared_run *runs, size_t run_count,
                          const double *typical_ns)
{
    struct witnesses witnesses = {.changes = calloc(count + 1, sizeof *witnesses.changes)};
    double *work = calloc(count + run_count, sizeof *work);
    bool ok = witnesses.changes && work;
    if (ok)
        call_witnesses(&witnesses, changes, count);
    if (witnesses.count >= FEWEST_TO_SHOW_SPEED)
        compare_with_rest(changes, count, runs, run_count, typical_ns, &witnesses, work);
    for (struct st_change *change = changes; ok && change < changes + count; change++)
        for (enum st_aspect aspect = ST_TYPICAL; aspect <= ST_TOTAL; aspect++)
            if (change->verdict == ST_VERDICT_SAME && !change->gpu)
                change->of[aspect].excuse = excuse_for(change, aspect, &witnesses);
    free(witnesses.changes);
    free(work);
    return ok;
}
