/* The fold's short way, for begins and ends that need nothing but their row's sums. */
#ifndef ST_PROCESS_THREAD_FOLD_PLAIN_H
#define ST_PROCESS_THREAD_FOLD_PLAIN_H

#include "process/thread/processor.h"

/* Records that are further apart can afford the long way. So a buffer's worth of the others spans
 * less than 2^32 ns, and their times need one multiplication each. */
enum { ST_PLAIN_GAP_NS = 1 << 18 };

/* Folds records for as long as they are plain, and returns the first that is not. */
const st_record *st_fold_plain(struct st_processor *processor, const st_record *record,
                               const st_record *end);

#endif
