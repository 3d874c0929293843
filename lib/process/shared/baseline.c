#include "process/shared/baseline.h"

#include <math.h>
#include <stdlib.h>

/* Less is within an interrupt's reach, and too little to pay for a verdict. */
#define LEAST_MARGIN_NS 5000.0
#define LEAST_RISE 0.25
#define LEAST_OCCASIONAL_RISE 0.5
#define SPREADS 5

enum { PRESENCE_BITS = 32, FEW_CALLS = 3 };

static uint32_t presence(const struct st_baseline *baseline, const struct st_row_baseline *row)
{
    uint64_t age = baseline->iterations - row->presence_at;
    return age < PRESENCE_BITS ? row->presence << age : 0;
}

bool st_baseline_is_occasional(const struct st_loop_state *loop_state, uint32_t row)
{
    const struct st_baseline *baseline = &loop_state->watch->baseline;
    const struct st_row_baseline *own = loop_state->rows[row].baseline;
    return !own || 2 * (uint64_t)__builtin_popcount(presence(baseline, own)) <
                       ST_MIN(baseline->iterations, PRESENCE_BITS);
}

static struct st_recent **recent_of(struct st_loop_state *loop_state, const struct st_tally *tally)
{
    return tally->is_quantity ? &loop_state->watch->baseline.quantities[tally->index]
                              : &loop_state->values[tally->index].recent;
}

double st_baseline_tally(struct st_loop_state *loop_state, const struct st_tally *tally)
{
    const struct st_recent *recent = *recent_of(loop_state, tally);
    return recent && recent->count ? recent->median : NAN;
}

bool st_baseline_learn_rows(struct st_loop_state *loop_state, const struct st_seen *seen,
                            bool typical)
{
    struct st_baseline *baseline = &loop_state->watch->baseline;
    baseline->iterations += typical;
    for (const struct st_seen_row *row = seen->rows; row < seen->rows + seen->row_count; row++) {
        struct st_row_baseline **own = &loop_state->rows[row->row].baseline;
        if (!typical && !st_baseline_is_occasional(loop_state, row->row))
            continue;
        if (!*own && !(*own = calloc(1, sizeof **own)))
            return false;
        st_recent_add(&(*own)->self_ns, row->judged_ns);
        (*own)->presence = presence(baseline, *own) | typical;
        (*own)->presence_at = baseline->iterations;
    }
    for (size_t i = 0; typical && i < seen->tally_count; i++) {
        struct st_recent **recent = recent_of(loop_state, &seen->tallies[i]);
        if (!*recent && !(*recent = calloc(1, sizeof **recent)))
            return false;
        st_recent_add(*recent, seen->tallies[i].sum);
    }
    return true;
}

/* The first iterations are in the baseline when they are judged, so one call may be the row's own.
 */
static bool knows_row(const struct st_loop_state *loop_state, const struct st_seen_row *seen)
{
    const struct st_row_baseline *own = loop_state->rows[seen->row].baseline;
    return own && (own->self_ns.count > 1 || own->self_ns.median != seen->judged_ns);
}

bool st_baseline_is_first_call(const struct st_loop_state *loop_state,
                               const struct st_seen_row *seen)
{
    return seen->earlier_ns < 0 && !knows_row(loop_state, seen);
}

double st_baseline_row_excess_ns(const struct st_loop_state *loop_state,
                                 const struct st_seen_row *seen)
{
    const struct st_recent *own =
        knows_row(loop_state, seen) ? &loop_state->rows[seen->row].baseline->self_ns : NULL;
    double typical_ns = own ? own->median : ST_MAX(seen->earlier_ns, 0);
    double excess_ns = seen->judged_ns - typical_ns;
    if (!st_baseline_is_occasional(loop_state, seen->row))
        return excess_ns;
    double scatter_ns = own && own->count >= FEW_CALLS
                            ? ST_MAX(LEAST_OCCASIONAL_RISE * typical_ns, SPREADS * own->spread)
                            : typical_ns;
    return excess_ns > scatter_ns ? excess_ns : 0;
}

static bool is_own_time(const struct st_seen_row *row)
{
    return !row->by_workers && !row->is_added;
}

static double residue_ns(const struct st_loop_state *loop_state, const struct st_seen *seen)
{
    double ns = (double)seen->duration_ns;
    for (const struct st_seen_row *row = seen->rows; row < seen->rows + seen->row_count; row++)
        if (is_own_time(row))
            ns -= row->judged_ns - st_baseline_row_excess_ns(loop_state, row);
    return ns;
}

/* What a typical iteration has beyond its rows' medians. After a change of pace the residues are
 * out of date until those medians have followed, so the iterations' own level bounds them. */
static double usual_residue_ns(const struct st_loop_state *loop_state, const struct st_seen *seen)
{
    const struct st_baseline *baseline = &loop_state->watch->baseline;
    double most_ns = st_recent_level(&baseline->usual_ns);
    for (const struct st_seen_row *row = seen->rows; row < seen->rows + seen->row_count; row++)
        if (is_own_time(row) && !st_baseline_is_occasional(loop_state, row->row))
            most_ns -= row->judged_ns - st_baseline_row_excess_ns(loop_state, row);
    return ST_MAX(ST_MIN(baseline->residue_ns.median, most_ns), 0);
}

double st_baseline_excess_ns(const struct st_loop_state *loop_state, const struct st_seen *seen)
{
    double usual_ns = usual_residue_ns(loop_state, seen);
    return ST_MIN(residue_ns(loop_state, seen) - usual_ns, (double)seen->duration_ns);
}

void st_baseline_learn_duration(struct st_loop_state *loop_state, const struct st_seen *seen)
{
    struct st_baseline *baseline = &loop_state->watch->baseline;
    double usual_ns = (double)seen->duration_ns;
    for (const struct st_seen_row *row = seen->rows; row < seen->rows + seen->row_count; row++)
        if (is_own_time(row) && st_baseline_is_occasional(loop_state, row->row))
            usual_ns -= row->judged_ns;
    st_recent_add(&baseline->usual_ns, usual_ns);
    st_recent_add(&baseline->residue_ns, residue_ns(loop_state, seen));
}

double st_baseline_margin_ns(const struct st_baseline *baseline)
{
    double ns =
        ST_MAX(LEAST_RISE * baseline->usual_ns.median, SPREADS * baseline->residue_ns.spread);
    return ST_MAX(ns, LEAST_MARGIN_NS);
}

static void forget(struct st_recent *recent)
{
    if (recent)
        *recent = (struct st_recent){0};
}

void st_baseline_restart(struct st_loop_state *loop_state)
{
    struct st_baseline *baseline = &loop_state->watch->baseline;
    for (uint32_t row = 0; row < loop_state->row_index.count; row++)
        if (!st_baseline_is_occasional(loop_state, row))
            forget(&loop_state->rows[row].baseline->self_ns);
    for (uint32_t value = 0; value < loop_state->value_index.count; value++)
        forget(loop_state->values[value].recent);
    for (size_t quantity = 0; quantity < ST_MOST_QUANTITIES; quantity++)
        forget(baseline->quantities[quantity]);
    forget(&baseline->usual_ns);
    forget(&baseline->residue_ns);
}
