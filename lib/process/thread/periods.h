/* When a thread's iterations of one loop begin: the periods, and the longest gaps. */
#ifndef ST_PROCESS_THREAD_PERIODS_H
#define ST_PROCESS_THREAD_PERIODS_H

#include "process/shared/state.h"

/* All zeros is ready. */
struct st_periods {
    bool has_previous; /* a counted iteration, which began and ended at these times */
    uint64_t previous_start_ns, previous_end_ns;
    uint64_t previous_paused; /* the ticks of all our pauses on the thread until its end */
    uint32_t count, waiting[ST_MOST_DURATIONS];
    struct st_distribution unpublished;
};

/* The bools are false if something was lost for lack of memory. */

bool st_periods_add_slowly(struct st_periods *periods, struct st_loop_state *loop_state,
                           uint64_t ns);

static inline bool st_periods_add(struct st_periods *periods, struct st_loop_state *loop_state,
                                  uint64_t ns)
{
    if (ns >= ST_SHORT_NS || periods->count == ST_MOST_DURATIONS)
        return st_periods_add_slowly(periods, loop_state, ns);
    periods->waiting[periods->count++] = (uint32_t)ns;
    return true;
}

/* Takes the loop's lock. */
void st_periods_keep_gap(struct st_loop_state *loop_state, const struct st_gap *gap);

/* The caller holds the loop's lock. */
bool st_periods_publish(struct st_periods *periods, struct st_loop_state *loop_state);

#endif
