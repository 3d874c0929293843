/* An inner loop's iteration, or a task beneath a parent, that follows straight on another of its
 * kind. It takes over the frames of that one, which saves most of the work of both records. */
#ifndef ST_PROCESS_THREAD_ROUNDS_H
#define ST_PROCESS_THREAD_ROUNDS_H

#include "process/thread/processor.h"

/* How many records end the innermost frame and begin the next round, or 0 if they do not. */
size_t st_round_records(const struct st_processor *processor, const struct st_frame *top,
                        const st_record *record, const st_record *end);

void st_round_restart(struct st_processor *processor, struct st_frame *top, uint64_t end_ns,
                      uint64_t begin_ns);

#endif
