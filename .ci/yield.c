/* Preloaded into MPICH, whose waiting ranks would each spin through a whole time slice. */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker);

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*progress)(void *);
    if (!progress)
        *(void **)&progress = dlsym(RTLD_NEXT, __func__);
    unsigned events = progress(worker);
    if (!events)
        sched_yield();
    return events;
}
