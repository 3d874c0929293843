/* Pools the period and the budget. */
#include "base/array.h"
#include "profile/contest.h"
#include "profile/merge_loop.h"

static void merge_misses(struct st_pace *into, const struct st_pace *from,
                         const struct st_merger *merger)
{
    struct st_contender contenders[2 * ST_LISTED_MISSES];
    struct st_miss all[2 * ST_LISTED_MISSES];
    size_t count = into->miss_count + from->miss_count;
    for (size_t i = 0; i < count; i++) {
        all[i] = i < into->miss_count ? into->misses[i] : from->misses[i - into->miss_count];
        if (i >= into->miss_count)
            all[i].rank = st_merged_rank(merger, all[i].rank);
        contenders[i] = (struct st_contender){i, all[i].iteration, (double)all[i].duration_ns,
                                              .rank = all[i].rank};
    }
    into->miss_count = st_contest(contenders, count, ST_LISTED_MISSES, 0, count);
    for (size_t i = 0; i < into->miss_count; i++)
        into->misses[i] = all[contenders[i].at];
}

static void merge_gaps(struct st_pace *into, const struct st_pace *from,
                       const struct st_merger *merger)
{
    struct st_contender contenders[2 * ST_LATE_STARTS];
    struct st_gap all[2 * ST_LATE_STARTS];
    size_t count = into->gap_count + from->gap_count;
    for (size_t i = 0; i < count; i++) {
        all[i] = i < into->gap_count ? into->gaps[i] : from->gaps[i - into->gap_count];
        if (i >= into->gap_count)
            all[i].rank = st_merged_rank(merger, all[i].rank);
        contenders[i] =
            (struct st_contender){i, all[i].iteration, (double)all[i].gap_ns, .rank = all[i].rank};
    }
    into->gap_count = st_contest(contenders, count, ST_LATE_STARTS, 0, count);
    for (size_t i = 0; i < into->gap_count; i++)
        into->gaps[i] = all[contenders[i].at];
}

static void merge_budget(struct st_budget *into, const struct st_budget *from)
{
    if (from->misses && (!into->misses || from->first_miss < into->first_miss))
        into->first_miss = from->first_miss;
    if (from->longest_streak > into->longest_streak ||
        (from->longest_streak == into->longest_streak && from->streak_start < into->streak_start)) {
        into->longest_streak = from->longest_streak;
        into->streak_start = from->streak_start;
    }
    into->misses += from->misses;
    into->over_ns += from->over_ns;
    for (size_t cause = 0; cause < ST_SLOWDOWNS; cause++)
        into->causes[cause] += from->causes[cause];
}

static void drop_budget(struct st_loop *loop)
{
    loop->pace.budget = (struct st_budget){0};
    loop->pace.miss_count = 0;
    for (size_t i = 0; i < loop->row_count; i++)
        loop->rows[i].misses = (struct st_row_misses){0};
}

bool st_merge_pace(struct st_loop *into, const struct st_loop *from, const struct st_merger *merger)
{
    struct st_budget *budget = &into->pace.budget;
    uint64_t offered = st_loop_iterations(from), known = st_loop_iterations(into) - offered;
    if (!known && (offered || !budget->budget_ns))
        budget->budget_ns = from->pace.budget.budget_ns;
    bool differ = offered && budget->budget_ns != from->pace.budget.budget_ns;
    merge_budget(budget, &from->pace.budget);
    if (merger->mode == ST_MERGE_RANKS) {
        merge_misses(&into->pace, &from->pace, merger);
        merge_gaps(&into->pace, &from->pace, merger);
    }
    if (!st_merge_note_mismatch(into, ST_CAUSE_BUDGETS_DIFFER, &differ))
        return false;
    if (differ)
        drop_budget(into);
    return st_distribution_merge(&into->pace.period, &from->pace.period);
}
