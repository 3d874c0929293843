#include "process/shared/judge.h"

#include "process/shared/baseline.h"
#include "process/shared/cause.h"
#include "process/shared/seen.h"

/* A suspect has this part of the excess. Workers and waits can make them more than ten. */
#define LEAST_PART 0.1
enum { MOST_SUSPECTS = 16 };

struct suspects {
    struct suspect {
        const struct st_seen_row *seen;
        double excess_ns;
        bool comes_last;
    } items[MOST_SUSPECTS];
    size_t count;
};

static bool stays_ahead(const struct suspect *known, const struct suspect *newcomer)
{
    return known->comes_last != newcomer->comes_last ? newcomer->comes_last
                                                     : known->excess_ns >= newcomer->excess_ns;
}

static void add_suspect(struct suspects *suspects, struct suspect suspect)
{
    size_t at = suspects->count;
    while (at > 0 && !stays_ahead(&suspects->items[at - 1], &suspect))
        at--;
    ST_INSERT(suspects->items, suspects->count, at, &suspect);
}

static bool lies_within(const struct st_loop_state *loop_state, uint32_t row, uint32_t ancestor)
{
    while (row != ancestor && row)
        row = loop_state->rows[row].parent;
    return row == ancestor;
}

static bool is_beside(const struct suspect *suspect)
{
    return suspect->seen->by_workers || suspect->seen->is_added;
}

/* A step that waits for workers leaps with them, and the excess is theirs. Time that was added may
 * overlap anything, so it is only blamed in the place of such a step. */
static void pass_on_to_workers(const struct st_loop_state *loop_state, struct suspects *suspects)
{
    struct suspect *end = suspects->items + suspects->count;
    for (struct suspect *inner = suspects->items; inner < end; inner++) {
        bool was_awaited = false;
        for (struct suspect *outer = suspects->items; is_beside(inner) && outer < end; outer++) {
            if (!is_beside(outer) && lies_within(loop_state, inner->seen->row, outer->seen->row)) {
                was_awaited |= outer->excess_ns > inner->excess_ns / 2;
                outer->excess_ns -= inner->excess_ns;
            }
        }
        if (inner->seen->is_added && !was_awaited)
            inner->excess_ns = 0;
    }
}

static const char *object_to_blame(const struct st_loop_state *loop_state,
                                   const struct st_seen *seen, const struct suspect *suspect)
{
    const struct st_seen_row *found = NULL;
    for (const struct st_seen_row *row = seen->rows; row < seen->rows + seen->row_count; row++)
        if (row->object && (double)row->object_leap_ns > suspect->excess_ns / 2 &&
            lies_within(loop_state, suspect->seen->row, row->row) &&
            (!found || lies_within(loop_state, row->row, found->row)))
            found = row;
    return found ? found->object : NULL;
}

static void blame(const struct st_loop_state *loop_state, const struct st_seen *seen,
                  struct st_outlier *outlier)
{
    double excess_ns = st_outlier_excess_ns(outlier), least_ns = LEAST_PART * excess_ns,
           work_ns = 0;
    struct suspects found = {0}, ranked = {0};
    for (const struct st_seen_row *row = seen->rows; row < seen->rows + seen->row_count; row++) {
        double ns = st_baseline_row_excess_ns(loop_state, row);
        if (ns >= least_ns)
            add_suspect(&found, (struct suspect){row, ST_MIN(ns, excess_ns), false});
    }
    pass_on_to_workers(loop_state, &found);
    for (size_t i = 0; i < found.count; i++)
        if (!st_loop_state_row_waits(loop_state, found.items[i].seen->row))
            work_ns += ST_MAX(found.items[i].excess_ns, 0);
    for (struct suspect *suspect = found.items; suspect < found.items + found.count; suspect++) {
        suspect->comes_last =
            work_ns >= excess_ns / 2 && st_loop_state_row_waits(loop_state, suspect->seen->row);
        if (suspect->excess_ns >= least_ns)
            add_suspect(&ranked, *suspect);
    }

    outlier->blamed_count = ST_MIN(ranked.count, ST_BLAMED);
    for (size_t i = 0; i < outlier->blamed_count; i++) {
        const struct st_seen_row *row = ranked.items[i].seen;
        outlier->blamed[i] = (struct st_blame){row->row,
                                               ranked.items[i].excess_ns,
                                               row->calls,
                                               st_baseline_is_first_call(loop_state, row),
                                               object_to_blame(loop_state, seen, &ranked.items[i]),
                                               row->first_inner,
                                               row->last_inner};
    }
}

