/* Iterations, steps beneath a parent, and the repair of bad nesting: all but the common records.
 * Each acts at the processor's present time. */
#ifndef ST_PROCESS_THREAD_NESTING_H
#define ST_PROCESS_THREAD_NESTING_H

#include "process/thread/processor.h"

/* False, with the step counted as excess, if it cannot have a frame. */
bool st_nesting_make_room(struct st_processor *processor);

void st_nesting_end_step(struct st_processor *processor, uint32_t name);
void st_nesting_pop(struct st_processor *processor);
void st_nesting_begin_under(struct st_processor *processor, uint64_t code, steptrace_parent parent);
void st_nesting_begin_iteration(struct st_processor *processor, uint32_t loop);
void st_nesting_end_iteration(struct st_processor *processor, uint32_t loop);

/* A frame that stands for the place, with its thread loop ready. A place that is stale, or none,
 * means the implicit loop's root. */
const struct st_frame *st_nesting_stand_in(struct st_processor *processor, steptrace_parent parent);

/* Ends every frame above `kept`, as unclosed. See st_mistake_left_open for the loop. */
void st_nesting_unwind(struct st_processor *processor, const struct st_frame *kept,
                       uint32_t restarted_loop);

#endif
