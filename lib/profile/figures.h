/* What is known about one row, and how two such sets pool. */
#ifndef ST_PROFILE_FIGURES_H
#define ST_PROFILE_FIGURES_H

#include "profile/quantity.h"

/* Why a GPU step has no GPU time. */
enum st_gpu_reason {
    ST_GPU_NO_DRIVER,
    ST_GPU_NO_CONTEXT,
    ST_GPU_CAPTURING,
    ST_GPU_POOL_FULL,
    ST_GPU_CONTEXT_LOST,
    ST_GPU_UNPAIRED, /* never ended on the GPU, or ended in another context */
    ST_GPU_DRIVER_ERROR,
    ST_GPU_REASONS
};

/* As in the JSON: "no_driver" and so on. */
extern const char *const st_gpu_reason_names[ST_GPU_REASONS];

struct st_gpu_figures {
    struct st_distribution call; /* the measured calls */
    uint64_t pending;            /* launched, and not finished when the profile was taken */
    uint64_t unmeasured[ST_GPU_REASONS];
};

/* For rows that workers ran. The imbalance is imbalance_sum / iterations. In each iteration, those
 * of the `count` threads that had no part count as idle. */
struct st_thread_figures {
    uint64_t count; /* the most threads in one iteration; 0 for an ordinary row */
    uint64_t iterations;
    st_wide imbalance_sum; /* in units of 1 / ST_IMBALANCE_ONE, so that it pools exactly */
    st_wide lost_ns;       /* the busiest thread's time less the mean one's, summed; 0 if unknown */
};

#define ST_IMBALANCE_ONE (UINT64_C(1) << 40)

/* All zeros is a row that never ran. */
struct st_figures {
    struct st_distribution call;      /* count is `calls`, sum is `total_ns`; a mark's are all 0 */
    struct st_distribution iteration; /* count is `iterations` */
    uint64_t open_calls;              /* of the calls: those that had not ended, and count so far */
    st_wide self_ns;
    st_wide start_sum_ns; /* over iteration.count */
    st_wide added_ns;     /* the part of the total that came from spans and added time */
    st_wide worker_ns;    /* the part that its parent's thread did not spend inside the parent */
    struct st_thread_figures threads;
    struct st_gpu_figures gpu;
    struct st_amounts amounts; /* by the profile's list of quantities */
};

/* Changes no figure without memory. */
bool st_figures_merge(struct st_figures *into, const struct st_figures *from);

/* Merges all but the histograms. */
void st_figures_add_totals(struct st_figures *into, const struct st_figures *from);

/* Leaves them empty. */
void st_figures_free(struct st_figures *figures);

/* The part of a row's time that comes out of its parent's self time. */
static inline st_wide st_ns_within_parent(const struct st_figures *figures)
{
    st_wide elsewhere = figures->added_ns + figures->worker_ns;
    return figures->call.sum > elsewhere ? figures->call.sum - elsewhere : 0;
}

/* False for a row that never ran. */
bool st_figures_exist(const struct st_figures *figures);

uint64_t st_gpu_unmeasured(const struct st_gpu_figures *gpu);

/* Whether the row was ever launched on a GPU, measured or not. */
bool st_gpu_applies(const struct st_gpu_figures *gpu);

/* NaN for a row that no worker ran within an iteration. */
double st_thread_imbalance(const struct st_thread_figures *threads);

#endif
