/* Sorts outliers into those that stand alone and the stretches of many in a row. */
#ifndef ST_PROCESS_SHARED_STREAK_H
#define ST_PROCESS_SHARED_STREAK_H

#include "process/shared/watch_state.h"

/* Both are false if something was lost for lack of memory. */

/* An outlier that does not continue the streak first ends it. */
bool st_streak_add(struct st_streak *streak, const struct st_outlier *outlier,
                   struct st_outliers *into);

/* Enters the streak as if it ended now, and leaves it as it is. */
bool st_streak_enter(const struct st_streak *streak, struct st_outliers *into);

static inline bool st_streak_reaches(const struct st_streak *streak, uint64_t number)
{
    return streak->sums.count && number == streak->sums.first_iteration + streak->sums.count;
}

#endif
