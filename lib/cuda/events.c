#include "cuda/events.h"

#include <math.h>

static CUresult check_not_capturing(CUstream stream)
{
    const struct st_cuda_driver *driver = st_cuda_driver();
    CUstreamCaptureStatus capture;
    CUresult result = driver ? driver->stream_is_capturing(stream, &capture) : CUDA_ERROR_NO_DEVICE;
    bool is_capturing = result == CUDA_SUCCESS && capture != CU_STREAM_CAPTURE_STATUS_NONE;
    return is_capturing ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : result;
}

CUresult st_cuda_locate(CUstream stream, struct st_cuda_context *context)
{
    CUcontext handle;
    CUresult result = check_not_capturing(stream);
    if (result == CUDA_SUCCESS)
        result = st_cuda_driver()->stream_context(stream, &handle);
    if (result == CUDA_SUCCESS)
        result = st_cuda_identify(handle, context);
    /* A reset leaves the dead context current until the runtime's next call. */
    return result == CUDA_ERROR_CONTEXT_IS_DESTROYED ? CUDA_ERROR_INVALID_CONTEXT : result;
}

static CUresult create_once(CUevent *event)
{
    CUevent created = *event;
    CUresult result =
        created ? CUDA_SUCCESS : st_cuda_driver()->event_create(&created, CU_EVENT_DEFAULT);
    if (result == CUDA_SUCCESS)
        *event = created;
    return result;
}

CUresult st_cuda_record_start(struct st_cuda_pair *pair, CUstream stream)
{
    struct st_cuda_visit visit;
    CUresult result = st_cuda_enter(&visit, &pair->context, true);
    if (result == CUDA_SUCCESS)
        result = create_once(&pair->start);
    if (result == CUDA_SUCCESS)
        result = create_once(&pair->end);
    if (result == CUDA_SUCCESS)
        result = st_cuda_driver()->event_record(pair->start, stream);
    return st_cuda_leave(&visit, result);
}

CUresult st_cuda_record_end(const struct st_cuda_pair *pair, CUstream stream)
{
    struct st_cuda_visit visit;
    CUresult result = st_cuda_enter(&visit, &pair->context, true);
    if (result == CUDA_SUCCESS)
        result = st_cuda_driver()->event_record(pair->end, stream);
    return st_cuda_leave(&visit, result);
}

static CUresult on_both_events(const struct st_cuda_pair *pair, CUresult (*call)(CUevent))
{
    CUresult result = call(pair->end);
    return result == CUDA_SUCCESS && pair->crosses_streams ? call(pair->start) : result;
}

static CUresult elapsed(CUevent from, CUevent to, int64_t *ns)
{
    const float years_ms = 1e12f; /* whose nanoseconds still fit */
    float ms;
    CUresult result = st_cuda_driver()->event_elapsed(&ms, from, to);
    if (result != CUDA_SUCCESS)
        return result;
    if (!isless(fabsf(ms), years_ms))
        return CUDA_ERROR_UNKNOWN;
    *ns = llround(ms * 1e6);
    return CUDA_SUCCESS;
}

CUresult st_cuda_read(const struct st_cuda_pair *pair, const struct st_cuda_pair *other,
                      bool may_switch, struct st_cuda_reading *reading)
{
    struct st_cuda_visit visit;
    CUresult result = st_cuda_enter(&visit, &pair->context, may_switch);
    if (result == CUDA_SUCCESS)
        result = on_both_events(pair, st_cuda_driver()->event_query);
    if (result == CUDA_SUCCESS)
        result = elapsed(pair->start, pair->end, &reading->duration_ns);
    reading->has_after = result == CUDA_SUCCESS && other &&
                         elapsed(other->start, pair->start, &reading->after_ns) == CUDA_SUCCESS;
    return st_cuda_leave(&visit, result);
}

CUresult st_cuda_await_pair(const struct st_cuda_pair *pair)
{
    if (!st_cuda_driver()->event_synchronize)
        return CUDA_ERROR_NOT_SUPPORTED;
    struct st_cuda_visit visit;
    CUresult result = st_cuda_enter(&visit, &pair->context, true);
    if (result == CUDA_SUCCESS)
        result = on_both_events(pair, st_cuda_driver()->event_synchronize);
    return st_cuda_leave(&visit, result);
}

void st_cuda_await_stream(CUstream stream)
{
    if (check_not_capturing(stream) != CUDA_SUCCESS || !st_cuda_driver()->stream_synchronize)
        return;
    struct st_cuda_visit visit;
    CUresult result = st_cuda_relax(&visit);
    if (result == CUDA_SUCCESS)
        st_cuda_driver()->stream_synchronize(stream);
    st_cuda_leave(&visit, result);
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
    case ST_CUDA_OUT_OF_REACH:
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
