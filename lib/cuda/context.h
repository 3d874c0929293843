/* Which contexts may be used, and when. The application can destroy one at any time without our
 * knowledge, and a call on its handle or its events is then undefined. So a context is used only
 * while it is current on this thread, or while we retain it as a device's primary context. No other
 * kind is ever made current: it may be gone, or be a green one that another thread has current. */
#ifndef ST_CUDA_CONTEXT_H
#define ST_CUDA_CONTEXT_H

#include <stdbool.h>

#include "cuda/driver.h"

/* The result for a context that may well be alive, but that this thread cannot use now. */
#define ST_CUDA_OUT_OF_REACH CUDA_ERROR_CONTEXT_ALREADY_IN_USE

struct st_cuda_context {
    CUcontext handle; /* only ever compared: a later context may get the same one */
    unsigned long long id;
    CUdevice device;
    bool is_primary;
};

/* What to put back after working in a context. */
struct st_cuda_visit {
    CUstreamCaptureMode mode;
    CUdevice device;
    bool relaxed, retained, pushed;
};

/* For the context of a stream that the caller has just been given. The device and is_primary cost
 * more to find, and may be left for st_cuda_describe. */
CUresult st_cuda_identify(CUcontext handle, struct st_cuda_context *context);
void st_cuda_describe(struct st_cuda_context *context);

/* Makes it safe to use the context's events, even during a capture. Without `may_switch`, only the
 * current context is in reach. Call st_cuda_leave whatever this returns. */
CUresult st_cuda_enter(struct st_cuda_visit *visit, const struct st_cuda_context *context,
                       bool may_switch);

/* A visit to no context in particular. */
CUresult st_cuda_relax(struct st_cuda_visit *visit);

/* Returns `result`. */
CUresult st_cuda_leave(struct st_cuda_visit *visit, CUresult result);

/* What st_cuda_enter would return: CUDA_ERROR_CONTEXT_IS_DESTROYED if it is known to be gone. */
CUresult st_cuda_check(const struct st_cuda_context *context);

#endif
