/* What `steptrace run` asked of this process, and what the process has to say at exit. */
#ifndef ST_CONNECT_REQUEST_H
#define ST_CONNECT_REQUEST_H

#include <stdbool.h>

/* Call it when an event has arrived, before anything below. False if the core is another release's,
 * and nothing may be recorded. */
bool st_request_start(void);

/* The name given to --iteration, as st_connect_name has it, or NULL. */
const char *st_request_loop(void);

void st_request_iteration_began(void);
void st_request_iteration_ended(void);

/* For a source that records nothing and has said why, which is advice enough. */
void st_request_decline(void);

/* True until an iteration has ended. */
bool st_request_needs_advice(void);

#endif
