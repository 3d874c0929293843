/* Pools profiles: repeated runs, or the ranks of one run. */
#ifndef ST_PROFILE_MERGE_H
#define ST_PROFILE_MERGE_H

#include "base/error.h"
#include "profile/profile.h"

/* Adds `from` to `into`, which may be fresh from st_profile_new, or `from` itself. Either may be
 * the result of earlier merges. As ranks, a profile whose run.rank is -1 takes its position.
 * After a failure `into` holds part of `from`, and is only good for freeing. */
int st_profile_merge(struct steptrace_profile *into, const struct steptrace_profile *from,
                     enum st_merge mode, struct st_error *error);

/* A merge of ranks learns only as it goes which iterations all have. Given the result of a first
 * pass over the same inputs, it narrows each input to those by itself, which is exact. */
int st_profile_merge_again(struct steptrace_profile *into, const struct steptrace_profile *from,
                           const struct steptrace_profile *first_pass, struct st_error *error);

/* Finds the quantity's place in `into`, or gives it one. If there is none for it, that is ST_NONE,
 * and a problem says so. False without memory. */
bool st_merge_quantity(struct steptrace_profile *into, const struct st_quantity *quantity,
                       uint32_t *place);

#endif
