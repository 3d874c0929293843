#include "runtime/host_shield.h"

#include <errno.h>
#include <pthread.h>

#include "base/array.h"
#include "runtime/private.h"

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

static _Thread_local struct st_error last_error;

void st_call_enter(struct st_call *call)
{
    call->host_errno = errno;
    call->error = (struct st_error){0};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call->host_cancel_state);
    st_neutral_enter(&call->neutral);

    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < ST_COUNT(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &call->host_signals);
    sigpending(&call->pending_signals);
}

/* Takes back the signals that our writes raised, and leaves any that the host had pending. */
static void discard_write_signals(const struct st_call *call)
{
    sigset_t pending, one;
    sigpending(&pending);
    for (size_t i = 0; i < ST_COUNT(write_signals); i++) {
        if (!sigismember(&pending, write_signals[i]) ||
            sigismember(&call->pending_signals, write_signals[i]))
            continue;
        sigemptyset(&one);
        sigaddset(&one, write_signals[i]);
        sigtimedwait(&one, NULL, &(struct timespec){0});
    }
}

int st_call_leave(struct st_call *call, int status)
{
    discard_write_signals(call);
    pthread_sigmask(SIG_SETMASK, &call->host_signals, NULL);
    st_neutral_leave(&call->neutral);
    pthread_setcancelstate(call->host_cancel_state, NULL);
    if (status)
        last_error = call->error;
    errno = status ? call->error.code : call->host_errno;
    return status;
}

unsigned steptrace_private_version(void)
{
    return ST_PRIVATE_VERSION;
}

int steptrace_private_fail(int code, const char *message)
{
    struct st_error error; /* the message may be the last error's own */
    st_fail(&error, code, "%s", message);
    last_error = error;
    errno = code;
    return -1;
}

const char *steptrace_error(void)
{
    return last_error.message;
}

const char *steptrace_version(void)
{
    return PACKAGE_VERSION;
}
