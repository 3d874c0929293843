#include "process/shared/watch.h"

#include <stdlib.h>

#include "process/shared/baseline.h"
#include "process/shared/judge.h"
#include "process/shared/seen.h"
#include "process/shared/streak.h"

/* Learning from one iteration in so much of the loop's time costs it about 0.3%. */
#define LEARNING_GAP_NS 100000.0
#define LEARNING_GAP_NS_A_ROW 20000.0

static void count_miss(struct st_loop_state *loop_state, const struct st_seen *seen)
{
    uint64_t over_ns = seen->duration_ns - loop_state->policy.budget_ns;
    enum st_slowdown cause;
    uint32_t row = st_judge_miss(loop_state, seen, &cause);
    for (int scope = 0; scope < ST_SCOPES; scope++) {
        struct st_budget *budget = &loop_state->in[scope].budget;
        uint64_t *streak = &loop_state->in[scope].miss_streak;
        *streak = seen->number == loop_state->after_miss ? *streak + 1 : 1;
        if (!budget->misses++ || seen->number < budget->first_miss)
            budget->first_miss = seen->number;
        if (*streak > budget->longest_streak) {
            budget->longest_streak = *streak;
            budget->streak_start = seen->number + 1 - *streak;
        }
        budget->over_ns += over_ns;
        budget->causes[cause]++;
    }
    loop_state->after_miss = seen->number + 1;
    st_pace_keep_miss(&loop_state->pace, &(struct st_miss){seen->number, seen->duration_ns, -1});
    if (row != ST_NONE) {
        loop_state->rows[row].misses.count++;
        loop_state->rows[row].misses.over_ns += over_ns;
    }
}

static size_t last_by_key(const struct st_watch *watch)
{
    size_t last = 0;
    uint64_t highest = 0;
    for (size_t i = 0; i < watch->sampled_count; i++) {
        uint64_t key = st_sample_key(watch->sampled[i].number);
        last = key > highest ? i : last;
        highest = ST_MAX(highest, key);
    }
    return last;
}

/* Without history there is no sample either, which bounds the memory of many loops. */
static bool sample(struct st_loop_state *loop_state, const struct st_seen *seen)
{
    struct st_watch *watch = loop_state->watch;
    if (~st_sample_key(seen->number) < loop_state->wanted.unsampled_keys)
        return true;
    if (!loop_state->rows[0].history) {
        loop_state->wanted.unsampled_keys = UINT64_MAX;
        return true;
    }
    size_t at = watch->sampled_count < ST_SAMPLED ? watch->sampled_count : watch->last_by_key;
    if (!ST_RESERVE(watch->sampled, watch->sampled_capacity, at + 1) ||
        !st_seen_make_whole(loop_state, seen))
        return false;
    watch->sampled_count += at == watch->sampled_count;
    if (!st_iteration_copy(&watch->sampled[at], &watch->verdict.whole)) {
        watch->sampled[at] = watch->sampled[--watch->sampled_count];
        watch->sampled[watch->sampled_count] = (struct st_iteration){0};
        return false;
    }
    if (watch->sampled_count == ST_SAMPLED) {
        watch->last_by_key = last_by_key(watch);
        loop_state->wanted.unsampled_keys =
            ~st_sample_key(watch->sampled[watch->last_by_key].number);
    }
    return true;
}

static bool judge(struct st_loop_state *loop_state, const struct st_seen *seen)
{
    struct st_watch *watch = loop_state->watch;
    return !st_judge_iteration(loop_state, seen) ||
           st_streak_add(&watch->streak, &watch->verdict, &watch->outliers);
}

/* How many of the first few are all far slower than those after them, as with cold caches. */
static size_t still_warming_up(const struct st_seen *seen)
{
    size_t count = ST_FIRST_BASELINE - 2;
    for (; count > 0; count--) {
        uint64_t shortest_ns = UINT64_MAX, longest_after_ns = 0;
        for (size_t i = 0; i < count; i++)
            shortest_ns = ST_MIN(shortest_ns, seen[i].duration_ns);
        for (size_t i = count; i < ST_FIRST_BASELINE; i++)
            longest_after_ns = ST_MAX(longest_after_ns, seen[i].duration_ns);
        if (!st_is_mild((double)shortest_ns, (double)longest_after_ns))
            break;
    }
    return count;
}

/* The first few make the baseline together, and are then judged by it. */
static bool start_baseline(struct st_loop_state *loop_state)
{
    struct st_watch *watch = loop_state->watch;
    if (++watch->unjudged < ST_FIRST_BASELINE)
        return true;
    size_t first = still_warming_up(watch->seen);
    bool whole = true;
    for (size_t i = first; i < ST_FIRST_BASELINE; i++)
        whole &= st_baseline_learn_rows(loop_state, &watch->seen[i], true);
    for (size_t i = first; i < ST_FIRST_BASELINE; i++)
        st_baseline_learn_duration(loop_state, &watch->seen[i]);
    for (size_t i = 0; i < ST_FIRST_BASELINE; i++)
        whole &= judge(loop_state, &watch->seen[i]);
    for (size_t i = 1; i < ST_FIRST_BASELINE; i++)
        st_seen_free(&watch->seen[i]);
    watch->unjudged = 0;
    watch->has_judged = true;
    return whole;
}

