/* Messages on standard error. Call these between st_call_enter and st_call_leave. */
#ifndef ST_RUNTIME_MESSAGES_H
#define ST_RUNTIME_MESSAGES_H

#include "base/error.h"

/* One line on standard error, on rank 0 alone: every rank would say the same. */
void st_say(const char *format, ...) ST_PRINTF(1);

/* For what has gone wrong in this process alone. */
void st_say_on_any_rank(const char *message);

/* With no prefix or line break added. */
void st_say_as_is(const char *text);

#endif
