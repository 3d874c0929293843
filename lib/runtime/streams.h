/* The process's streams. Each outlives its outputs, since a reader may come back for what is kept.
 * The caller holds st_runtime.control, except to write to standard error. */
#ifndef ST_RUNTIME_STREAMS_H
#define ST_RUNTIME_STREAMS_H

#include "base/error.h"
#include "runtime/stream.h"

/* Finds or adds. NULL without memory. */
struct st_stream *st_streams_at(const char *path);

/* The time that slow readers have cost so far, which has a bound of its own. */
uint64_t st_streams_waited_ns(void);

/* Work for st_control_run, at exit: tells the user what each reader has missed. */
int st_streams_finish(void *unused, struct st_error *error);

/* In a forked child. */
void st_streams_leave_to_parent(void);

#endif
