/* GPU results, which arrive after their step has ended and often after their iteration. */
#ifndef ST_PROCESS_SHARED_GPU_H
#define ST_PROCESS_SHARED_GPU_H

#include "process/shared/state.h"

/* How many iterations' results may interleave before one enters the history in two parts. */
enum { ST_GPU_OPEN_ITERATIONS = 16 };

/* A row's launches of one iteration, for as long as any of them lacks its result. */
struct st_gpu_flight {
    uint64_t iteration, pending;
    bool is_abandoned;
};

struct st_gpu_track {
    uint64_t pending;              /* but for those of abandoned iterations */
    struct st_gpu_flight *flights; /* in the order of their iterations */
    size_t flight_count, flight_capacity;
    struct st_series *history;
    struct st_gpu_sum {
        bool used;
        uint64_t iteration, ns;
    } sums[ST_GPU_OPEN_ITERATIONS];
};

/* These two take the loop's lock. False without memory. */
bool st_gpu_launch(struct st_loop_state *loop_state, const struct st_parent_ref *ref);

/* Returns the row's name. */
uint32_t st_gpu_credit(struct st_loop_state *loop_state, uint64_t iteration,
                       const struct st_gpu_span *span);

/* Counts the results that came while the iteration was open. The caller holds the lock. */
void st_gpu_close_inbox(struct st_loop_state *loop_state, const struct st_inbox *inbox);

/* Leaves out the results that the iteration is still owed. The caller holds the lock. */
void st_gpu_abandon(struct st_loop_state *loop_state, uint64_t iteration);

/* A copy of the history, with the sums that may still grow. NULL without memory. */
struct st_series *st_gpu_history(const struct st_loop_state *loop_state,
                                 const struct st_gpu_track *track);

void st_gpu_track_free(struct st_gpu_track *track);

#endif