/* The kernel's figures are those of the loop's thread, and say nothing of what a worker did. A rank
 * that waits for another may yield its CPU, which looks like losing it and delays nothing. */
static enum st_slowdown cause_with(const struct st_loop_state *loop_state,
                                   const struct st_seen *seen, double excess_ns, uint32_t blamed)
{
    enum st_slowdown cause = st_cause_of(loop_state, seen, excess_ns);
    bool waits = blamed != ST_NONE && st_loop_state_row_waits(loop_state, blamed);
    if (waits && (cause != ST_SLOW_PREEMPTED || loop_state->run_state->rules.has_peers))
        return ST_SLOW_WAITING;
    if (cause == ST_SLOW_PREEMPTED || blamed == ST_NONE)
        return cause;
    for (const struct st_seen_row *row = seen->rows; row < seen->rows + seen->row_count; row++)
        if (row->row == blamed && row->by_workers)
            return seen->has_os ? ST_SLOW_WAITING : ST_SLOW_UNKNOWN;
    return cause;
}

bool st_judge_iteration(struct st_loop_state *loop_state, const struct st_seen *seen)
{
    struct st_watch *watch = loop_state->watch;
    const struct st_baseline *baseline = &watch->baseline;
    double margin_ns = st_baseline_margin_ns(baseline), duration_ns = (double)seen->duration_ns;
    if (duration_ns <= baseline->usual_ns.median + margin_ns)
        return false;
    double excess_ns = st_baseline_excess_ns(loop_state, seen);
    if (excess_ns <= margin_ns)
        return false;

    struct st_outlier *outlier = &watch->verdict;
    if (!st_seen_make_whole(loop_state, seen) || !st_hits_copy(&outlier->hits, &seen->hits) ||
        !ST_RESERVE(outlier->typical_tallies, watch->typical_capacity, seen->tally_count)) {
        st_run_state_check(loop_state->run_state, false);
        return false;
    }
    for (size_t i = 0; i < seen->tally_count; i++)
        outlier->typical_tallies[i] = st_baseline_tally(loop_state, &seen->tallies[i]);
    outlier->typical_ns = duration_ns - excess_ns;
    outlier->spread_ns = baseline->residue_ns.spread;
    outlier->rank = -1;
    blame(loop_state, seen, outlier);
    outlier->cause = cause_with(loop_state, seen, excess_ns, st_first_blamed(outlier));
    if (outlier->cause == ST_SLOW_PREEMPTED)
        outlier->blamed_count = 0;
    return true;
}

uint32_t st_judge_miss(const struct st_loop_state *loop_state, const struct st_seen *seen,
                       enum st_slowdown *cause)
{
    const struct st_recent *usual = &loop_state->watch->baseline.usual_ns;
    double budget_ns = (double)loop_state->policy.budget_ns, work_ns = (double)seen->duration_ns;
    bool usually_misses = !usual->count || usual->median > budget_ns;
    struct suspect most[2] = {0}; /* of working rows, and of all */
    for (const struct st_seen_row *row = seen->rows; row < seen->rows + seen->row_count; row++) {
        if (row->is_added)
            continue;
        struct suspect suspect = {row, row->judged_ns, false};
        if (!usually_misses && !st_baseline_is_occasional(loop_state, row->row))
            suspect.excess_ns = st_baseline_row_excess_ns(loop_state, row);
        /* A worker's time is also that of the step that waits for it. */
        suspect.excess_ns *= row->by_workers ? 2 : 1;
        bool waits = st_loop_state_row_waits(loop_state, row->row);
        work_ns -= waits && !row->by_workers ? row->judged_ns : 0;
        for (int among = waits; among < 2; among++)
            if (!most[among].seen || suspect.excess_ns > most[among].excess_ns)
                most[among] = suspect;
    }
    const struct st_seen_row *chosen = most[work_ns <= budget_ns].seen;
    uint32_t row = chosen ? chosen->row : 0;
    *cause = cause_with(loop_state, seen,
                        (double)seen->duration_ns - (usually_misses ? 0 : usual->median), row);
    return *cause == ST_SLOW_PREEMPTED ? ST_NONE : row;
}
