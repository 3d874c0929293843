/* What a row's history can say about a part of the run. */
#ifndef ST_VIEW_HISTORY_VIEW_H
#define ST_VIEW_HISTORY_VIEW_H

#include "profile/profile.h"

/* Whether its points hold all of its time in their iterations. In a merge they do not if some rank
 * kept no history of the row. */
bool st_history_is_whole(const struct st_loop *loop, uint32_t row);

/* Its self time, summed over each point. False unless its own history and its children's tell. */
bool st_view_self_history(const struct st_loop *loop, uint32_t row,
                          double self_ns[ST_HISTORY_POINTS]);

#endif