/* A minority of slow iterations must not join the baseline, which would flip if every second one
 * were slow. A clear majority must, or it would sink to the fastest of a wide scatter and stay
 * there. A stretch has no vote: it is measured against what came before it, until it is the new
 * pace. */
static bool teaches_baseline(struct st_watch *watch, uint64_t streak)
{
    enum { CLEAR_MAJORITY = 20 }; /* of 32 */
    if (streak < ST_SHORTEST_STRETCH)
        watch->were_slow = watch->were_slow << 1 | (streak > 0);
    return !streak || __builtin_popcount(watch->were_slow) >= CLEAR_MAJORITY;
}

/* A few quick iterations between stretches do not keep those from becoming the new pace. */
static bool is_new_pace(struct st_watch *watch, uint64_t number, uint64_t streak)
{
    if (streak < ST_SHORTEST_STRETCH)
        return false;
    if (streak == ST_SHORTEST_STRETCH) {
        bool resumes = number + 1 - streak - watch->after_stretch < ST_SHORTEST_STRETCH;
        watch->in_stretches = (resumes ? watch->in_stretches : 0) + streak - 1;
    }
    watch->after_stretch = number + 1;
    return ++watch->in_stretches >= ST_LONGEST_STRETCH;
}

static bool judge_and_learn(struct st_loop_state *loop_state, const struct st_seen *seen)
{
    struct st_watch *watch = loop_state->watch;
    bool whole = judge(loop_state, seen);
    uint64_t streak =
        st_streak_reaches(&watch->streak, seen->number + 1) * watch->streak.sums.count;
    bool typical = !(st_sample_key(seen->number) & loop_state->wanted.baseline_mask) &&
                   teaches_baseline(watch, streak);
    if (typical)
        st_baseline_learn_duration(loop_state, seen);
    whole &= st_baseline_learn_rows(loop_state, seen, typical);
    if (is_new_pace(watch, seen->number, streak)) {
        whole &= st_streak_enter(&watch->streak, &watch->outliers);
        watch->streak.sums.count = watch->in_stretches = 0;
        st_baseline_restart(loop_state);
    }
    return whole;
}

static void update_wanted(struct st_loop_state *loop_state, size_t figures)
{
    const struct st_baseline *baseline = &loop_state->watch->baseline;
    double usual_ns = ST_MAX(baseline->usual_ns.median, 1);
    double slow_ns = ST_MIN(usual_ns + st_baseline_margin_ns(baseline), (double)INT64_MAX);
    uint64_t budget_ns = loop_state->policy.budget_ns, every = 1;
    while (baseline->usual_ns.count == ST_RECENT &&
           (double)every * usual_ns < LEARNING_GAP_NS + LEARNING_GAP_NS_A_ROW * (double)figures)
        every *= 2;
    /* Other threads read these for every iteration, so they are left alone if they can be. */
    uint64_t longer_than_ns = budget_ns ? ST_MIN(budget_ns, (uint64_t)slow_ns) : (uint64_t)slow_ns;
    if (loop_state->wanted.longer_than_ns != longer_than_ns)
        loop_state->wanted.longer_than_ns = longer_than_ns;
    if (loop_state->wanted.baseline_mask != every - 1)
        loop_state->wanted.baseline_mask = every - 1;
}

bool st_watch_see(struct st_loop_state *loop_state, const struct st_iteration_sums *sums,
                  uint64_t number, uint64_t duration_ns, const struct st_os_usage *os,
                  const struct st_hits *hits)
{
    if (!loop_state->watch && !(loop_state->watch = calloc(1, sizeof *loop_state->watch)))
        return false;
    struct st_watch *watch = loop_state->watch;
    struct st_seen *seen = &watch->seen[watch->unjudged];
    seen->number = number;
    seen->duration_ns = duration_ns;
    seen->has_os = os != NULL;
    if (os)
        seen->os = *os;
    if (!st_seen_take(loop_state, sums, seen) || !st_hits_copy(&seen->hits, hits))
        return false;
    size_t figures = seen->row_count + seen->tally_count;
    if (loop_state->policy.budget_ns && duration_ns > loop_state->policy.budget_ns)
        count_miss(loop_state, seen);
    bool whole = sample(loop_state, seen);
    whole &= watch->baseline.usual_ns.count ? judge_and_learn(loop_state, seen)
                                            : start_baseline(loop_state);
    update_wanted(loop_state, figures);
    return whole;
}

void st_watch_free(struct st_watch *watch)
{
    if (!watch)
        return;
    for (size_t i = 0; i < ST_COUNT(watch->seen); i++)
        st_seen_free(&watch->seen[i]);
    for (size_t i = 0; i < ST_COUNT(watch->baseline.quantities); i++)
        free(watch->baseline.quantities[i]);
    for (size_t i = 0; i < ST_COUNT(watch->streak.waiting); i++)
        st_outlier_free(&watch->streak.waiting[i]);
    for (size_t i = 0; i < watch->sampled_count; i++)
        st_iteration_free(&watch->sampled[i]);
    free(watch->sampled);
    st_outlier_free(&watch->verdict);
    st_outliers_free(&watch->outliers);
    free(watch);
}
