/* One thread's work for one loop. A thread has a thread loop for the iterations that it runs
 * itself, and workers' thread loops for what it does beneath a parent. The implicit loop has only
 * workers. */
#ifndef ST_PROCESS_THREAD_THREAD_LOOP_H
#define ST_PROCESS_THREAD_THREAD_LOOP_H

#include "process/shared/run_state.h"
#include "process/thread/last_tree.h"
#include "process/thread/periods.h"

/* Even and odd iterations have a thread loop each, so that a late task does not break into the
 * next. */
enum st_thread_part { ST_PART_OWN, ST_PART_WORKER, ST_PART_ODD_WORKER };

struct st_os_reading {
    struct st_os_totals totals; /* all zeros for none */
    uint64_t stamp;
};

/* See os_usage.h. */
struct st_iteration_os {
    bool is_read, is_sample; /* of the iteration that is about to end */
    uint64_t unread_ns;      /* of counted iterations that no sample stands for yet */
    struct st_os_usage usage;
    uint64_t after_started; /* one more than the iteration that `start` is for */
    struct st_os_reading start;
    /* A leg lasts from one end that was read to the next. */
    struct st_os_reading leg_start;
    uint64_t leg_ns; /* of the iterations in it that have ended */
    enum { ST_LEG_OPEN, ST_LEG_IN_DOUBT, ST_LEG_KNOWN } leg;
    struct st_os_usage of_leg;
};

struct st_thread_loop {
    struct st_loop_state *loop_state;
    enum st_thread_part kind;
    uint32_t thread; /* as traces show it */

    uint64_t iteration;
    bool counted;
    bool has_objects; /* not yet published */
    struct st_iteration_sums sums;

    /* For the loop's own thread. */
    uint64_t start_ns;          /* of the open iteration */
    struct st_kept_trace ended; /* the latest iteration; its trace, while `holds_last_trace` */
    bool holds_last_trace;
    bool is_closed; /* it is known to have no frame, which saves a search */
    uint64_t unpublished_iterations;
    bool inbox_open;
    struct st_inbox inbox;
    struct st_last_tree *last_tree; /* or NULL */
    struct st_periods periods;
    struct st_iteration_os os;

    /* For a worker: whether it may have something to share, and the thread's next such thread loop.
     */
    bool is_busy;
    struct st_thread_loop *next_busy;
};

/* NULL without memory. */
struct st_thread_loop *st_thread_loop_new(struct st_loop_state *loop_state,
                                          enum st_thread_part kind, uint32_t thread);
void st_thread_loop_free(struct st_thread_loop *thread_loop);

static inline bool st_thread_loop_is_worker(const struct st_thread_loop *thread_loop)
{
    return thread_loop->kind != ST_PART_OWN;
}

static inline void st_thread_loop_check(const struct st_thread_loop *thread_loop, bool had_memory)
{
    if (!had_memory)
        st_loop_state_limit(thread_loop->loop_state, ST_LIMIT_MEMORY, thread_loop->iteration);
}

/* Lists the row for a call that begins now, or that began at start_ns. */
static inline void st_thread_loop_list(struct st_thread_loop *thread_loop,
                                       struct st_row_sums *row_sums, uint64_t start_ns)
{
    if (!row_sums->has_appeared && thread_loop->counted) {
        row_sums->has_appeared = true;
        st_loop_state_row_appears(thread_loop->loop_state, row_sums->begin.row, start_ns);
    }
    uint64_t origin_ns = thread_loop->sums.origin_ns;
    st_sums_list(&thread_loop->sums, row_sums, ST_MAX(start_ns, origin_ns) - origin_ns);
}

/* The same by its row. NULL without memory. */
static inline struct st_row_sums *st_thread_loop_row(struct st_thread_loop *thread_loop,
                                                     uint32_t row, uint64_t start_ns)
{
    struct st_row_sums *row_sums = st_sums_row(&thread_loop->sums, row);
    if (row_sums)
        st_thread_loop_list(thread_loop, row_sums, start_ns);
    return row_sums;
}

void st_thread_loop_add_call_slowly(struct st_thread_loop *thread_loop,
                                    struct st_row_sums *row_sums, uint64_t ns);

static inline void st_thread_loop_end_call(struct st_thread_loop *thread_loop,
                                           struct st_row_sums *row_sums, uint64_t ns,
                                           uint64_t self_ns)
{
    row_sums->ns += ns;
    row_sums->self_ns += self_ns;
    if (!st_row_sums_add_call_quickly(row_sums, ns))
        st_thread_loop_add_call_slowly(thread_loop, row_sums, ns);
}

/* A call with no begin and end, whose duration is the entry's argument. Its row is listed. */
void st_thread_loop_add_call(struct st_thread_loop *thread_loop, struct st_row_sums *row_sums,
                             const struct st_raw_entry *entry);

/* For the loop's own thread: lets workers and GPU results find the open iteration. */
void st_thread_loop_open_inbox(struct st_thread_loop *thread_loop);

/* For the loop's own thread: its iteration ends, or never will. */
void st_thread_loop_end_iteration(struct st_thread_loop *thread_loop, uint64_t duration_ns);
void st_thread_loop_abandon_iteration(struct st_thread_loop *thread_loop);

/* For the loop's own thread: moves the rows' times in its last iteration into the loop's state, or
 * all of its ended iterations. */
void st_thread_loop_publish_last_times(struct st_thread_loop *thread_loop);
void st_thread_loop_publish(struct st_thread_loop *thread_loop);

void st_thread_loop_publish_row(struct st_thread_loop *thread_loop, uint32_t row);
void st_thread_loop_publish_objects(struct st_thread_loop *thread_loop);

/* For a worker: hands what it has done to its iteration, or counts it as late. */
void st_thread_loop_share(struct st_thread_loop *thread_loop);

/* For a worker with a record for a warm-up iteration: says so if warm-up was over by then. */
void st_thread_loop_check_warmup(const struct st_thread_loop *thread_loop, uint64_t iteration,
                                 uint64_t now_ns);

/* For a worker: turns to another iteration. */
void st_thread_loop_switch(struct st_thread_loop *thread_loop, uint64_t iteration, bool counted);

#endif
