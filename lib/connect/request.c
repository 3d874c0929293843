#include "connect/request.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "connect/advice.h"
#include "connect/names.h"
#include "runtime/core_check.h"

static const char *loop;
static bool core_suits;
static atomic_bool any_began, any_ended, declined;
static _Atomic pid_t started_in;
static char own_receipt[PATH_MAX];

static void sign(const char *receipt)
{
    snprintf(own_receipt, sizeof own_receipt, "%s/" ST_RECEIPT_EVENT, receipt);
    mkdir(own_receipt, 0700);
    snprintf(own_receipt, sizeof own_receipt, "%s/XXXXXX", receipt);
    if (!mkdtemp(own_receipt))
        *own_receipt = '\0';
}

static void start(void)
{
    int host_errno = errno;
    const char *name = getenv(ST_RUN_ITERATION), *receipt = getenv(ST_RUN_RECEIPT);
    if (name && *name)
        loop = st_connect_name(name);
    if (receipt && *receipt)
        sign(receipt);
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

void st_request_decline(void)
{
    st_request_start();
    declined = true;
}

bool st_request_needs_advice(void)
{
    return !any_ended;
}

/* It runs before the core's destructor, which writes the report, since we depend on the core. The
 * core also speaks for processes that are forked after the first event. */
__attribute__((destructor)) static void finish(void)
{
    if (started_in != getpid())
        return;
    if (*own_receipt)
        rmdir(own_receipt);
    if (core_suits && !any_ended && !declined)
        st_advise(loop, any_began);
}
