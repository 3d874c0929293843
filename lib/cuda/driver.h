/* The CUDA driver, loaded at run time. Going to the driver and not to the CUDA runtime suits any
 * runtime's version, leaves cudaGetLastError alone, and never creates a context. */
#ifndef ST_CUDA_DRIVER_H
#define ST_CUDA_DRIVER_H

#include <cuda.h>
#include <stdbool.h>

/* X(member, symbol, parameters...) */
#define ST_CUDA_NEEDED_CALLS(X)                                                        \
    X(current_context, cuCtxGetCurrent, CUcontext *)                                   \
    X(context_id, cuCtxGetId, CUcontext, unsigned long long *)                         \
    X(stream_context, cuStreamGetCtx, CUstream, CUcontext *)                           \
    X(stream_is_capturing, cuStreamIsCapturing, CUstream, CUstreamCaptureStatus *)     \
    X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, CUstreamCaptureMode *) \
    X(event_create, cuEventCreate, CUevent *, unsigned)                                \
    X(event_record, cuEventRecord, CUevent, CUstream)                                  \
    X(event_query, cuEventQuery, CUevent)                                              \
    X(event_elapsed, cuEventElapsedTime, float *, CUevent, CUevent)

#define ST_CUDA_SWITCHING_CALLS(X)                                            \
    X(primary_state, cuDevicePrimaryCtxGetState, CUdevice, unsigned *, int *) \
    X(retain_primary, cuDevicePrimaryCtxRetain, CUcontext *, CUdevice)        \
    X(release_primary, cuDevicePrimaryCtxRelease_v2, CUdevice)                \
    X(push_context, cuCtxPushCurrent_v2, CUcontext)                           \
    X(pop_context, cuCtxPopCurrent_v2, CUcontext *)

/* These members may be NULL: the timing of a stream in the current context does without them. */
#define ST_CUDA_OPTIONAL_CALLS(X)                        \
    ST_CUDA_SWITCHING_CALLS(X)                           \
    X(event_synchronize, cuEventSynchronize, CUevent)    \
    X(stream_synchronize, cuStreamSynchronize, CUstream) \
    X(current_device, cuCtxGetDevice, CUdevice *)

struct st_cuda_driver {
#define ST_CUDA_MEMBER(member, symbol, ...) CUresult (*member)(__VA_ARGS__);
    ST_CUDA_NEEDED_CALLS(ST_CUDA_MEMBER)
    ST_CUDA_OPTIONAL_CALLS(ST_CUDA_MEMBER)
    bool can_switch_context; /* it has all of the switching calls */
};

/* Loads it on the first call. NULL if there is none, or it is older than CUDA 12.0. */
const struct st_cuda_driver *st_cuda_driver(void);

#endif
