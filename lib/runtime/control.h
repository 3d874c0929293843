/* Changes of settings and reports happen one at a time. */
#ifndef ST_RUNTIME_CONTROL_H
#define ST_RUNTIME_CONTROL_H

#include "base/error.h"

/* Starts the runtime if need be. It fails only if this thread is already inside steptrace. Call
 * both between st_call_enter and st_call_leave. */
int st_control_lock(struct st_error *error);
void st_control_unlock(void);

/* Runs `work` shielded from the host and with the lock held, and returns as public calls do. */
int st_control_run(int (*work)(void *argument, struct st_error *error), void *argument);

#endif
