#include "cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>

#include "runtime/private.h"

#define CHECK_TYPE(member, symbol, ...)                                                     \
    _Static_assert(__builtin_types_compatible_p(__typeof__(symbol), CUresult(__VA_ARGS__)), \
                   #symbol " has another type in this toolkit's cuda.h");
ST_CUDA_NEEDED_CALLS(CHECK_TYPE)
ST_CUDA_OPTIONAL_CALLS(CHECK_TYPE)

static struct st_cuda_driver driver;
static bool usable;

/* ISO C has no conversion from dlsym's result to a function pointer; POSIX does. */
#define FIND(library, member, name) __extension__(__typeof__(driver.member)) dlsym(library, name)

static void resolve(void *library)
{
#define RESOLVE(member, symbol, ...) driver.member = FIND(library, member, #symbol);
    ST_CUDA_NEEDED_CALLS(RESOLVE)
    ST_CUDA_OPTIONAL_CALLS(RESOLVE)

    /* From CUDA 12.8 on. It has the same type, and cuda.h then gives it the plain name. */
    __typeof__(driver.event_elapsed) newer = FIND(library, event_elapsed, "cuEventElapsedTime_v2");
    if (newer)
        driver.event_elapsed = newer;
}

static void load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (library) {
        resolve(library);
#define AND_PRESENT(member, ...) &&driver.member
        usable = true ST_CUDA_NEEDED_CALLS(AND_PRESENT);
        driver.can_switch_context = true ST_CUDA_SWITCHING_CALLS(AND_PRESENT);
        if (!usable)
            steptrace_private_warn("GPU times need a driver for CUDA 12.0 or later");
    }
    dlerror(); /* Our failed look-ups are not for the host to find. */
}

const struct st_cuda_driver *st_cuda_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return usable ? &driver : NULL;
}
