#include "cuda/queues.h"

#include <pthread.h>
#include <stdatomic.h>

#include "cuda/result.h"

struct queue {
    unsigned long long context_id;
    CUstream stream;
    pthread_t thread; /* the last to add to it */
    struct st_cuda_launch *first, *last;

    /* Held while reading and reporting its launches, and never while waiting for the GPU. */
    pthread_mutex_t collecting;
};

/* Guards everything here, and is never held during a call to the driver or the core. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue queues[ST_CUDA_QUEUES]; /* the index is the stream's number in traces */
static size_t queue_count, next_to_reuse;
static uint64_t last_ticket;

/* The default streams have one handle for all contexts, and one of them for all threads. */
static bool serves(const struct queue *queue, unsigned long long context_id, CUstream stream)
{
    return queue->stream == stream && queue->context_id == context_id &&
           (stream != CU_STREAM_PER_THREAD || pthread_equal(queue->thread, pthread_self()));
}

/* An empty queue, or else one of the same context, since another's may be out of reach for good. */
static struct queue *spare_queue(unsigned long long context_id)
{
    if (queue_count < ST_CUDA_QUEUES) {
        pthread_mutex_init(&queues[queue_count].collecting, NULL);
        return &queues[queue_count++];
    }
    struct queue *shared = &queues[next_to_reuse++ % ST_CUDA_QUEUES];
    for (size_t tries = 0; tries < ST_CUDA_QUEUES; tries++) {
        struct queue *queue = &queues[next_to_reuse++ % ST_CUDA_QUEUES];
        if (!queue->first)
            return queue;
        if (queue->context_id == context_id)
            shared = queue;
    }
    return shared;
}

static struct queue *queue_of(unsigned long long context_id, CUstream stream)
{
    for (size_t i = 0; i < queue_count; i++)
        if (serves(&queues[i], context_id, stream))
            return &queues[i];
    struct queue *queue = spare_queue(context_id);
    queue->context_id = context_id;
    queue->stream = stream;
    return queue;
}

void st_cuda_enqueue(struct st_cuda_launch *launch, CUstream stream)
{
    pthread_mutex_lock(&lock);
    struct queue *queue = queue_of(launch->pair.context.id, stream);
    queue->thread = pthread_self();
    launch->ticket = ++last_ticket;
    launch->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = launch;
    queue->last = launch;
    pthread_mutex_unlock(&lock);
}

/* One pass over the queues. It leaves out later launches, so busy threads cannot prolong it. */
struct round {
    uint64_t last_ticket;
    size_t next;
    struct queue *queue;
    bool is_own; /* this thread was the last to add to the queue */
};

static bool has_due(const struct round *round)
{
    return round->queue->first && round->queue->first->ticket <= round->last_ticket;
}

/* Starts from all zeros. */
static bool next_queue(struct round *round)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    if (!round->queue)
        round->last_ticket = last_ticket;
    while (!found && round->next < queue_count) {
        round->queue = &queues[round->next++];
        found = has_due(round);
    }
    round->is_own = found && pthread_equal(round->queue->thread, pthread_self());
    pthread_mutex_unlock(&lock);
    return found;
}

static struct st_cuda_launch *hold_first(const struct round *round)
{
    pthread_mutex_lock(&lock);
    struct st_cuda_launch *launch = has_due(round) ? round->queue->first : NULL;
    st_cuda_hold(launch);
    pthread_mutex_unlock(&lock);
    return launch;
}

static void drop_first(struct queue *queue)
{
    pthread_mutex_lock(&lock);
    struct st_cuda_launch *launch = queue->first;
    queue->first = launch->next;
    pthread_mutex_unlock(&lock);
    st_cuda_release(launch);
}

/* A launch leaves its queue only after its report, so an empty queue has been reported in full.
 * The caller holds `collecting`. */
static void report_finished(const struct round *round, bool may_switch)
{
    uint32_t number = (uint32_t)(round->queue - queues);
    bool finished = true;
    for (struct st_cuda_launch *launch; finished && (launch = hold_first(round));) {
        finished = st_cuda_report_if_ready(launch, number, may_switch);
        if (finished)
            drop_first(round->queue);
        st_cuda_release(launch);
    }
}

/* A queue that another thread is collecting is left to it, unless the results are this thread's
 * own: its next report must have them. */
void st_cuda_collect(bool everywhere)
{
    for (struct round round = {0}; next_queue(&round);) {
        pthread_mutex_t *collecting = &round.queue->collecting;
        if ((round.is_own ? pthread_mutex_lock : pthread_mutex_trylock)(collecting) == 0) {
            report_finished(&round, everywhere || round.is_own);
            pthread_mutex_unlock(collecting);
        }
    }
}

static CUresult await_launch(const struct st_cuda_launch *launch)
{
    static atomic_bool has_warned;
    CUresult result = st_cuda_is_lost(launch) ? CUDA_SUCCESS : st_cuda_await_pair(&launch->pair);
    if (result != ST_CUDA_OUT_OF_REACH)
        return st_cuda_reason(result) == ST_GPU_CONTEXT_LOST ? CUDA_SUCCESS : result;
    if (!atomic_exchange(&has_warned, true))
        steptrace_private_warn("some GPU times stay pending: their context is neither current nor "
                               "primary, so call steptrace_cuda_wait() while it is current");
    return CUDA_SUCCESS;
}

/* The hold keeps other threads from reusing the event meanwhile, for work that we must not await.
 * Each launch is awaited once, so one that a broken driver never finishes cannot hang us. */
static CUresult drain_queue(const struct round *round)
{
    CUresult failure = CUDA_SUCCESS;
    uint64_t awaited = 0;
    struct st_cuda_launch *launch;
    while ((launch = hold_first(round)) && launch->ticket != awaited) {
        awaited = launch->ticket;
        CUresult result = await_launch(launch);
        st_cuda_release(launch);
        if (failure == CUDA_SUCCESS)
            failure = result;
        pthread_mutex_lock(&round->queue->collecting);
        report_finished(round, true);
        pthread_mutex_unlock(&round->queue->collecting);
    }
    st_cuda_release(launch);
    return failure;
}

CUresult st_cuda_drain(void)
{
    CUresult failure = CUDA_SUCCESS;
    for (struct round round = {0}; next_queue(&round);) {
        CUresult result = drain_queue(&round);
        if (failure == CUDA_SUCCESS)
            failure = result;
    }
    return failure;
}
