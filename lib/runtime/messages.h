/* Writing to the host's standard streams. Call these between st_call_enter and st_call_leave. */
#ifndef ST_RUNTIME_MESSAGES_H
#define ST_RUNTIME_MESSAGES_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/* After what the host has buffered, and without touching the stream's error flag or orientation. */
bool st_write_standard(FILE *stream, const char *bytes, size_t size);

/* One line on standard error, on rank 0 alone: every rank would say the same. */
void st_say(const char *format, ...) ST_PRINTF(1);

/* For what has gone wrong in this process alone. */
void st_say_on_any_rank(const char *message);

#endif
