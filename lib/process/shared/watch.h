/* Keeps a loop's whole iterations: the sample, the outliers and the misses of its budget. It sees
 * only the iterations that may be one of these, and enough others to know what is typical. */
#ifndef ST_PROCESS_SHARED_WATCH_H
#define ST_PROCESS_SHARED_WATCH_H

#include "process/shared/state.h"

static inline bool st_watch_wants(const struct st_loop_state *loop_state, uint64_t number,
                                  uint64_t duration_ns)
{
    const struct st_wanted *wanted = &loop_state->wanted;
    uint64_t key = st_sample_key(number);
    return duration_ns > atomic_load_explicit(&wanted->longer_than_ns, memory_order_relaxed) ||
           !(key & atomic_load_explicit(&wanted->baseline_mask, memory_order_relaxed)) ||
           ~key >= atomic_load_explicit(&wanted->unsampled_keys, memory_order_relaxed);
}

/* For a counted iteration that it wants, with its values finished. The caller holds the loop's
 * lock. False if something was lost for lack of memory. */
bool st_watch_see(struct st_loop_state *loop_state, const struct st_iteration_sums *sums,
                  uint64_t number, uint64_t duration_ns, const struct st_os_usage *os,
                  const struct st_hits *hits);

void st_watch_free(struct st_watch *watch);

#endif
