/* A loop's last and slowest traces. */
#ifndef ST_PROCESS_SHARED_KEPT_TRACES_H
#define ST_PROCESS_SHARED_KEPT_TRACES_H

#include "process/shared/state.h"

/* A trace of more entries must be offered as its iteration ends, so that it keeps to the budget. */
enum { ST_SMALL_TRACE = 4096 };

/* Whether an iteration is among the slowest so far. Without the lock it may err towards true. */
static inline bool st_traces_is_slow(const struct st_loop_state *loop_state, uint64_t duration_ns)
{
    return duration_ns >= atomic_load_explicit(&loop_state->slow_from_ns, memory_order_relaxed);
}

/* Keeps the trace if it is the last or among the slowest, and leaves an empty trace in its place.
 * The caller holds the loop's lock. */
void st_traces_offer(struct st_loop_state *loop_state, struct st_kept_trace *offered, bool counted);

#endif
