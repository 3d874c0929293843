/* All loops of the run, and the rules for processing them. Whoever uses a run's state holds the
 * lock of some thread's processor; holding all of them, it may change the rules or clear the run's
 * state. */
#ifndef ST_PROCESS_SHARED_RUN_STATE_H
#define ST_PROCESS_SHARED_RUN_STATE_H

#include "meter/meters.h"
#include "process/parent_ref.h"
#include "process/shared/loop_state.h"
#include "record/clock.h"
#include "record/names.h"

/* Over all loops: rows, values and problems together, and series of history. */
enum { ST_MAX_ENTRIES = 131072, ST_MAX_SERIES = 4096 };

#define ST_IMPLICIT_LOOP_NAME "program"

struct st_rules {
    const struct st_names *names, *objects;
    struct st_clock *clock;
    bool long_way_only; /* to test the short way against */
    uint64_t warmup;
    const struct st_meters *meters;
    struct st_policy (*policy)(const char *loop);
};

/* The implicit loop is one iteration that never ends, with every thread for a worker. */
struct st_implicit {
    struct st_inbox inbox;
    struct st_iteration_sums window; /* the values of the open window */
    bool started;
    uint64_t start_ns, window_start_ns, latest_ns;
};

/* The implicit loop ends with the report, unless a record is later. */
static inline uint64_t st_implicit_end_ns(const struct st_implicit *implicit, uint64_t now_ns)
{
    return ST_MAX(now_ns, implicit->latest_ns);
}

/* All zeros, with its rules set and then cleared once, is ready. */
struct st_run_state {
    struct st_rules rules;
    uint32_t generation;
    atomic_bool extreme_values; /* arithmetic on values may now raise exceptions */
    _Atomic uint32_t entries, series, open_inboxes;
    _Atomic size_t tracing_loops, trace_capacities; /* the sum over those loops */
    _Atomic uint64_t lost, lost_before_window;      /* for lack of memory, with no loop to say so */
    _Atomic uint64_t records;
    _Atomic uint64_t paused_ticks, worst_pause_ticks; /* of our own work on the program's threads */
    _Atomic int roomy_histograms;                     /* see st_row_sums_new */

    struct st_lock lock;
    struct st_loop_state **loops; /* in order of appearance */
    size_t loop_count, loop_capacity;
    struct st_map loop_index;
    struct st_mistake *mistakes;
    size_t mistake_count, mistake_capacity;
    struct st_map mistake_index;
    struct st_implicit implicit; /* behind the implicit loop's lock */
};

/* Forgets everything but the rules. No processor may refer to it any more. */
void st_run_state_clear(struct st_run_state *run_state);

/* The first adds the loop if it is new. Both may give NULL. */
struct st_loop_state *st_run_state_loop(struct st_run_state *run_state, uint32_t name);
struct st_loop_state *st_run_state_find(struct st_run_state *run_state, uint32_t name);

/* NULL unless the place is a row of this run's state. */
struct st_loop_state *st_run_state_find_parent(struct st_run_state *run_state,
                                               const struct st_parent_ref *ref);

const char *st_run_state_loop_name(const struct st_run_state *run_state, uint32_t name);

/* Asks the rules again about every loop. */
void st_run_state_apply_policy(struct st_run_state *run_state);

void st_run_state_count_pauses(struct st_run_state *run_state, uint64_t ticks,
                               uint64_t worst_ticks);

static inline void st_run_state_check(struct st_run_state *run_state, bool had_memory)
{
    if (!had_memory)
        run_state->lost++;
}

#endif
