#include "cuda/events.h"

#include <math.h>

/* What to put back after working in a context. */
struct visit {
    const struct st_cuda_driver *driver;
    CUstreamCaptureMode mode;
    bool relaxed, pushed;
};

static CUresult check_context(const struct st_cuda_context *context)
{
    unsigned long long id;
    CUresult result = st_cuda_driver()->context_id(context->handle, &id);
    if (result == CUDA_SUCCESS && id == context->id)
        return CUDA_SUCCESS;
    bool is_gone = result == CUDA_SUCCESS || result == CUDA_ERROR_INVALID_CONTEXT ||
                   result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_NOT_INITIALIZED;
    return is_gone ? CUDA_ERROR_CONTEXT_IS_DESTROYED : result;
}

static CUresult make_current(struct visit *visit, CUcontext wanted)
{
    const struct st_cuda_driver *driver = visit->driver;
    if (!driver->current_context || !driver->push_context || !driver->pop_context)
        return CUDA_SUCCESS;
    CUcontext current;
    CUresult result = driver->current_context(&current);
    if (result != CUDA_SUCCESS || current == wanted)
        return result;
    result = driver->push_context(wanted);
    visit->pushed = result == CUDA_SUCCESS;
    return result;
}

/* Outside relaxed mode, asking about even an old, unrelated event breaks any thread's capture.
 * Call leave() whatever this returns. */
static CUresult enter(struct visit *visit, const struct st_cuda_context *context)
{
    *visit = (struct visit){.driver = st_cuda_driver(), .mode = CU_STREAM_CAPTURE_MODE_RELAXED};
    CUresult result = visit->driver->exchange_capture_mode(&visit->mode);
    visit->relaxed = result == CUDA_SUCCESS;
    if (result == CUDA_SUCCESS)
        result = check_context(context);
    return result == CUDA_SUCCESS ? make_current(visit, context->handle) : result;
}

static CUresult leave(struct visit *visit, CUresult result)
{
    CUcontext popped;
    if (visit->pushed)
        visit->driver->pop_context(&popped);
    if (visit->relaxed)
        visit->driver->exchange_capture_mode(&visit->mode);
    return result;
}

CUresult st_cuda_locate(CUstream stream, struct st_cuda_context *context)
{
    const struct st_cuda_driver *driver = st_cuda_driver();
    if (!driver)
        return CUDA_ERROR_NO_DEVICE;
    CUstreamCaptureStatus capture;
    CUresult result = driver->stream_is_capturing(stream, &capture);
    if (result == CUDA_SUCCESS && capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (result == CUDA_SUCCESS)
        result = driver->stream_context(stream, &context->handle);
    if (result == CUDA_SUCCESS)
        result = driver->context_id(context->handle, &context->id);
    /* A reset leaves the dead context current until the runtime's next call. */
    return result == CUDA_ERROR_CONTEXT_IS_DESTROYED ? CUDA_ERROR_INVALID_CONTEXT : result;
}

bool st_cuda_context_lives(const struct st_cuda_context *context)
{
    return check_context(context) == CUDA_SUCCESS;
}

static CUresult create_once(const struct st_cuda_driver *driver, CUevent *event)
{
    CUevent created = *event;
    CUresult result = created ? CUDA_SUCCESS : driver->event_create(&created, CU_EVENT_DEFAULT);
    if (result == CUDA_SUCCESS)
        *event = created;
    return result;
}

static CUresult create_events(const struct st_cuda_driver *driver, struct st_cuda_pair *pair)
{
    if (driver->current_device)
        driver->current_device(&pair->device);
    CUresult result = create_once(driver, &pair->start);
    return result == CUDA_SUCCESS ? create_once(driver, &pair->end) : result;
}

CUresult st_cuda_record_start(struct st_cuda_pair *pair, CUstream stream)
{
    struct visit visit;
    CUresult result = enter(&visit, &pair->context);
    if (result == CUDA_SUCCESS && !pair->end)
        result = create_events(visit.driver, pair);
    if (result == CUDA_SUCCESS)
        result = visit.driver->event_record(pair->start, stream);
    return leave(&visit, result);
}

CUresult st_cuda_record_end(const struct st_cuda_pair *pair, CUstream stream)
{
    struct visit visit;
    CUresult result = enter(&visit, &pair->context);
    if (result == CUDA_SUCCESS)
        result = visit.driver->event_record(pair->end, stream);
    return leave(&visit, result);
}

static CUresult on_both_events(const struct st_cuda_pair *pair, CUresult (*call)(CUevent))
{
    CUresult result = call(pair->end);
    return result == CUDA_SUCCESS && pair->crosses_streams ? call(pair->start) : result;
}

static CUresult elapsed(const struct st_cuda_driver *driver, CUevent from, CUevent to, int64_t *ns)
{
    const float years_ms = 1e12f; /* whose nanoseconds still fit */
    float ms;
    CUresult result = driver->event_elapsed(&ms, from, to);
    if (result != CUDA_SUCCESS)
        return result;
    if (!isless(fabsf(ms), years_ms))
        return CUDA_ERROR_UNKNOWN;
    *ns = llround(ms * 1e6);
    return CUDA_SUCCESS;
}

CUresult st_cuda_read(const struct st_cuda_pair *pair, const struct st_cuda_pair *other,
                      struct st_cuda_reading *reading)
{
    struct visit visit;
    CUresult result = enter(&visit, &pair->context);
    if (result == CUDA_SUCCESS)
        result = on_both_events(pair, visit.driver->event_query);
    if (result == CUDA_SUCCESS)
        result = elapsed(visit.driver, pair->start, pair->end, &reading->duration_ns);
    reading->has_after =
        result == CUDA_SUCCESS && other &&
        elapsed(visit.driver, other->start, pair->start, &reading->after_ns) == CUDA_SUCCESS;
    return leave(&visit, result);
}

CUresult st_cuda_await_pair(const struct st_cuda_pair *pair)
{
    if (!st_cuda_driver()->event_synchronize)
        return CUDA_ERROR_NOT_SUPPORTED;
    struct visit visit;
    CUresult result = enter(&visit, &pair->context);
    if (result == CUDA_SUCCESS)
        result = on_both_events(pair, visit.driver->event_synchronize);
    return leave(&visit, result);
}

void st_cuda_await_stream(CUstream stream)
{
    struct st_cuda_context context;
    if (st_cuda_locate(stream, &context) != CUDA_SUCCESS)
        return;
    struct visit visit;
    CUresult result = enter(&visit, &context);
    if (result == CUDA_SUCCESS && visit.driver->stream_synchronize)
        visit.driver->stream_synchronize(stream);
    leave(&visit, result);
}

enum st_gpu_reason st_cuda_reason(CUresult failure)
{
    switch (failure) {
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_STUB_LIBRARY:
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
        return ST_GPU_NO_DRIVER;
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_INVALID_CONTEXT:
        return ST_GPU_NO_CONTEXT;
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
        return ST_GPU_CAPTURING;
    case CUDA_ERROR_OUT_OF_MEMORY:
        return ST_GPU_POOL_FULL;
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_DEINITIALIZED:
        return ST_GPU_CONTEXT_LOST;
    default:
        return ST_GPU_DRIVER_ERROR;
    }
}
