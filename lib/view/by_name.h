/* A profile's rows pooled by name, over all paths and loops. */
#ifndef ST_VIEW_BY_NAME_H
#define ST_VIEW_BY_NAME_H

#include "profile/profile.h"

struct st_flat_time {
    st_wide sum;
    double ns, share, ns_per_call; /* the first is per rank, and the second of all loops' time */
};

/* A loop is one entry of kind ST_KIND_LOOP, made from its own root and not from the `loop` rows
 * of the loops around it. The implicit loop's is of kind ST_KIND_ITERATION. */
struct st_name_total {
    const char *name;
    enum st_kind kind;
    uint64_t calls, open_calls;
    double calls_per_rank;
    struct st_flat_time self, inclusive; /* time within a step of the same name counts once */
    size_t order;                        /* of first appearance */
};

struct st_by_name {
    struct st_name_total *items; /* by self time, most first; for the caller to free */
    size_t count;
    struct st_flat_time whole, uncounted; /* see st_coverage */
};

/* The time of all loops, with inner loops counted once. A loop around others has their warm-up and
 * unfinished iterations, and no row's self time does: that is `uncounted_ns`. */
struct st_coverage {
    st_wide ns, uncounted_ns;
};

struct st_coverage st_coverage_of(const struct steptrace_profile *profile);

/* False without memory, and there is then nothing to free. */
bool st_pool_by_name(const struct steptrace_profile *profile, struct st_by_name *pooled);

#endif
