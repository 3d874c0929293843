/* Checks that several files belong together, and says by name which do not. */
#ifndef ST_TOOLS_ORIGINS_H
#define ST_TOOLS_ORIGINS_H

#include <time.h>

#include "profile/profile.h"

/* Where a file came from. */
struct st_origin {
    const char *name;
    struct st_member member;
    uint64_t ranks, world_size, window; /* as in struct st_run */
    bool complete;
    time_t started; /* 0 if unknown */
    double elapsed_s;
};

struct st_origin st_origin_of(const char *path, const struct st_run *run);

/* Warns of files that are not repeated runs. Both of these reorder the origins. */
void st_check_runs(struct st_origin *origins, size_t count);

/* Warns of files that are not the ranks of one whole job. False if a rank's work would count twice.
 */
bool st_check_ranks(struct st_origin *origins, size_t count);

/* Warns of the files that have fewer iterations of the loop than others. */
void st_check_iterations(const struct st_loop *loop, char *const *paths, const uint64_t *iterations,
                         size_t count);

#endif
