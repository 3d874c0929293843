#include "connect/request.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "connect/advice.h"
#include "connect/environment.h"
#include "connect/names.h"
#include "runtime/core_check.h"

static const char *loop;
static bool core_suits;
static atomic_bool any_began, any_ended;
static _Atomic pid_t started_in;

static void start(void)
{
    int host_errno = errno;
    const char *name = getenv(ST_RUN_ITERATION), *receipt = getenv(ST_RUN_RECEIPT);
    if (name && *name)
        loop = st_connect_name(name);
    if (receipt)
        rmdir(receipt);
    core_suits = st_check_core(ST_CONNECTOR_FILE) == 0;
    started_in = getpid();
    errno = host_errno;
}

bool st_request_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return core_suits;
}

const char *st_request_loop(void)
{
    return loop;
}

void st_request_iteration_began(void)
{
    any_began = true;
}

void st_request_iteration_ended(void)
{
    any_ended = true;
}

bool st_request_needs_advice(void)
{
    return !any_ended;
}

/* It runs before the core's destructor, which writes the report, since we depend on the core. */
__attribute__((destructor)) static void finish(void)
{
    if (core_suits && started_in == getpid() && !any_ended)
        st_advise(loop, any_began);
}
