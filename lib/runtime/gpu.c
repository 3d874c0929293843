/* The core's side of GPU steps. */
#include <errno.h>

#include "process/shared/gpu.h"
#include "runtime/append.h"
#include "runtime/observer.h"

bool steptrace_private_gpu_launch(struct steptrace_private_launch *launch)
{
    int host_errno = errno;
    struct st_recorder *recorder = st_thread_enter_folded(1);
    if (!recorder)
        return false;
    struct st_parent_ref ref;
    launch->serial = ++st_runtime.launches;
    bool launched = st_processor_launch(&recorder->processor, launch->serial, &ref);
    launch->place = st_parent_ref_pack(&ref);
    recorder->has_inbox = true;
    st_thread_leave_folded(recorder);
    errno = host_errno;
    return launched;
}

uint64_t steptrace_private_gpu_ending(const char *step)
{
    uint32_t name = step ? st_names_find(&st_runtime.names, step) : ST_NAME_NULL;
    struct st_recorder *recorder = name ? st_thread_enter_folded(0) : NULL;
    if (!recorder)
        return 0;
    const struct st_processor *processor = &recorder->processor;
    const struct st_frame *frame = st_processor_open_step(processor, name);
    uint64_t serial = frame && !st_processor_top(processor)->excess ? frame->launch : 0;
    st_thread_leave_folded(recorder);
    return serial;
}

bool steptrace_private_gpu_is_open(uint64_t serial)
{
    struct st_recorder *recorder = st_thread.recorder ? st_thread_enter_folded(0) : NULL;
    if (!recorder)
        return false;
    bool open = st_processor_launch_is_open(&recorder->processor, serial);
    st_thread_leave_folded(recorder);
    return open;
}

void steptrace_private_gpu_report(const struct steptrace_private_launch *launch,
                                  const struct steptrace_private_gpu_result *result)
{
    if (st_thread.inside)
        return;
    int host_errno = errno;
    struct st_parent_ref ref = st_parent_ref_unpack(launch->place);
    struct st_gpu_span span = {launch->serial,
                               ref.row,
                               ref.counted,
                               {.state = ST_GPU_UNMEASURED, .reason = result->reason}};
    if (result->measured)
        span.gpu = (struct st_trace_gpu){.state = ST_GPU_MEASURED,
                                         .device = result->device,
                                         .stream = result->stream,
                                         .start_ns = result->delay_ns,
                                         .duration_ns = result->duration_ns};

    /* Either lock keeps the run's state in place, and the thread's own is not shared. */
    struct st_lock *lock = st_thread.recorder ? &st_thread.recorder->lock : &st_runtime.registry;
    st_thread.inside = true;
    st_lock(lock);
    struct st_loop_state *loop_state = st_run_state_find_parent(&st_runtime.run_state, &ref);
    uint32_t name = loop_state ? st_gpu_credit(loop_state, ref.iteration, &span) : ST_NAME_NULL;
    bool echoes = loop_state && st_runtime.settings.echo;
    enum st_unit unit = st_runtime.settings.unit;
    st_unlock(lock);
    if (echoes)
        st_echo_gpu(name, ref.iteration, &span.gpu, unit);
    st_thread.inside = false;
    errno = host_errno;
}

bool steptrace_private_gpu_sync(void)
{
    return st_mode() & ST_MODE_GPU_SYNC;
}
