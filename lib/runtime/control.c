#include "runtime/control.h"

#include <errno.h>

#include "runtime/host_shield.h"
#include "runtime/measure.h"
#include "runtime/state.h"

int st_control_lock(struct st_error *error)
{
    if (st_thread.inside)
        return st_fail(error, EDEADLK,
                       "steptrace was called from inside itself, by a signal handler, a clock or "
                       "an allocator");
    st_thread.inside = true;
    st_runtime_start();
    pthread_mutex_lock(&st_runtime.control);
    return 0;
}

void st_control_unlock(void)
{
    pthread_mutex_unlock(&st_runtime.control);
    st_measure_load();
    st_thread.inside = false;
}

int st_control_run(int (*work)(void *argument, struct st_error *error), void *argument)
{
    struct st_call call;
    st_call_enter(&call);
    int status = st_control_lock(&call.error);
    if (!status) {
        status = work(argument, &call.error);
        st_control_unlock();
    }
    return st_call_leave(&call, status);
}
