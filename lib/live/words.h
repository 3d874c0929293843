/* Where a job's processes are, in words. Each line is safe text, and ends with a newline. */
#ifndef ST_LIVE_WORDS_H
#define ST_LIVE_WORDS_H

#include "base/buffer.h"
#include "live/job.h"

/* "halo, 4 ranks: 3 running, 1 died", with no newline. */
void st_write_job_title(struct st_buffer *out, const struct st_job *job);

/* What the files lack, if anything. */
void st_write_job_notes(struct st_buffer *out, const struct st_job *job);

/* A line for each group of threads in one place, the smallest group first. */
void st_write_places(struct st_buffer *out, const struct st_job *job, bool with_last_records);

/* "rank 2" or "pid 4711", and "solve/io in step 57". Neither has a newline. */
void st_write_process(struct st_buffer *out, const struct st_process *process);
void st_write_place(struct st_buffer *out, const struct st_process *process,
                    const struct st_place *place);

/* As in the JSON. */
const char *st_op_word(enum st_op op);

#endif
