/* All that threads share about one loop. Everything is behind the loop's lock, but for the two
 * indexes, the counter of iterations, and what only changes while all threads are stopped. */
#ifndef ST_PROCESS_SHARED_LOOP_STATE_H
#define ST_PROCESS_SHARED_LOOP_STATE_H

#include "base/lock.h"
#include "process/iteration_sums.h"
#include "process/shared/index.h"
#include "profile/profile.h"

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
    struct st_figures window, closed; /* the run is both together */
};

/* Floating-point sums depend on their order, so the run has its own and ignores windows. */
struct st_value_figures {
    struct st_moments samples;
    uint64_t non_finite, first_non_finite_iteration;
};

struct st_loop_state_value {
    uint32_t name, order;
    struct st_series *history;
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
    } in[ST_SCOPES];
    atomic_bool report_due;

    uint64_t after_counted; /* one more than the latest iteration in the history, or 0 */
    uint32_t rows_with_history, values_with_history;
    uint32_t deepest_with_history;

    /* The last trace may also be one of the slowest. One slot is always free for a newcomer. */
    struct st_kept_trace traces[ST_SLOWEST + 2], *last, *slowest[ST_SLOWEST];
    size_t slowest_count, trace_capacity, trace_limit;

    struct st_inbox *inboxes;
};

struct st_loop_state *st_loop_state_new(struct st_run_state *run_state, uint32_t name);
void st_loop_state_free(struct st_loop_state *loop_state);

static inline bool st_loop_state_is_implicit(const struct st_loop_state *loop_state)
{
    return loop_state->name == 0;
}

static inline uint64_t st_row_key(uint32_t parent, enum st_kind kind, uint32_t name)
{
    return (uint64_t)parent << 26 | (uint64_t)kind << 24 | name;
}

/* These take the lock. The first two find or add; ST_NONE comes with the limit that was passed. */
uint32_t st_loop_state_row(struct st_loop_state *loop_state, uint32_t parent, enum st_kind kind,
                           uint32_t name, enum st_limit *limit);
uint32_t st_loop_state_value(struct st_loop_state *loop_state, uint32_t name, enum st_limit *limit);
void st_loop_state_row_appears(struct st_loop_state *loop_state, uint32_t row, uint64_t ns);
void st_loop_state_report(struct st_loop_state *loop_state, uint32_t name,
                          const struct st_problem *problem);
void st_loop_state_problem(struct st_loop_state *loop_state, enum st_problem_kind kind,
                           uint32_t name, uint64_t iteration);
void st_loop_state_limit(struct st_loop_state *loop_state, enum st_limit limit, uint64_t iteration);

/* The caller of these holds the lock. */
void st_loop_state_report_locked(struct st_loop_state *loop_state, uint32_t name,
                                 struct st_problem problem);
void st_loop_state_count_values(struct st_loop_state *loop_state, struct st_iteration_sums *sums,
                                uint64_t iteration, bool in_history);
struct st_inbox *st_loop_state_inbox(const struct st_loop_state *loop_state, uint64_t iteration);
bool st_loop_state_row_has_figures(const struct st_loop_state_row *row, enum st_scope scope);
void st_loop_state_close_window(struct st_loop_state *loop_state);

/* See steptrace_last_ns. */
int64_t st_loop_state_last_ns(const struct st_loop_state *loop_state, uint32_t name);

#endif
