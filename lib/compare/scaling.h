/* Runs of different sizes, row by row, against the smallest. */
#ifndef ST_COMPARE_SCALING_H
#define ST_COMPARE_SCALING_H

#include "profile/profile.h"

/* Below this efficiency a step has stopped scaling. */
#define ST_LEAST_EFFICIENCY 0.7

struct st_sized_run {
    const char *name; /* of its file */
    struct steptrace_profile *profile;
    double size;
};

struct st_size {
    double size;
    size_t runs;
};

/* A row at one size. Times are per iteration, and 0 where it did not run. What is undefined is
 * NaN. */
struct st_scaled {
    double ns;                /* the slowest rank's, but for the loop itself and for waiting */
    double least_ns, most_ns; /* of that over the repeats, of which `ns` is the mean */
    double mean_rank_ns;
    double speedup, efficiency;
};

/* A step that stops scaling. */
struct st_bottleneck {
    uint32_t row;
    bool is_rest;             /* the figures leave out the bottlenecks within the row */
    size_t last_good;         /* the largest size at which it still scales */
    double first_ns, last_ns; /* at the smallest size and the largest */
    double efficiency, share; /* at the largest; its time beyond the ideal, over the loop's */
    double rank_imbalance;    /* at the largest: its slowest rank's time over the mean one's */
    bool waits;
};

struct st_scaled_loop {
    const struct st_loop *paths;       /* of the tree */
    struct st_scaled *rows;            /* for each row, each size */
    bool lengths_differ;               /* the runs have different numbers of iterations */
    struct st_bottleneck *bottlenecks; /* work before waiting, and the costliest first */
    size_t bottleneck_count;
};

struct st_scaling {
    const char *key; /* of the meta; NULL where sizes are ranks */
    bool weak;
    struct st_size *sizes; /* rising */
    size_t size_count;
    struct steptrace_profile *tree;
    struct st_scaled_loop *loops; /* those that all runs have */
    size_t loop_count;
};

/* Start with the key and `weak`. The runs are in order of size. False without memory; free the
 * result either way. */
bool st_scale(struct st_scaling *scaling, const struct st_sized_run *runs, size_t count);
void st_scaling_free(struct st_scaling *scaling);

/* At each size. */
static inline struct st_scaled *st_scaled_row(const struct st_scaling *scaling,
                                              const struct st_scaled_loop *loop, uint32_t row)
{
    return loop->rows + row * scaling->size_count;
}

#endif
