/* The `echo` and `nvtx` settings. A write may wait and a tool may call back, so what a thread sees
 * while it folds is only noted, and it delivers that once it has let go of its lock. */
#ifndef ST_RUNTIME_OBSERVER_H
#define ST_RUNTIME_OBSERVER_H

#include "process/thread/processor.h"

/* All zeros, with st_observer in it, is empty. */
struct st_notices {
    struct st_observer observer; /* first, for its functions to find the rest */
    struct st_notice *items;
    size_t count, capacity;
    size_t ranges; /* pushed and not popped */
};

extern const struct st_observer st_observer;

void st_notices_pop_excess(struct st_notices *notices, const struct st_processor *processor);

/* Ends the ranges of steps that have gone unobserved, by a reset, a repair or a change of settings.
 * The caller holds the processor's lock. */
static inline void st_notices_pop_orphans(struct st_notices *notices,
                                          const struct st_processor *processor)
{
    if (notices->ranges)
        st_notices_pop_excess(notices, processor);
}

/* The caller of these holds no lock that recording needs. */
void st_notices_deliver(struct st_notices *notices);
void st_echo_gpu(uint32_t name, uint64_t iteration, const struct st_trace_gpu *gpu,
                 enum st_unit unit);

#endif
