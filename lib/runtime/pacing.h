/* What reports during the run cost, in real time, and when the next timed one may come. */
#ifndef ST_RUNTIME_PACING_H
#define ST_RUNTIME_PACING_H

#include <stdbool.h>
#include <stdint.h>

/* Reports may take one part in so many of the run. */
enum { ST_RUN_PER_REPORT = 20 };

struct st_pacing {
    uint64_t start_ns;            /* of the run */
    uint64_t timed_ns, latest_ns; /* spent on all timed reports, and on the latest */
    uint64_t counted_ns;          /* spent on those at an interval in iterations */
    bool warned;
};

/* Adds a timed report, and returns the earliest time for the next. A caller's clock may run far
 * ahead of real time, as in a test, so under one a little cost is let pass. */
uint64_t st_pacing_add_timed(struct st_pacing *pacing, uint64_t cost_ns, uint64_t end_ns,
                             bool callers_clock);

/* Adds a report at an interval in iterations. True, once, when those cost too much. */
bool st_pacing_add_counted(struct st_pacing *pacing, uint64_t cost_ns, uint64_t end_ns);

#endif
