/* Matches the rows of several runs by path, through a tree of all paths that has no figures. */
#ifndef ST_COMPARE_PATHS_H
#define ST_COMPARE_PATHS_H

#include "base/array.h"
#include "profile/profile.h"

/* Adds the paths of the loops that ran. The caller then orders the tree's loops. False without
 * memory. */
bool st_add_paths(struct steptrace_profile *tree, const struct steptrace_profile *profile);

/* The profile's version of a loop of the tree, or NULL if it did not run. If it did, `rows` gets
 * its own row, or ST_NONE, for each of the tree's. It may be NULL. */
const struct st_loop *st_match_paths(const struct steptrace_profile *profile,
                                     const struct st_loop *paths, uint32_t *rows);

/* The ranks of the job that it is from. */
static inline uint64_t st_job_size(const struct st_run *run)
{
    return ST_MAX(ST_MAX(run->ranks, run->world_size), 1);
}

#endif
