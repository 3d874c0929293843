/* A bounded pool of launches for each context. Their events are created once and reused, and
 * go when their context does. Any thread may call these; none blocks. */
#ifndef ST_CUDA_POOL_H
#define ST_CUDA_POOL_H

#include "cuda/events.h"
#include "runtime/private.h"

enum { ST_CUDA_POOL_SIZE = 4096, ST_CUDA_CONTEXTS = 64 };

/* One call of a GPU step. It is in one list at a time: idle, open on a thread, or in a queue. */
struct st_cuda_launch {
    struct st_cuda_pair pair;
    struct steptrace_private_launch step;
    CUstream stream;   /* that it began on */
    int64_t issued_ns; /* when the host began it, by st_cuda_now_ns */
    int64_t start_ns;  /* when the GPU did, as estimated once it has finished */
    uint64_t ticket;   /* its place among all that were ever queued */
    struct st_cuda_launch *next;

    struct st_cuda_pool *pool;
    unsigned holders;
};

/* A launch that the caller holds, in a context that has just been located. NULL if its pool is
 * full or there is none to spare; collecting results may change either. */
struct st_cuda_launch *st_cuda_take(const struct st_cuda_context *context);

/* Whether the launch's context has been replaced, or has had to give up its pool. */
bool st_cuda_is_lost(const struct st_cuda_launch *launch);

/* A launch's events are not recorded again until each holder has released it. NULL is ignored. */
void st_cuda_hold(struct st_cuda_launch *launch);
void st_cuda_release(struct st_cuda_launch *launch);

/* Each pool keeps the last launch that it measured, as a known point on the GPU's clock.
 * st_cuda_hold_anchor gives that of the launch's pool, held, or NULL. */
struct st_cuda_launch *st_cuda_hold_anchor(const struct st_cuda_launch *launch);
void st_cuda_make_anchor(struct st_cuda_launch *launch);

#endif
