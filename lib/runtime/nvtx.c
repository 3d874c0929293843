#include "runtime/nvtx.h"

#include <errno.h>

#ifdef HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
enum { AVAILABLE = true };
#else
#define nvtxInitialize(reserved) ((void)0)
#define nvtxRangePushA(name) ((void)(name))
#define nvtxRangePop() ((void)0)
#define nvtxMarkA(name) ((void)(name))
enum { AVAILABLE = false };
#endif

bool st_nvtx_available(void)
{
    return AVAILABLE;
}

void st_nvtx_load_tool(void)
{
    int host_errno = errno;
    nvtxInitialize(NULL);
    errno = host_errno;
}

void st_nvtx_push(const char *name)
{
    int host_errno = errno;
    nvtxRangePushA(name ? name : "");
    errno = host_errno;
}

void st_nvtx_pop(void)
{
    int host_errno = errno;
    nvtxRangePop();
    errno = host_errno;
}

void st_nvtx_mark(const char *name)
{
    int host_errno = errno;
    nvtxMarkA(name ? name : "");
    errno = host_errno;
}
