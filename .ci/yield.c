/* Preloaded into MPICH, whose waiting ranks would each spin through a whole time slice. */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker);

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*progress)(void *);
    if (!progress) /* RTLD_NEXT would miss an MPI that came with a plug-in */
        *(void **)&progress = dlsym(dlopen("libucp.so.0", RTLD_LAZY), __func__);
    unsigned events = progress(worker);
    if (!events)
        sched_yield();
    return events;
}
