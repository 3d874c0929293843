/* Ended launches that wait for their results, in a queue for each stream. A stream finishes its
 * work in order, so a poll asks about one unfinished event a stream, and a slow stream holds up
 * no other. Any thread may call these. */
#ifndef ST_CUDA_QUEUES_H
#define ST_CUDA_QUEUES_H

#include "cuda/pool.h"

/* Past this many streams with work in flight, some share a queue. */
enum { ST_CUDA_QUEUES = 1024 };

/* Takes over the caller's hold. The launch's end has been recorded in `stream`. */
void st_cuda_enqueue(struct st_cuda_launch *launch, CUstream stream);

/* Reports what has finished. Unless it is to look `everywhere`, it keeps to the current context and
 * this thread's streams: another thread may be resetting a device that only it uses. */
void st_cuda_collect(bool everywhere);

/* Waits for all that is queued now and in reach, and reports it. Returns the first failure. */
CUresult st_cuda_drain(void);

#endif
