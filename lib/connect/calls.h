/* How libsteptrace-pmpi shares the connector's loop, and its advice on --iteration. */
#ifndef ST_CONNECT_CALLS_H
#define ST_CONNECT_CALLS_H

#include <steptrace.h>

/* The thread is about to record a step with nothing inside it. `copy` starts as NULL, and saves
 * looking the name up again. A NULL name says that none will come, and that the user knows why. */
STEPTRACE_API void steptrace_private_connect_call(const char *name, _Atomic(const char *) *copy);

#endif
