/* The common records, begins and ends of known rows, in a loop that keeps its state in registers.
 * It does what frames.h would, at about half the cost, and stops at anything else. */
#ifndef ST_PROCESS_FOLD_PLAIN_H
#define ST_PROCESS_FOLD_PLAIN_H

#include "process/processor.h"

/* Returns how many records it has taken. */
size_t st_fold_plain(struct st_processor *processor, const st_record *records,
                     const st_record *end);

#endif
