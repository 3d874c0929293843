/* Joins a thread's samples to its records by time: each goes to the step that was open. */
#ifndef ST_PROCESS_THREAD_SAMPLING_H
#define ST_PROCESS_THREAD_SAMPLING_H

#include "meter/sampler.h"
#include "process/thread/processor.h"

/* Takes the samples that wait, up to the stamp `until` if that is not 0, and folds the records that
 * come before each. `cursor` is where the thread appends. Returns the first record that is left. */
st_record *st_sampling_fold(struct st_processor *processor, struct st_sampler *sampler,
                            st_record *record, st_record *const *cursor, uint64_t until);

#endif
