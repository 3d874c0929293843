/* The double's driver functions. cuda.h declares each, so it also checks their types. */
#include "base/array.h"
#include "cuda/fake_model.h"

/* Defines a function that runs `body` under the lock, unless the driver is down or told to fail. */
#define DRIVER_CALL(name, parameters, body)                          \
    CUresult name parameters                                         \
    {                                                                \
        CUresult result = fake_enter(#name);                         \
        return fake_leave(result == CUDA_SUCCESS ? (body) : result); \
    }

static CUcontext current(void)
{
    return fake_thread.contexts[fake_thread.depth];
}

static CUresult check_context(CUcontext context)
{
    if (!context)
        return CUDA_ERROR_INVALID_CONTEXT;
    return context->id ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

/* Any other may be freed by another thread at this very moment. */
static void require_held(CUcontext context)
{
    fake_require(context->id, "no handle of a freed context");
    fake_require(context == current() || context == fake_thread.retained,
                 "only a context that is current or retained");
}

static CUresult get_id(CUcontext handle, unsigned long long *id)
{
    if (handle)
        require_held(handle);
    CUcontext context = handle ? handle : current();
    if (context)
        *id = context->id;
    return check_context(context);
}

static CUresult primary_state(CUdevice device, unsigned *flags, int *active)
{
    if (device < 0 || device >= FAKE_DEVICES)
        return CUDA_ERROR_INVALID_DEVICE;
    *flags = 0;
    *active = fake_primaries[device].id != 0;
    return CUDA_SUCCESS;
}

static void require_relaxed(void)
{
    fake_require(!fake_captures || fake_thread.mode == CU_STREAM_CAPTURE_MODE_RELAXED,
                 "relaxed mode while any thread captures");
}

static CUresult retain(CUcontext *context, CUdevice device)
{
    require_relaxed();
    fake_require(fake_primaries[device].id, "no retain that creates a context");
    fake_require(!fake_thread.retained, "one context retained at a time");
    *context = fake_thread.retained = &fake_primaries[device];
    fake_primaries[device].references++;
    return CUDA_SUCCESS;
}

static CUresult release(CUdevice device)
{
    fake_require(fake_thread.retained == &fake_primaries[device] && !fake_thread.depth,
                 "a release of what was retained, and after its pop");
    fake_drop_reference(fake_thread.retained);
    fake_thread.retained = NULL;
    return CUDA_SUCCESS;
}

static CUresult get_device(CUdevice *device)
{
    if (current())
        *device = current()->device;
    return check_context(current());
}

static CUresult push(CUcontext context)
{
    fake_require(!context->is_green || !context->threads, "a green context on one thread only");
    require_held(context);
    fake_require(!fake_thread.depth, "one context pushed at a time");
    fake_thread.contexts[++fake_thread.depth] = context;
    return CUDA_SUCCESS;
}

static CUresult pop(CUcontext *context)
{
    fake_require(fake_thread.depth > 0, "no pop of the application's context");
    *context = fake_thread.contexts[fake_thread.depth--];
    return CUDA_SUCCESS;
}

static CUresult exchange_mode(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode old = fake_thread.mode;
    fake_thread.mode = *mode;
    *mode = old;
    return CUDA_SUCCESS;
}

static CUstream given_stream(CUstream handle)
{
    CUstream stream = fake_stream(handle);
    fake_require(!stream || !stream->is_destroyed, "no handle of a destroyed stream");
    return stream;
}

/* cuda.h lists no error for a destroyed current context, here or in cuStreamIsCapturing. */
static CUresult get_context(CUstream handle, CUcontext *context)
{
    CUstream stream = given_stream(handle);
    *context = stream ? stream->context : current();
    return *context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

/* All of the double's streams are of the kind that synchronises with the legacy stream. */
static bool is_barred_by_capture(CUstream stream)
{
    return stream == stream->context->legacy && stream->context->captures;
}

static CUresult is_capturing(CUstream handle, CUstreamCaptureStatus *status)
{
    CUstream stream = given_stream(handle);
    if (stream && is_barred_by_capture(stream))
        return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    *status = stream && stream->is_capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                             : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

static CUstream usable_stream(CUstream handle)
{
    CUstream stream = given_stream(handle);
    fake_require(stream, "a context for the stream");
    fake_require(!stream->is_capturing && !is_barred_by_capture(stream), "no use of a capture");
    return stream;
}

static void require_alive(CUevent event)
{
    fake_require(event->context_id == event->context->id, "no event after its context");
    require_held(event->context);
}

static CUresult create(CUevent *event, unsigned flags)
{
    require_relaxed();
    fake_require(!(flags & CU_EVENT_DISABLE_TIMING), "events that can time");
    CUresult result = check_context(current());
    if (result == CUDA_SUCCESS)
        *event = fake_create_event(current());
    return result;
}

static CUresult record(CUevent event, CUstream handle)
{
    CUstream stream = usable_stream(handle);
    require_alive(event);
    fake_require(event->context == stream->context, "an event and its stream in one context");
    event->stream = stream;
    event->position = ++stream->queued;
    event->stamp_ns = ST_MAX(stream->busy_until_ns, fake_now_ns);
    return CUDA_SUCCESS;
}

static CUresult query(CUevent event)
{
    require_relaxed();
    require_alive(event);
    fake_require(event->stream, "no question about an event that was never recorded");
    return event->position <= event->stream->finished ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

static CUresult elapsed(float *ms, CUevent start, CUevent end)
{
    fake_require(query(start) == CUDA_SUCCESS && query(end) == CUDA_SUCCESS,
                 "times of finished events only");
    fake_require(start->context == end->context, "times within one context");
    *ms = (float)((double)(int64_t)(end->stamp_ns - start->stamp_ns) / 1e6);
    return CUDA_SUCCESS;
}

static CUresult wait_for(CUstream stream, uint64_t position)
{
    require_relaxed();
    fake_require(fake_may_block, "no blocking call");
    stream->finished = ST_MAX(stream->finished, position);
    return CUDA_SUCCESS;
}

static CUresult wait_for_event(CUevent event)
{
    query(event);
    return wait_for(event->stream, event->position);
}

static CUresult wait_for_stream(CUstream handle)
{
    CUstream stream = usable_stream(handle);
    return wait_for(stream, stream->queued);
}

/* The parameters are named as in cuda.h. */
// clang-format off
DRIVER_CALL(cuCtxGetId, (CUcontext ctx, unsigned long long *ctxId), get_id(ctx, ctxId))
DRIVER_CALL(cuCtxGetCurrent, (CUcontext *pctx), (*pctx = current(), CUDA_SUCCESS))
DRIVER_CALL(cuCtxGetDevice, (CUdevice *device), get_device(device))
DRIVER_CALL(cuCtxPushCurrent, (CUcontext ctx), push(ctx))
DRIVER_CALL(cuCtxPopCurrent, (CUcontext *pctx), pop(pctx))
DRIVER_CALL(cuDevicePrimaryCtxGetState, (CUdevice dev, unsigned *flags, int *active),
            primary_state(dev, flags, active))
DRIVER_CALL(cuDevicePrimaryCtxRetain, (CUcontext *pctx, CUdevice dev), retain(pctx, dev))
DRIVER_CALL(cuDevicePrimaryCtxRelease, (CUdevice dev), release(dev))
DRIVER_CALL(cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *mode), exchange_mode(mode))
DRIVER_CALL(cuStreamGetCtx, (CUstream hStream, CUcontext *pctx), get_context(hStream, pctx))
DRIVER_CALL(cuStreamIsCapturing, (CUstream hStream, CUstreamCaptureStatus *captureStatus),
            is_capturing(hStream, captureStatus))
DRIVER_CALL(cuStreamSynchronize, (CUstream hStream), wait_for_stream(hStream))
DRIVER_CALL(cuEventCreate, (CUevent *phEvent, unsigned Flags), create(phEvent, Flags))
DRIVER_CALL(cuEventRecord, (CUevent hEvent, CUstream hStream), record(hEvent, hStream))
DRIVER_CALL(cuEventQuery, (CUevent hEvent), query(hEvent))
DRIVER_CALL(cuEventSynchronize, (CUevent hEvent), wait_for_event(hEvent))
DRIVER_CALL(cuEventElapsedTime, (float *pMilliseconds, CUevent hStart, CUevent hEnd),
            elapsed(pMilliseconds, hStart, hEnd))
// clang-format on
