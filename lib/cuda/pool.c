#include "cuda/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct st_cuda_pool {
    struct st_cuda_context context;
    struct st_cuda_launch *launches; /* ST_CUDA_POOL_SIZE, of which the first `used` have been */
    size_t used, held;
    struct st_cuda_launch *idle, *anchor;
    uint64_t last_take;
    atomic_bool is_lost;
};

/* Guards the pools, and each launch's `holders`. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct st_cuda_pool pools[ST_CUDA_CONTEXTS];
static size_t pool_count;
static uint64_t takes;

static void release_locked(struct st_cuda_launch *launch)
{
    if (!launch || --launch->holders)
        return;
    launch->next = launch->pool->idle;
    launch->pool->idle = launch;
    launch->pool->held--;
}

/* Its events go with the context, so they are forgotten and not destroyed. */
static bool empty_lost_pool(struct st_cuda_pool *pool)
{
    pool->is_lost = true;
    release_locked(pool->anchor);
    pool->anchor = NULL;
    if (pool->held)
        return false;
    pool->idle = NULL;
    pool->used = 0;
    return true;
}

/* Nothing tells whether a context that is out of reach still exists, so the one unused for longest
 * is taken for gone. It yields only to a newer one: live contexts that took pools from each other
 * in turn would create events without end. */
static struct st_cuda_pool *reclaim_pool(const struct st_cuda_context *newcomer)
{
    struct st_cuda_pool *stalest = NULL;
    for (struct st_cuda_pool *pool = pools; pool < pools + pool_count; pool++) {
        CUresult state =
            pool->is_lost ? CUDA_ERROR_CONTEXT_IS_DESTROYED : st_cuda_check(&pool->context);
        if (state == CUDA_ERROR_CONTEXT_IS_DESTROYED && empty_lost_pool(pool))
            return pool;
        if (state == ST_CUDA_OUT_OF_REACH && pool->context.id < newcomer->id &&
            (!stalest || pool->last_take < stalest->last_take))
            stalest = pool;
    }
    return stalest && empty_lost_pool(stalest) ? stalest : NULL;
}

static struct st_cuda_pool *vacant_pool(const struct st_cuda_context *context)
{
    struct st_cuda_pool *vacant = NULL;
    for (struct st_cuda_pool *pool = pools; pool < pools + pool_count; pool++)
        if ((pool->is_lost || pool->context.handle == context->handle) && empty_lost_pool(pool))
            vacant = pool;
    if (vacant || pool_count == ST_CUDA_CONTEXTS)
        return vacant ? vacant : reclaim_pool(context);
    pools[pool_count].launches = malloc(ST_CUDA_POOL_SIZE * sizeof(struct st_cuda_launch));
    return pools[pool_count].launches ? &pools[pool_count++] : NULL;
}

static struct st_cuda_pool *pool_of(const struct st_cuda_context *context)
{
    for (size_t i = 0; i < pool_count; i++)
        if (pools[i].context.id == context->id)
            return &pools[i];
    struct st_cuda_pool *pool = vacant_pool(context);
    if (pool) {
        pool->context = *context;
        st_cuda_describe(&pool->context);
    }
    return pool;
}

static struct st_cuda_launch *take_from(struct st_cuda_pool *pool)
{
    pool->is_lost = false;
    pool->last_take = ++takes;
    struct st_cuda_launch *launch = pool->idle;
    if (launch) {
        pool->idle = launch->next;
    } else if (pool->used < ST_CUDA_POOL_SIZE) {
        launch = &pool->launches[pool->used++];
        *launch = (struct st_cuda_launch){.pair.context = pool->context, .pool = pool};
    } else {
        return NULL;
    }
    launch->holders = 1;
    pool->held++;
    return launch;
}

struct st_cuda_launch *st_cuda_take(const struct st_cuda_context *context)
{
    pthread_mutex_lock(&lock);
    struct st_cuda_pool *pool = pool_of(context);
    struct st_cuda_launch *launch = pool ? take_from(pool) : NULL;
    pthread_mutex_unlock(&lock);
    return launch;
}

bool st_cuda_is_lost(const struct st_cuda_launch *launch)
{
    return launch->pool->is_lost;
}

void st_cuda_hold(struct st_cuda_launch *launch)
{
    pthread_mutex_lock(&lock);
    if (launch)
        launch->holders++;
    pthread_mutex_unlock(&lock);
}

void st_cuda_release(struct st_cuda_launch *launch)
{
    pthread_mutex_lock(&lock);
    release_locked(launch);
    pthread_mutex_unlock(&lock);
}

struct st_cuda_launch *st_cuda_hold_anchor(const struct st_cuda_launch *launch)
{
    pthread_mutex_lock(&lock);
    struct st_cuda_launch *anchor = launch->pool->anchor;
    if (anchor)
        anchor->holders++;
    pthread_mutex_unlock(&lock);
    return anchor;
}

void st_cuda_make_anchor(struct st_cuda_launch *launch)
{
    pthread_mutex_lock(&lock);
    launch->holders++;
    release_locked(launch->pool->anchor);
    launch->pool->anchor = launch;
    pthread_mutex_unlock(&lock);
}
