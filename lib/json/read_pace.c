/* A loop's `period_ns`, `longest_gaps` and `budget`. */
#include <math.h>

#include "base/array.h"
#include "json/read_parts.h"

static void load_period(const struct st_node *node, struct st_distribution *period)
{
    struct st_node stated = st_read_object(node, "period_ns");
    struct st_node exact = st_read_object(node, "exact");
    struct st_node histogram = st_read_object(&exact, "period");
    double mean = st_read_number(&stated, "mean", 0, (double)UINT64_MAX, NAN);
    if (isnan(mean))
        return;
    period->count = st_read_integer(node, "periods", ST_MAX_COUNT, 0);
    period->sum = st_read_sum_behind(mean, period->count, st_read_sum(&histogram, "sum", 0));
    st_read_distribution(&stated, &histogram, period);
}

static void load_gaps(const struct st_node *loop, struct st_pace *pace)
{
    struct st_node list = st_read_array(loop, "longest_gaps");
    ST_FOR_EACH (node, &list) {
        struct st_gap gap = {st_read_integer(&node, "iteration", ST_MAX_COUNT, 0),
                             st_read_amount(&node, "gap_ns", UINT64_MAX, 0),
                             st_read_amount(&node, "period_ns", UINT64_MAX, 0),
                             st_read_amount(&node, "steptrace_ns", UINT64_MAX, 0),
                             st_read_rank(&node)};
        if (gap.ours_ns <= gap.gap_ns && gap.gap_ns <= gap.period_ns)
            st_pace_keep_gap(pace, &gap);
    }
}

static void load_budget(const struct st_node *loop, struct st_pace *pace)
{
    struct st_node node = st_read_object(loop, "budget");
    struct st_budget *budget = &pace->budget;
    budget->budget_ns = st_read_amount(&node, "budget_ns", UINT64_MAX, 0);
    if (!budget->budget_ns)
        return;
    budget->misses = st_read_integer(&node, "misses", ST_MAX_COUNT, 0);
    budget->first_miss = st_read_integer(&node, "first_miss", ST_MAX_COUNT, 0);
    budget->longest_streak = st_read_integer(&node, "longest_streak", ST_MAX_COUNT, 0);
    budget->streak_start = st_read_integer(&node, "streak_start", ST_MAX_COUNT, 0);
    budget->over_ns = st_read_amount(&node, "over_ns", ST_MAX_TOTAL, 0);
    struct st_node causes = st_read_object(&node, "causes");
    uint64_t *unknown = &budget->causes[ST_SLOW_UNKNOWN];
    *unknown = budget->misses;
    for (size_t cause = ST_SLOW_UNKNOWN + 1; cause < ST_SLOWDOWNS; cause++) {
        budget->causes[cause] =
            ST_MIN(*unknown, st_read_integer(&causes, st_slowdown_names[cause], ST_MAX_COUNT, 0));
        *unknown -= budget->causes[cause];
    }
    struct st_node list = st_read_array(&node, "longest_misses");
    ST_FOR_EACH (element, &list) {
        struct st_miss miss = {st_read_integer(&element, "iteration", ST_MAX_COUNT, 0),
                               st_read_amount(&element, "duration_ns", UINT64_MAX, 0),
                               st_read_rank(&element)};
        if (miss.duration_ns > budget->budget_ns)
            st_pace_keep_miss(pace, &miss);
    }
}

void st_read_pace(const struct st_node *node, struct st_pace *pace)
{
    load_period(node, &pace->period);
    load_gaps(node, pace);
    load_budget(node, pace);
}
