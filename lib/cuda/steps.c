/* The public functions, each thread's open launches, and what happens at exit and fork. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The header renames its functions for callers that are compiled this way. */
#undef CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <steptrace/cuda.h>

#include "cuda/queues.h"
#include "cuda/result.h"
#include "runtime/core_check.h"

/* Step ends poll this often, so that results also arrive in a long iteration or with no loop. */
enum { POLL_EVERY_NS = 1000000 };

static _Thread_local struct {
    struct st_cuda_launch *open; /* the innermost first */
    int64_t polled_ns;
    unsigned long long ended_in; /* the id of the context of its last timed step */
    enum { UNKNOWN, APPLICATIONS, MAYBE_DRIVERS } owner;
    bool is_inside; /* it may hold our locks, say when a signal handler calls exit */
} self;

static pthread_key_t thread_exit_key;
static bool has_thread_exit_key, core_suits;

/* Until a context has been seen nothing takes a lock, so the child of a fork can start afresh.
 * After that CUDA is of no use to a child, and ours does no more than count its steps. */
static atomic_bool has_seen_context;
static bool is_cut_off;

static bool is_timing(void)
{
    return has_seen_context && !is_cut_off;
}

static int enter(void)
{
    self.is_inside = true;
    return errno;
}

static void leave(int host_errno)
{
    self.is_inside = false;
    errno = host_errno;
}

static void abandon(struct st_cuda_launch *launch, enum st_gpu_reason reason)
{
    st_cuda_report_unmeasured(&launch->step, reason);
    st_cuda_release(launch);
}

static void abandon_innermost(void)
{
    struct st_cuda_launch *launch = self.open;
    self.open = launch->next;
    abandon(launch, ST_GPU_UNPAIRED);
}

/* Steps that a repair, a plain end or a reset has closed. Steps nest, so they are the innermost. */
static void abandon_closed(void)
{
    while (self.open && !steptrace_private_gpu_is_open(self.open->step.serial))
        abandon_innermost();
}

/* A stream callback may make no CUDA call, not even to ask whether it is one. It runs on a thread
 * of the driver's, which is neither the process's first nor one that begins GPU steps. */
static bool may_call_driver(void)
{
    if (self.owner == UNKNOWN)
        self.owner = syscall(SYS_gettid) == getpid() ? APPLICATIONS : MAYBE_DRIVERS;
    return self.owner == APPLICATIONS;
}

static void collect(bool everywhere)
{
    abandon_closed();
    if (may_call_driver())
        st_cuda_collect(everywhere);
    self.polled_ns = st_cuda_now_ns();
}

static void poll_results(bool everywhere)
{
    if (!is_timing() || self.is_inside)
        return;
    int host_errno = enter();
    collect(everywhere);
    leave(host_errno);
}

static void poll_at_exit(void)
{
    poll_results(true);
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    while (self.open)
        abandon_innermost();
}

static void in_child(void)
{
    is_cut_off = has_seen_context;
    self.open = NULL;
}

static void start(void)
{
    core_suits = st_check_core("libsteptrace-cuda") == 0;
    has_thread_exit_key = pthread_key_create(&thread_exit_key, on_thread_exit) == 0;
    pthread_atfork(NULL, NULL, in_child);
}

/* False beside another release's core, where a GPU step is a plain one. */
static bool start_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return core_suits;
}

/* CUDA has registered its own clean-up by the time there is a context, so ours runs before it. */
static void note_context(void)
{
    static const struct steptrace_private_gpu_hooks hooks = {.poll = poll_results};
    if (has_seen_context || atomic_exchange(&has_seen_context, true))
        return;
    steptrace_private_gpu_attach(&hooks);
    atexit(poll_at_exit);
}

static CUstream explicit_stream(CUstream stream)
{
    return stream ? stream : CU_STREAM_LEGACY;
}

