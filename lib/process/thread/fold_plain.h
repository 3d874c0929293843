/* The fold's short way, for begins and ends that need nothing but their row's sums. */
#ifndef ST_PROCESS_THREAD_FOLD_PLAIN_H
#define ST_PROCESS_THREAD_FOLD_PLAIN_H

#include "process/thread/processor.h"

/* Folds records for as long as they are plain, and returns the first that is not. */
const st_record *st_fold_plain(struct st_processor *processor, const st_record *record,
                               const st_record *end);

#endif
