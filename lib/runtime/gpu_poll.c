#include "runtime/gpu_poll.h"

#include "runtime/state.h"

void steptrace_private_gpu_attach(const struct steptrace_private_gpu_hooks *hooks)
{
    st_runtime.gpu_hooks = hooks;
}

static void poll_gpu(bool for_report)
{
    const struct steptrace_private_gpu_hooks *hooks = st_runtime.gpu_hooks;
    if (hooks && !st_thread.inside)
        hooks->poll(for_report);
}

void st_poll_gpu(void)
{
    poll_gpu(true);
}

void st_poll_own_gpu(void)
{
    poll_gpu(false);
}
