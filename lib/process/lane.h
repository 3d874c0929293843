/* One thread's work for one loop. A thread has a lane for the iterations that it runs itself, and
 * workers' lanes for what it does beneath a parent. The implicit loop has only workers. */
#ifndef ST_PROCESS_LANE_H
#define ST_PROCESS_LANE_H

#include "process/journal.h"
#include "process/ledger.h"
#include "process/tally.h"

struct st_call_time {
    uint64_t ns;
    uint32_t row;
};

/* Even and odd iterations have a lane each, so that a late task does not break into the next. */
enum st_lane_kind { ST_LANE_OWN, ST_LANE_WORKER, ST_LANE_ODD_WORKER };

struct st_lane {
    struct st_account *account;
    enum st_lane_kind kind;
    uint32_t thread; /* as traces show it */
    unsigned *roomy; /* see st_tally_row */

    uint64_t iteration;
    bool counted;
    bool has_run; /* `iteration` is one that it has begun */
    struct st_sheet sheet;
    struct st_call_time *calls; /* ended, and not yet in a tally */
    size_t call_count, call_capacity;

    struct st_tally tally;
    struct st_tally spill; /* the calls so far of an open iteration that has very many */
    bool spilled;

    struct st_meeting meeting;
    bool meeting_open;
    struct st_batch *batch;
};

static inline bool st_lane_is_worker(const struct st_lane *lane)
{
    return lane->kind != ST_LANE_OWN;
}

static inline void st_lane_check(const struct st_lane *lane, bool had_memory)
{
    if (!had_memory)
        st_account_limit(lane->account, ST_LIMIT_MEMORY, lane->iteration);
}

bool st_lane_introduce(struct st_lane *lane, uint32_t row, uint64_t start_ns);
void st_lane_count_calls(struct st_lane *lane, struct st_tally *tally);
void st_lane_make_room(struct st_lane *lane);

/* For a call of `row` that begins now, or that began at start_ns. NULL without memory. */
static inline struct st_cell *st_lane_cell(struct st_lane *lane, uint32_t row, uint64_t start_ns)
{
    if (lane->counted && !st_tally_find(&lane->tally, row) &&
        !st_lane_introduce(lane, row, start_ns))
        return NULL;
    return st_sheet_cell(&lane->sheet, row, start_ns);
}

static inline void st_lane_end_call(struct st_lane *lane, uint32_t row, struct st_cell *cell,
                                    uint64_t ns)
{
    cell->ran = true;
    cell->ns += ns;
    if (!lane->counted)
        return;
    if (lane->call_count == lane->call_capacity)
        st_lane_make_room(lane);
    if (lane->call_count < lane->call_capacity)
        lane->calls[lane->call_count++] = (struct st_call_time){ns, row};
}

/* A call with no begin and end, whose duration is the entry's argument. Its cell is listed. */
void st_lane_add_call(struct st_lane *lane, const struct st_log_entry *entry);

/* For the loop's own thread: lets workers and GPU results find the open iteration. */
void st_lane_open_meeting(struct st_lane *lane);

/* For the loop's own thread: its iteration ends, or never will. */
void st_lane_end_iteration(struct st_lane *lane, uint64_t start_ns, uint64_t duration_ns);
void st_lane_abandon_iteration(struct st_lane *lane);

/* For a worker: hands what it has done to its iteration, or counts it as late. */
void st_lane_share(struct st_lane *lane);

/* For a worker with a record for a warm-up iteration: says so if warm-up was over by then. */
void st_lane_check_warmup(const struct st_lane *lane, uint64_t iteration, uint64_t now_ns);

/* For a worker: turns to another iteration. */
void st_lane_switch(struct st_lane *lane, uint64_t iteration, bool counted);

/* Moves all finished work into the account. */
void st_lane_publish(struct st_lane *lane);

void st_lane_free(struct st_lane *lane);

#endif
