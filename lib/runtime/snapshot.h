/* Profiles of the running process. */
#ifndef ST_RUNTIME_SNAPSHOT_H
#define ST_RUNTIME_SNAPSHOT_H

#include "base/error.h"
#include "profile/profile.h"

/* The run so far, for the caller to free, or NULL. Call it between st_call_enter and _leave. */
struct steptrace_profile *st_snapshot(struct st_error *error);

#endif
