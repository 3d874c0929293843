/* Pairs of CUDA events, used so that the application cannot tell: no call here breaks a capture,
 * touches an event whose context is gone, or leaves the thread's context changed. */
#ifndef ST_CUDA_EVENTS_H
#define ST_CUDA_EVENTS_H

#include "cuda/context.h"
#include "profile/figures.h"

/* All zeros but for the context is a pair whose events are yet to be created. */
struct st_cuda_pair {
    struct st_cuda_context context;
    CUevent start, end;
    bool crosses_streams; /* so the end may come first */
};

/* The context of a stream that can take an event now. Everything below needs one from here. */
CUresult st_cuda_locate(CUstream stream, struct st_cuda_context *context);

/* The stream has just been located in the pair's context. */
CUresult st_cuda_record_start(struct st_cuda_pair *pair, CUstream stream);
CUresult st_cuda_record_end(const struct st_cuda_pair *pair, CUstream stream);

struct st_cuda_reading {
    int64_t duration_ns;
    int64_t after_ns; /* from the other pair's start to this one's; either may be negative */
    bool has_after;
};

/* CUDA_ERROR_NOT_READY while the GPU is at work. `other` is a finished pair of the same context,
 * or NULL. `may_switch` is as for st_cuda_enter. */
CUresult st_cuda_read(const struct st_cuda_pair *pair, const struct st_cuda_pair *other,
                      bool may_switch, struct st_cuda_reading *reading);

/* The only two that block. */
CUresult st_cuda_await_pair(const struct st_cuda_pair *pair);
void st_cuda_await_stream(CUstream stream);

enum st_gpu_reason st_cuda_reason(CUresult failure);

#endif
