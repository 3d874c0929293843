/* The one result that each launch owes the core. */
#ifndef ST_CUDA_RESULT_H
#define ST_CUDA_RESULT_H

#include "cuda/pool.h"

/* The system's monotonic clock. A caller's clock must not be read in a report, and a poll may be.
 */
int64_t st_cuda_now_ns(void);

void st_cuda_report_unmeasured(const struct steptrace_private_launch *step,
                               enum st_gpu_reason reason);

/* Reports an ended launch's time, or why it has none. False if it is still pending. */
bool st_cuda_report_if_ready(struct st_cuda_launch *launch, uint32_t stream_number,
                             bool may_switch);

#endif
