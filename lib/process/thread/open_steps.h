/* Steps outside iterations that are open at a report. They count so far, in that report alone. A
 * window has the part of such a call that lies within it, and the run has the whole. */
#ifndef ST_PROCESS_THREAD_OPEN_STEPS_H
#define ST_PROCESS_THREAD_OPEN_STEPS_H

#include "process/thread/processor.h"

/* Before an export, with all threads stopped and published: forgets the last count, and then adds
 * each thread's open steps and iterations. False without memory. */
void st_open_steps_forget(struct st_run_state *run_state);
bool st_open_steps_count(struct st_processor *processor, uint64_t now_ns);

/* After that export, if it closes the implicit loop's window. */
void st_open_steps_close_window(struct st_processor *processor, uint64_t now_ns);

/* Counts the innermost frame, which was open when a window closed, as ending now. */
void st_open_steps_end(struct st_processor *processor);

#endif
