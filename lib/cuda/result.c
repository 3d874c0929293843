#include "cuda/result.h"

#include "base/array.h"
#include "base/system_clock.h"

int64_t st_cuda_now_ns(void)
{
    return (int64_t)st_system_ns(CLOCK_MONOTONIC);
}

void st_cuda_report_unmeasured(const struct steptrace_private_launch *step,
                               enum st_gpu_reason reason)
{
    steptrace_private_gpu_report(step, &(struct steptrace_private_gpu_result){.reason = reason});
}

/* Comparing the two clocks outright would take a wait. But the GPU tells how long after the anchor
 * a launch started, and it cannot have started before it was issued or ended after now. Each
 * estimate anchors the next, so the chain is exact from the first launch that finds its stream
 * idle. The anchor is always recent, which keeps CUDA's float milliseconds precise. */
static int64_t estimate_start(const struct st_cuda_launch *launch,
                              const struct st_cuda_launch *anchor,
                              const struct st_cuda_reading *reading)
{
    if (!anchor || !reading->has_after)
        return launch->issued_ns;
    int64_t latest = st_cuda_now_ns() - reading->duration_ns;
    return ST_MAX(launch->issued_ns, ST_MIN(anchor->start_ns + reading->after_ns, latest));
}

static void report_measured(const struct st_cuda_launch *launch, int64_t duration_ns,
                            uint32_t stream_number)
{
    struct steptrace_private_gpu_result result = {
        .measured = true,
        .device = (uint32_t)launch->pair.context.device,
        .stream = stream_number,
        .duration_ns = (uint64_t)duration_ns,
        .delay_ns = (uint64_t)(launch->start_ns - launch->issued_ns),
    };
    steptrace_private_gpu_report(&launch->step, &result);
}

/* These say nothing of the work itself. */
static bool is_postponed(CUresult result)
{
    return result == CUDA_ERROR_NOT_READY || result == ST_CUDA_OUT_OF_REACH ||
           result == CUDA_ERROR_NOT_PERMITTED /* in a stream callback */ ||
           result == CUDA_ERROR_DEINITIALIZED /* at exit */;
}

bool st_cuda_report_if_ready(struct st_cuda_launch *launch, uint32_t stream_number, bool may_switch)
{
    struct st_cuda_launch *anchor = st_cuda_hold_anchor(launch);
    struct st_cuda_reading reading;
    CUresult result = CUDA_ERROR_CONTEXT_IS_DESTROYED;
    if (!st_cuda_is_lost(launch))
        result = st_cuda_read(&launch->pair, anchor ? &anchor->pair : NULL, may_switch, &reading);
    bool is_ready = !is_postponed(result);
    if (result == CUDA_SUCCESS && reading.duration_ns >= 0) {
        launch->start_ns = estimate_start(launch, anchor, &reading);
        st_cuda_make_anchor(launch);
        report_measured(launch, reading.duration_ns, stream_number);
    } else if (result == CUDA_SUCCESS) {
        st_cuda_report_unmeasured(&launch->step, ST_GPU_UNPAIRED);
    } else if (is_ready) {
        st_cuda_report_unmeasured(&launch->step, st_cuda_reason(result));
    }
    st_cuda_release(anchor);
    return is_ready;
}
