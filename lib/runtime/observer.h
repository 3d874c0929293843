/* The `echo` and `nvtx` settings. The caller holds a lock that keeps the settings still. */
#ifndef ST_RUNTIME_OBSERVER_H
#define ST_RUNTIME_OBSERVER_H

#include "process/processor.h"

extern const struct st_observer st_observer;

void st_echo_gpu(uint32_t name, uint64_t iteration, const struct st_trace_gpu *gpu);

#endif
