/* Has the CUDA library, if there is one, collect finished GPU work. */
#ifndef ST_RUNTIME_GPU_POLL_H
#define ST_RUNTIME_GPU_POLL_H

/* All of it, or that on the devices which this thread uses. The caller holds
 * no lock. */
void st_poll_gpu(void);
void st_poll_own_gpu(void);

#endif
