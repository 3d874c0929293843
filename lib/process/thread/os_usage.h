/* Gives iterations their part of the kernel's readings. */
#ifndef ST_PROCESS_THREAD_OS_USAGE_H
#define ST_PROCESS_THREAD_OS_USAGE_H

#include "process/thread/processor.h"

/* Both are for totals that were read at `stamp`, with all earlier records folded. */

/* It is what later iterations start from. */
void st_os_usage_note(struct st_processor *processor, const struct st_os_totals *totals,
                      uint64_t stamp);

/* For the loop's iteration, which ends at `stamp`. If its begin was read before its length could be
 * known, it `is_sample`, and stands for the short iterations that went unread. */
void st_os_usage_end(struct st_processor *processor, const struct st_os_totals *totals,
                     uint64_t stamp, uint32_t loop, bool is_sample);

/* The process's resident memory, as the loop's iteration ends. */
void st_os_usage_memory(struct st_processor *processor, uint32_t loop, uint64_t bytes);

#endif
