/* One thread's work for one loop. A thread has a lane for the iterations that it runs itself, and
 * workers' lanes for what it does beneath a parent. The implicit loop has only workers. */
#ifndef ST_PROCESS_THREAD_THREAD_LOOP_H
#define ST_PROCESS_THREAD_THREAD_LOOP_H

#include "process/shared/run_state.h"

/* Even and odd iterations have a lane each, so that a late task does not break into the next. */
enum st_lane_kind { ST_LANE_OWN, ST_LANE_WORKER, ST_LANE_ODD_WORKER };

struct st_lane {
    struct st_account *account;
    enum st_lane_kind kind;
    uint32_t thread; /* as traces show it */

    uint64_t iteration;
    bool counted;
    struct st_sheet sheet;

    /* For the loop's own thread. */
    uint64_t start_ns;          /* of the open iteration */
    struct st_kept_trace ended; /* the latest iteration; its log, while `holds_last_trace` */
    bool holds_last_trace;
    uint64_t unpublished_iterations;
    bool meeting_open;
    struct st_meeting meeting;

    /* For a worker: whether it may have something to share, and the thread's next such lane. */
    bool is_busy;
    struct st_lane *next_busy;
};

/* NULL without memory. */
struct st_lane *st_lane_new(struct st_account *account, enum st_lane_kind kind, uint32_t thread);
void st_lane_free(struct st_lane *lane);

static inline bool st_lane_is_worker(const struct st_lane *lane)
{
    return lane->kind != ST_LANE_OWN;
}

static inline void st_lane_check(const struct st_lane *lane, bool had_memory)
{
    if (!had_memory)
        st_account_limit(lane->account, ST_LIMIT_MEMORY, lane->iteration);
}

/* Lists the cell for a call that begins now, or that began at start_ns. */
static inline void st_lane_list(struct st_lane *lane, struct st_cell *cell, uint64_t start_ns)
{
    if (!cell->has_appeared && lane->counted) {
        cell->has_appeared = true;
        st_account_row_appears(lane->account, cell->label.row, start_ns);
    }
    uint64_t origin_ns = lane->sheet.origin_ns;
    st_sheet_list(&lane->sheet, cell, ST_MAX(start_ns, origin_ns) - origin_ns);
}

/* The same by its row. NULL without memory. */
static inline struct st_cell *st_lane_cell(struct st_lane *lane, uint32_t row, uint64_t start_ns)
{
    struct st_cell *cell = st_sheet_cell(&lane->sheet, row);
    if (cell)
        st_lane_list(lane, cell, start_ns);
    return cell;
}

static inline void st_lane_end_call(const struct st_lane *lane, struct st_cell *cell, uint64_t ns,
                                    uint64_t self_ns)
{
    cell->ns += ns;
    cell->self_ns += self_ns;
    st_lane_check(lane, st_cell_add_call(cell, ns));
}

/* A call with no begin and end, whose duration is the entry's argument. Its cell is listed. */
void st_lane_add_call(struct st_lane *lane, struct st_cell *cell, const struct st_log_entry *entry);

/* For the loop's own thread: lets workers and GPU results find the open iteration. */
void st_lane_open_meeting(struct st_lane *lane);

/* For the loop's own thread: its iteration ends, or never will. */
void st_lane_end_iteration(struct st_lane *lane, uint64_t duration_ns);
void st_lane_abandon_iteration(struct st_lane *lane);

/* For the loop's own thread: moves the rows' times in its last iteration into the account, or all
 * of its ended iterations. */
void st_lane_publish_last_times(struct st_lane *lane);
void st_lane_publish(struct st_lane *lane);

/* For a worker: hands what it has done to its iteration, or counts it as late. */
void st_lane_share(struct st_lane *lane);

/* For a worker with a record for a warm-up iteration: says so if warm-up was over by then. */
void st_lane_check_warmup(const struct st_lane *lane, uint64_t iteration, uint64_t now_ns);

/* For a worker: turns to another iteration. */
void st_lane_switch(struct st_lane *lane, uint64_t iteration, bool counted);

#endif