static CUresult open_launch(const struct steptrace_private_launch *step, CUstream stream)
{
    struct st_cuda_context context;
    CUresult result = is_cut_off ? CUDA_ERROR_NOT_INITIALIZED : st_cuda_locate(stream, &context);
    if (result != CUDA_SUCCESS)
        return result;
    note_context();
    self.owner = APPLICATIONS;
    struct st_cuda_launch *launch = st_cuda_take(&context);
    if (!launch) {
        collect(false);
        launch = st_cuda_take(&context);
    }
    if (!launch)
        return CUDA_ERROR_OUT_OF_MEMORY;

    launch->step = *step;
    launch->stream = stream;
    launch->issued_ns = st_cuda_now_ns();
    result = st_cuda_record_start(&launch->pair, stream);
    if (result != CUDA_SUCCESS) {
        st_cuda_release(launch);
        return result;
    }
    launch->next = self.open;
    self.open = launch;
    if (has_thread_exit_key)
        pthread_setspecific(thread_exit_key, &self);
    return CUDA_SUCCESS;
}

void steptrace_cuda_begin(const char *step, CUstream stream)
{
    int host_errno = enter();
    bool may_launch = start_once();
    abandon_closed();
    steptrace_begin(step);
    struct steptrace_private_launch launch;
    if (may_launch && steptrace_private_gpu_launch(&launch)) {
        CUresult result = open_launch(&launch, explicit_stream(stream));
        if (result != CUDA_SUCCESS)
            st_cuda_report_unmeasured(&launch, st_cuda_reason(result));
    }
    leave(host_errno);
}

/* NULL if the step has had its result already, because it could not be timed. */
static struct st_cuda_launch *unlink_open(uint64_t serial)
{
    struct st_cuda_launch **link = &self.open;
    while (*link && (*link)->step.serial != serial)
        link = &(*link)->next;
    struct st_cuda_launch *launch = *link;
    if (launch)
        *link = launch->next;
    return launch;
}

static bool record_end(struct st_cuda_launch *launch, CUstream stream, enum st_gpu_reason *why_not)
{
    struct st_cuda_context context;
    CUresult result = st_cuda_locate(stream, &context);
    if (result == ST_CUDA_OUT_OF_REACH ||
        (result == CUDA_SUCCESS && context.id != launch->pair.context.id)) {
        *why_not = ST_GPU_UNPAIRED;
        return false;
    }
    launch->pair.crosses_streams = stream != launch->stream;
    if (result == CUDA_SUCCESS)
        result = st_cuda_record_end(&launch->pair, stream);
    *why_not = st_cuda_reason(result);
    return result == CUDA_SUCCESS;
}

/* Only a primary context can be polled from elsewhere, so any other is polled on each return. */
static void note_end_in(const struct st_cuda_context *context)
{
    if (!context->is_primary && context->id != self.ended_in)
        self.polled_ns = 0;
    self.ended_in = context->id;
}

static void close_launch(uint64_t serial, CUstream stream, bool must_wait)
{
    struct st_cuda_launch *launch = unlink_open(serial);
    /* A scope keeps its stream to the end, even if that has gone with its context. */
    CUresult state = launch ? st_cuda_check(&launch->pair.context) : CUDA_SUCCESS;
    if (state != CUDA_SUCCESS) {
        abandon(launch,
                state == ST_CUDA_OUT_OF_REACH ? ST_GPU_CONTEXT_LOST : st_cuda_reason(state));
        return;
    }
    enum st_gpu_reason reason;
    if (launch && record_end(launch, stream, &reason)) {
        if (must_wait)
            st_cuda_await_pair(&launch->pair);
        note_end_in(&launch->pair.context);
        st_cuda_enqueue(launch, stream);
        return;
    }
    if (launch)
        abandon(launch, reason);
    if (must_wait)
        st_cuda_await_stream(stream);
}

void steptrace_cuda_end(const char *step, CUstream stream)
{
    int host_errno = enter();
    uint64_t serial = is_cut_off || !start_once() ? 0 : steptrace_private_gpu_ending(step);
    bool must_wait = serial && steptrace_private_gpu_sync();
    if (serial)
        close_launch(serial, explicit_stream(stream), must_wait);
    steptrace_end(step);
    if (serial && is_timing() && (must_wait || st_cuda_now_ns() - self.polled_ns >= POLL_EVERY_NS))
        collect(false);
    leave(host_errno);
}

int steptrace_cuda_wait(void)
{
    if (!is_timing())
        return 0;
    int host_errno = enter();
    abandon_closed();
    CUresult failure = st_cuda_drain();
    leave(host_errno);
    if (failure == CUDA_SUCCESS)
        return 0;
    char message[80];
    snprintf(message, sizeof message, "waiting for the GPU failed with CUDA driver error %d",
             (int)failure);
    return steptrace_private_fail(EIO, message);
}
