/* How regularly a loop's iterations begin, and whether they keep to their budget. */
#ifndef ST_PROFILE_PACE_H
#define ST_PROFILE_PACE_H

#include <stddef.h>

#include "profile/distribution.h"
#include "profile/outliers.h"

enum { ST_LISTED_MISSES = 64, ST_LATE_STARTS = 8 };

/* Over the counted iterations that took longer than the budget. */
struct st_budget {
    uint64_t budget_ns; /* 0 if the loop has none */
    uint64_t misses, first_miss;
    uint64_t longest_streak, streak_start; /* the first of the longest */
    st_wide over_ns;                       /* by how much, in all */
    uint64_t causes[ST_SLOWDOWNS];         /* how many misses had each */
};

struct st_miss {
    uint64_t iteration, duration_ns;
    int64_t rank; /* or -1 */
};

/* Each miss but a preempted one is laid on one row: the one whose self time rose most above that of
 * a typical iteration, or the one with the most self time if a typical iteration misses too. A
 * waiting row is chosen only if the work alone would have kept to the budget. */
struct st_row_misses {
    uint64_t count;
    st_wide over_ns;
};

/* The time between two iterations of a loop that runs inside no other. */
struct st_gap {
    uint64_t iteration; /* the later one */
    uint64_t gap_ns;
    uint64_t period_ns; /* the gap and the earlier iteration */
    uint64_t ours_ns;   /* the part of the gap that steptrace took, as for a report */
    int64_t rank;       /* or -1 */
};

/* All zeros is empty. A window has only the first two. */
struct st_pace {
    struct st_distribution period; /* from a counted iteration's begin to the thread's next one's */
    struct st_budget budget;
    struct st_miss misses[ST_LISTED_MISSES]; /* the longest, in no order */
    size_t miss_count;
    struct st_gap gaps[ST_LATE_STARTS]; /* likewise */
    size_t gap_count;
};

/* These keep it if it is among the longest. */
void st_pace_keep_miss(struct st_pace *pace, const struct st_miss *miss);
void st_pace_keep_gap(struct st_pace *pace, const struct st_gap *gap);

/* Makes the misses and gaps that rank's. */
void st_pace_set_rank(struct st_pace *pace, int64_t rank);

#endif
