/* Spans: calls that stay out of the nesting, so that they may overlap and end on any thread. */
#ifndef ST_PROCESS_THREAD_SPAN_H
#define ST_PROCESS_THREAD_SPAN_H

#include "process/thread/processor.h"

/* The place of the span's own row, beneath the innermost open step. Its generation is 0 if the span
 * is not recorded. */
struct st_parent_ref st_span_open(struct st_processor *processor, uint32_t name);

/* Counts the call as ending at the processor's present time. */
void st_span_close(struct st_processor *processor, steptrace_parent own, uint64_t ticks);

/* Reports the spans that are open as never ended. The caller has stopped all threads. */
void st_spans_abandon(struct st_run_state *run_state);

#endif
