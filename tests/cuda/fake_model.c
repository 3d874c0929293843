#include "cuda/fake_model.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"

uint64_t fake_now_ns;
_Thread_local struct fake_thread fake_thread;
int fake_captures;
bool fake_may_block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUresult state = CUDA_ERROR_NOT_INITIALIZED;
static pid_t owner;

/* A freed object keeps its memory, so that any use of its handle is sure to be caught. */
struct CUctx_st fake_primaries[FAKE_DEVICES];
static struct CUctx_st contexts[1024];
static struct CUstream_st streams[2048];
static struct CUevent_st events[20000];
static size_t context_count, stream_count, event_count;
static unsigned long long last_context_id;

static struct function {
    const char *name;
    uint64_t calls;
    void (*action)(void);
} functions[32];
static struct function *failing;
static CUresult failure;

void fake_require(bool kept, const char *rule)
{
    if (kept)
        return;
    fprintf(stderr, "the CUDA driver's double: broken rule: %s\n", rule);
    abort();
}

static struct function *function_named(const char *name)
{
    struct function *function = functions;
    while (function->name && strcmp(function->name, name) != 0)
        function++;
    function->name = name;
    return function;
}

CUresult fake_enter(const char *name)
{
    fake_require(!owner || owner == getpid(), "no call in the child of a fork");
    fake_require(!fake_thread.is_in_callback, "no call in a callback");
    pthread_mutex_lock(&lock);
    struct function *function = function_named(name);
    function->calls++;
    void (*action)(void) = function->action;
    if (action) {
        function->action = NULL;
        pthread_mutex_unlock(&lock);
        action();
        pthread_mutex_lock(&lock);
    }
    return function == failing ? failure : state;
}

CUresult fake_leave(CUresult result)
{
    pthread_mutex_unlock(&lock);
    errno = ENOTTY; /* A real driver makes system calls. */
    return result;
}

static void unlock(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Holds the lock until the end of the block. */
#define LOCKED()                                                    \
    pthread_mutex_t *held __attribute__((cleanup(unlock))) = &lock; \
    pthread_mutex_lock(held)

static CUstream new_stream(CUcontext context)
{
    fake_require(stream_count < ST_COUNT(streams), "a bounded number of streams");
    streams[stream_count] = (struct CUstream_st){.context = context, .context_id = context->id};
    return &streams[stream_count++];
}

CUevent fake_create_event(CUcontext context)
{
    fake_require(event_count < ST_COUNT(events), "a bounded number of events");
    events[event_count] = (struct CUevent_st){.context = context, .context_id = context->id};
    return &events[event_count++];
}

CUstream fake_stream(CUstream handle)
{
    if (handle && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD) {
        fake_require(handle->context_id == handle->context->id, "no stream after its context");
        return handle;
    }
    CUcontext context = fake_thread.contexts[fake_thread.depth];
    if (!context || !context->id)
        return NULL;
    CUstream *stream =
        handle == CU_STREAM_PER_THREAD ? &fake_thread.streams[context->device] : &context->legacy;
    if (!*stream || (*stream)->context_id != context->id)
        *stream = new_stream(context);
    return *stream;
}

static void shut_down(void)
{
    LOCKED();
    state = CUDA_ERROR_DEINITIALIZED;
}

static void make_current(CUcontext context)
{
    if (fake_thread.contexts[0])
        fake_thread.contexts[0]->threads--;
    if (context)
        context->threads++;
    fake_thread.contexts[0] = context;
}

void fake_set_device(int device)
{
    LOCKED();
    if (!owner) {
        owner = getpid();
        state = CUDA_SUCCESS;
        atexit(shut_down);
    }
    CUcontext primary = &fake_primaries[device];
    if (!primary->id) {
        primary->id = ++last_context_id;
        primary->device = device;
    }
    primary->references += !primary->is_held_by_runtime;
    primary->is_held_by_runtime = true;
    make_current(primary);
}

void fake_reset_device(int device)
{
    LOCKED();
    fake_primaries[device].id = 0;
}

void fake_drop_reference(CUcontext primary)
{
    if (--primary->references == 0)
        primary->id = 0;
}

void fake_release_device(int device)
{
    LOCKED();
    fake_primaries[device].is_held_by_runtime = false;
    fake_drop_reference(&fake_primaries[device]);
}

bool fake_device_is_active(int device)
{
    LOCKED();
    return fake_primaries[device].id != 0;
}

CUcontext fake_create_context(bool is_green, CUcontext freed)
{
    LOCKED();
    fake_require(context_count < ST_COUNT(contexts), "a bounded number of contexts");
    CUcontext context = freed ? freed : &contexts[context_count++];
    *context = (struct CUctx_st){.id = ++last_context_id, .is_green = is_green};
    make_current(context);
    return context;
}

void fake_destroy_context(CUcontext context)
{
    LOCKED();
    context->id = 0;
    if (fake_thread.contexts[0] == context)
        make_current(NULL);
}

void fake_set_context(CUcontext context)
{
    LOCKED();
    make_current(context);
}

void fake_destroy_stream(CUstream stream)
{
    LOCKED();
    stream->is_destroyed = true;
}

CUstream fake_create_stream(void)
{
    LOCKED();
    return new_stream(fake_thread.contexts[0]);
}

void fake_launch(CUstream handle, uint64_t ns)
{
    LOCKED();
    CUstream stream = fake_stream(handle);
    if (stream->is_capturing)
        stream->nodes++;
    else
        stream->busy_until_ns = ST_MAX(stream->busy_until_ns, fake_now_ns) + ns;
}

uint64_t fake_position(CUstream stream)
{
    LOCKED();
    return fake_stream(stream)->queued;
}

void fake_finish_up_to(CUstream stream, uint64_t position)
{
    LOCKED();
    fake_stream(stream)->finished = ST_MAX(fake_stream(stream)->finished, position);
}

void fake_finish(CUstream stream)
{
    fake_finish_up_to(stream, fake_position(stream));
}

static void set_capturing(CUstream stream, bool on)
{
    stream->is_capturing = on;
    stream->context->captures += on ? 1 : -1;
    fake_captures += on ? 1 : -1;
}

void fake_begin_capture(CUstream stream)
{
    LOCKED();
    set_capturing(fake_stream(stream), true);
    fake_stream(stream)->nodes = 0;
}

int fake_end_capture(CUstream stream)
{
    LOCKED();
    set_capturing(fake_stream(stream), false);
    return fake_stream(stream)->nodes;
}

static void *call_back(void *callback)
{
    fake_thread.is_in_callback = true;
    (*(void (**)(void))callback)();
    return NULL;
}

void fake_run_callback(void (*callback)(void))
{
    pthread_t thread;
    fake_require(pthread_create(&thread, NULL, call_back, &callback) == 0, "a thread to be had");
    pthread_join(thread, NULL);
}

void fake_allow_blocking(bool allow)
{
    LOCKED();
    fake_may_block = allow;
}

void fake_fail(const char *function, CUresult result)
{
    LOCKED();
    failing = function ? function_named(function) : NULL;
    failure = result;
}

void fake_interrupt(const char *function, void (*action)(void))
{
    LOCKED();
    function_named(function)->action = action;
}

uint64_t fake_calls(const char *function)
{
    LOCKED();
    return function_named(function)->calls;
}

bool fake_thread_is_untouched(void)
{
    return !fake_thread.depth && !fake_thread.retained &&
           fake_thread.mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
}
