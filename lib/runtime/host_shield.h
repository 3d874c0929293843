/* What every public call other than recording does on its way in and out. */
#ifndef ST_RUNTIME_HOST_SHIELD_H
#define ST_RUNTIME_HOST_SHIELD_H

#include <signal.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/neutral.h"

struct st_call {
    struct st_error error;
    struct st_neutral neutral;
    sigset_t host_signals, pending_signals;
    int host_errno, host_cancel_state;
};

/* Until st_call_leave: the C locale, no floating-point traps, no cancellation, and no SIGPIPE or
 * SIGXFSZ from a write. */
void st_call_enter(struct st_call *call);

/* Returns `status`. If that is 0, errno is as it was; if not, call->error becomes errno and
 * steptrace_error(). */
int st_call_leave(struct st_call *call, int status);

#endif
