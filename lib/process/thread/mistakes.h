/* Why a name is both left open and ended while not open. Neither half tells, and they may lie on
 * different threads and in different loops, so the run's state keeps the evidence for each name. */
#ifndef ST_PROCESS_THREAD_MISTAKES_H
#define ST_PROCESS_THREAD_MISTAKES_H

#include "process/thread/processor.h"

/* A repair has ended the frame. `restarted_loop` is the loop whose new begin did that, or 0. */
void st_mistake_left_open(struct st_processor *processor, const struct st_frame *frame,
                          uint32_t restarted_loop);

void st_mistake_stray_end(struct st_processor *processor, uint32_t name);

/* Whether another thread has had a stray end for this open step since it began, as far as records
 * have been folded. If so, that is the cause from now on. */
bool st_mistake_ended_elsewhere(struct st_processor *processor, const struct st_frame *frame);

#endif
