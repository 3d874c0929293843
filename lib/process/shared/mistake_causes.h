/* The evidence on a name that is both left open and ended while not open, and what it shows. */
#ifndef ST_PROCESS_SHARED_MISTAKE_CAUSES_H
#define ST_PROCESS_SHARED_MISTAKE_CAUSES_H

#include "process/shared/state.h"

#define ST_SEVERAL_THREADS UINT32_MAX

/* An end that comes late, on the thread that left the name open, cancels out against that. */
struct st_mistake {
    uint64_t left_open;
    uint32_t left_on, ended_on; /* a thread, several, or 0 for none */
    uint64_t latest_end_ns;
    uint32_t latest_end_on;
    uint32_t restarted_loop;
    bool ended_late, moved;
};

/* Or NULL. The caller holds the run's lock. */
struct st_mistake *st_mistake_find(const struct st_run_state *run_state, uint32_t name);

/* The caller has stopped all threads. */
enum st_cause st_mistake_cause(const struct st_run_state *run_state, uint32_t name);

#endif
