/* What threads share: the run's state, and each loop's.
 *
 * A loop's is behind its lock, but for the two indexes, what is atomic, and what only changes while
 * all threads are stopped. Whoever uses the run's holds the lock of some thread's processor;
 * holding all of them, it may change the rules or clear the state. */
#ifndef ST_PROCESS_SHARED_STATE_H
#define ST_PROCESS_SHARED_STATE_H

#include "base/demangler.h"
#include "base/lock.h"
#include "meter/meters.h"
#include "process/iteration_sums.h"
#include "process/shared/index.h"
#include "process/shared/watch_state.h"
#include "profile/profile.h"
#include "record/clock.h"
#include "record/names.h"
#include "record/parent_ref.h"

/* Figures are kept for the open window and for the run. */
enum st_scope { ST_SCOPE_WINDOW, ST_SCOPE_RUN, ST_SCOPES };

/* A row's calls that were open at some report: see open_steps.h. */
struct st_open_figures {
    struct st_figures so_far[ST_SCOPES]; /* of those that still are */
    struct st_figures last_parts;        /* what the window has of those that have ended in it */
};

struct st_loop_state_row {
    uint32_t parent, name, depth;
    enum st_kind kind;
    /* Its first counted appearance. Threads' records are folded in any order, so the time comes
     * first. */
    uint64_t first_ns;
    uint32_t order; /* from 1; 0 until then */
    struct st_series *history;
    uint64_t last_ns, after_last; /* its time in an iteration, and one more than its number */
    uint64_t open_spans, open_spans_since; /* the iteration since which it has had some */
    struct st_open_figures *open;          /* or NULL */
    struct st_gpu_track *gpu;
    struct st_row_baseline *baseline; /* or NULL */
    struct st_objects *objects;       /* or NULL; their names are the name table's */
    struct st_row_misses misses;
    uint32_t place_in_whole;           /* of the iteration in hand */
    struct st_figures window, *closed; /* the run is both together; NULL until a window closes */
};

/* Floating-point sums depend on their order, so the run has its own and ignores windows. */
struct st_value_figures {
    struct st_moments samples;
    uint64_t non_finite, first_non_finite_iteration;
};

struct st_loop_state_value {
    uint32_t name, order;
    struct st_series *history;
    struct st_recent *recent; /* or NULL */
    struct st_value_figures in[ST_SCOPES];
};

struct st_loop_state_problem {
    enum st_problem_kind kind;
    enum st_cause cause;
    uint32_t name;
    struct {
        uint64_t count, first_iteration;
        uint32_t limits;
    } in[ST_SCOPES];
};

struct st_kept_trace {
    uint64_t iteration, start_ns, duration_ns;
    struct st_raw_trace raw;
};

/* Where workers and GPU results gather while an iteration is open. */
struct st_inbox {
    struct st_inbox *next;
    uint64_t iteration;
    struct st_iteration_sums sums;
    struct st_hits hits; /* also its own thread's */
};

struct st_policy {
    bool enabled;
    uint64_t interval;        /* iterations between reports, or 0 */
    uint64_t first_iteration; /* fixed once one has begun */
    uint64_t budget_ns;       /* or 0 */
};

struct st_loop_state {
    /* Read for every record, so on other cache lines than what is written for every iteration. */
    struct st_index row_index, value_index;
    struct st_run_state *run_state;
    uint32_t name; /* ST_NAME_NULL for the implicit loop */
    struct st_policy policy;
    _Atomic uint64_t slow_from_ns; /* the shortest iteration that would be among the slowest */
    struct st_wanted wanted;
    _Atomic uint64_t gaps_longer_than_ns; /* are among the longest */
    char gap_before[ST_CACHE_LINE];
    _Atomic uint64_t begun;
    char gap_after[ST_CACHE_LINE];

    struct st_lock lock;
    struct st_loop_state_row *rows;
    size_t row_capacity;
    struct st_loop_state_value *values;
    size_t value_capacity;
    struct st_loop_state_problem *problems;
    size_t problem_count, problem_capacity;
    struct st_map problem_index;
    uint32_t appearances;

    uint64_t ended;
    uint64_t open_iterations;         /* at the latest export */
    _Atomic uint64_t after_warmup_ns; /* just past the end of warm-up, or 0 until then */
    struct {
        uint64_t warmup_iterations, unfinished;
        st_wide warmup_ns;
        struct st_distribution period; /* the run's is that of closed windows */
        struct st_budget budget;
        uint64_t miss_streak;
    } in[ST_SCOPES];
    uint64_t after_miss;      /* one more than the latest iteration that missed the budget */
    struct st_pace pace;      /* its lists */
    struct st_watch *watch;   /* or NULL */
    struct st_memory *memory; /* or NULL */
    struct st_hits hits;
    atomic_bool report_due;

    uint64_t after_counted; /* how many iterations the history reaches over */
    uint32_t rows_with_history, values_with_history;
    uint32_t deepest_with_history, series_grown;

    /* The last trace may also be one of the slowest. One slot is always free for a newcomer. */
    struct st_kept_trace traces[ST_SLOWEST + 2], *last, *slowest[ST_SLOWEST];
    size_t slowest_count, trace_capacity, trace_limit;

    struct st_inbox *inboxes;
};

static inline bool st_loop_state_is_implicit(const struct st_loop_state *loop_state)
{
    return loop_state->name == 0;
}

/* The caller holds the loop's lock. */
static inline struct st_inbox *st_loop_state_inbox(const struct st_loop_state *loop_state,
                                                   uint64_t iteration)
{
    struct st_inbox *inbox = loop_state->inboxes;
    while (inbox && inbox->iteration != iteration)
        inbox = inbox->next;
    return inbox;
}

/* Over all loops: rows, values and problems together, and series of history. */
enum { ST_MAX_ENTRIES = 131072, ST_MAX_SERIES = 4096 };

struct st_rules {
    const struct st_names *names, *objects;
    struct st_clock *clock;
    bool long_way_only; /* to test the short way against */
    bool has_peers;     /* other ranks, which a waiting step may be waiting for */
    uint64_t warmup;
    struct st_meters *meters;
    _Atomic(st_demangler *) demangle; /* or NULL */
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
    _Atomic uint64_t samples, unsampled_ns, unsampled_threads;
    _Atomic uint64_t paused_ticks, worst_pause_ticks; /* of our own work on the program's threads */
    _Atomic int roomy_histograms;                     /* see st_roomy */

    struct st_lock lock;
    struct st_loop_state **loops; /* in order of appearance */
    size_t loop_count, loop_capacity;
    struct st_map loop_index;
    struct st_mistake *mistakes;
    size_t mistake_count, mistake_capacity;
    struct st_map mistake_index;
    struct st_implicit implicit; /* behind the implicit loop's lock */
};

static inline void st_run_state_check(struct st_run_state *run_state, bool had_memory)
{
    if (!had_memory)
        run_state->lost++;
}

/* A library declares only steps. A loop may have such a name because the step begins it. */
static inline bool st_loop_state_row_waits(const struct st_loop_state *loop_state, uint32_t row)
{
    const struct st_names *names = loop_state->run_state->rules.names;
    for (; row; row = loop_state->rows[row].parent)
        if (names->flags[loop_state->rows[row].name] &
            (loop_state->rows[row].kind == ST_KIND_LOOP ? ST_NAME_LISTED_WAIT : ST_NAME_WAITS))
            return true;
    return false;
}

#endif
