#include "process/thread/nesting.h"

#include "process/thread/frames.h"
#include "process/thread/mistakes.h"

static bool reserve(struct st_processor *processor, size_t more, size_t most)
{
    size_t needed = processor->frame_count + more;
    if (needed <= most && ST_RESERVE(processor->frames, processor->frame_capacity, needed))
        return true;
    st_frame_limit(st_processor_top(processor), needed <= most ? ST_LIMIT_MEMORY : ST_LIMIT_DEPTH);
    return false;
}

bool st_nesting_make_room(struct st_processor *processor)
{
    bool in_excess = st_processor_top(processor)->excess;
    size_t most = processor->open_iterations > 0 && st_processor_top(processor)->row != ST_NONE
                      ? ST_MAX_FRAMES
                      : ST_STEP_FRAMES;
    if (reserve(processor, 1, in_excess ? 0 : most))
        return true;
    st_processor_top(processor)->excess++;
    st_processor_top(processor)->plain_end = 0;
    return false;
}

static void check_interval(struct st_processor *processor, struct st_account *account,
                           uint64_t iteration)
{
    if (account->policy.interval && (iteration + 1) % account->policy.interval == 0)
        account->report_due = processor->report_due = true;
}

/* Ends the innermost frame, an iteration, and then its call in the loop around it. */
static void close_iteration(struct st_processor *processor, bool repaired)
{
    const struct st_frame *root = st_processor_top(processor);
    if (root->row != ST_NONE) {
        uint64_t ns = processor->now_ns - root->start_ns;
        st_frame_count_call(processor, root, ns);
        st_lane_end_iteration(root->lane, ns);
        check_interval(processor, root->lane->account, root->iteration);
    }
    processor->open_iterations--;
    processor->frame_count--;
    st_frame_close(processor, repaired);
}

bool st_processor_is_at_work(const struct st_processor *processor)
{
    const struct st_frame *top = processor->frame_count ? st_processor_top(processor) : NULL;
    return top && top->role == ST_FRAME_STEP && !top->muted && st_lane_is_worker(top->lane) &&
           !st_account_is_implicit(top->lane->account);
}

static bool top_is_stale(const struct st_processor *processor)
{
    if (!st_processor_is_at_work(processor))
        return false;
    const struct st_frame *top = st_processor_top(processor);
    struct st_account *account = top->lane->account;
    st_lock(&account->lock);
    bool ended = !st_account_meeting(account, top->iteration);
    st_unlock(&account->lock);
    return ended;
}

/* `place` is the frame itself, or for an iteration its call in the loop around it. */
static void report_unclosed(struct st_processor *processor, const struct st_frame *place,
                            uint32_t restarted_loop)
{
    const struct st_frame *top = st_processor_top(processor);
    if (top->row == ST_NONE)
        return;
    st_frame_problem(place, ST_PROBLEM_UNCLOSED, top->name);
    st_mistake_left_open(processor, top, restarted_loop);
}

static void drop_top(struct st_processor *processor)
{
    report_unclosed(processor, st_processor_top(processor), 0);
    processor->frame_count--;
}

void st_processor_drop_moved_steps(struct st_processor *processor)
{
    while (st_processor_is_at_work(processor) &&
           st_mistake_ended_elsewhere(processor, st_processor_top(processor)))
        drop_top(processor);
}

void st_processor_drop_stale_steps(struct st_processor *processor)
{
    while (processor->frame_count &&
           (st_mistake_ended_elsewhere(processor, st_processor_top(processor)) ||
            top_is_stale(processor)))
        drop_top(processor);
}

void st_nesting_unwind(struct st_processor *processor, const struct st_frame *kept,
                       uint32_t restarted_loop)
{
    for (const struct st_frame *top; (top = st_processor_top(processor)) > kept;) {
        /* The present says nothing about a task that was left behind by an earlier iteration. */
        if ((top->lane != kept->lane || top->iteration != kept->iteration) &&
            top_is_stale(processor)) {
            drop_top(processor);
        } else if (top->role == ST_FRAME_ITERATION) {
            report_unclosed(processor, top - 1, restarted_loop);
            close_iteration(processor, true);
        } else {
            report_unclosed(processor, top, restarted_loop);
            st_frame_close(processor, true);
        }
    }
}

static void report_unmatched(struct st_processor *processor, uint32_t name)
{
    if (name < ST_NAME_FIRST) {
        st_frame_limit(st_processor_top(processor), name);
    } else {
        st_frame_problem(st_processor_top(processor), ST_PROBLEM_UNMATCHED_END, name);
        st_mistake_stray_end(processor, name);
    }
}

void st_nesting_end_step(struct st_processor *processor, uint32_t name)
{
    struct st_frame *top = st_processor_top(processor), *step;
    if (top->excess) {
        top->excess--;
    } else if ((step = st_processor_open_step(processor, name))) {
        st_nesting_unwind(processor, step, 0);
        st_frame_close(processor, false);
    } else {
        report_unmatched(processor, name);
    }
}

void st_nesting_pop(struct st_processor *processor)
{
    const struct st_frame *top = st_processor_top(processor);
    if (top->excess || top->role == ST_FRAME_STEP)
        st_nesting_end_step(processor, top->name);
    else
        st_frame_problem(top, ST_PROBLEM_UNMATCHED_END, ST_NAME_NULL);
}

static void open_root(struct st_processor *processor, struct st_lane *lane)
{
    lane->iteration = atomic_fetch_add_explicit(&lane->account->begun, 1, memory_order_relaxed);
    lane->counted = lane->iteration >= processor->ledger->rules.warmup;
    lane->start_ns = lane->sheet.origin_ns = processor->now_ns;

    struct st_frame *root = &processor->frames[processor->frame_count++];
    root->cell = lane->sheet.cells[0];
    root->lane = lane;
    root->iteration = lane->iteration;
    root->name = lane->account->name;
    root->object = root->row = root->depth = 0;
    root->role = ST_FRAME_ITERATION;
    root->counted = lane->counted;
    root->muted = root->detached = false;
    st_lane_list(lane, root->cell, processor->now_ns);
    st_frame_start(processor, root);
}

void st_nesting_begin_iteration(struct st_processor *processor, uint32_t loop)
{
    const struct st_frame *open = st_processor_open_iteration(processor, loop);
    if (open) {
        st_nesting_unwind(processor, open, loop);
        report_unclosed(processor, open, loop);
        close_iteration(processor, true);
    }
    if (!reserve(processor, 2, ST_MAX_FRAMES))
        return;

    const struct st_frame *top = st_processor_top(processor);
    struct st_lane *lane =
        loop < ST_NAME_FIRST ? NULL : st_processor_lane(processor, loop, ST_LANE_OWN);
    if (lane && !st_sheet_cell(&lane->sheet, 0))
        lane = NULL;
    if (!lane)
        st_frame_limit(top, loop < ST_NAME_FIRST                          ? loop
                            : processor->ledger->entries < ST_MAX_ENTRIES ? ST_LIMIT_MEMORY
                                                                          : ST_LIMIT_ROWS);
    if (lane && lane->account->policy.enabled) {
        st_frame_open(processor, top, ST_FRAME_LOOP_CALL, st_code(ST_OP_BEGIN, loop, 0));
        open_root(processor, lane);
    } else {
        st_frame_open_muted(processor, ST_FRAME_LOOP_CALL, loop);
        st_frame_open_muted(processor, ST_FRAME_ITERATION, loop);
    }
    processor->open_iterations++;
}

void st_nesting_end_iteration(struct st_processor *processor, uint32_t loop)
{
    const struct st_frame *open = st_processor_open_iteration(processor, loop);
    if (open) {
        st_nesting_unwind(processor, open, 0);
        close_iteration(processor, false);
    } else {
        report_unmatched(processor, loop);
    }
}

struct st_frame st_nesting_stand_in(struct st_processor *processor, const struct st_place *place)
{
    struct st_frame frame = processor->frames[0];
    frame.excess = 0;
    if (place->generation != processor->ledger->generation)
        return frame;
    enum st_lane_kind kind =
        place->loop && place->iteration % 2 ? ST_LANE_ODD_WORKER : ST_LANE_WORKER;
    bool known = st_processor_latest_lane(processor, place->loop, kind) ||
                 st_map_get(&processor->lane_index, place->loop, kind) != ST_NONE;
    if (!known && !st_ledger_find_place(processor->ledger, place))
        return frame;

    struct st_lane *lane = st_processor_lane(processor, place->loop, kind);
    if (!lane) {
        frame.row = ST_NONE;
        frame.limit = ST_LIMIT_MEMORY;
    } else if (place->row < lane->account->row_index.count) {
        bool implicit = st_account_is_implicit(lane->account);
        frame = (struct st_frame){.lane = lane,
                                  .row = place->row,
                                  .depth = place->depth,
                                  .iteration = implicit ? 0 : place->iteration,
                                  .counted = implicit || place->counted};
        st_processor_note_busy(processor, lane);
        if (lane->iteration != frame.iteration || lane->counted != frame.counted)
            st_lane_switch(lane, frame.iteration, frame.counted);
    }
    return frame;
}

void st_nesting_begin_under(struct st_processor *processor, uint64_t code, steptrace_parent parent)
{
    /* A pool's thread has no iteration's end to clear away the ends that it forgets. */
    if (processor->frame_count > ST_STALE_FRAMES)
        st_processor_drop_stale_steps(processor);
    if (!st_nesting_make_room(processor))
        return;
    struct st_place place = st_place_unpack(parent);
    if (place.muted && place.generation == processor->ledger->generation) {
        st_frame_open_muted(processor, ST_FRAME_STEP, st_code_name(code));
        return;
    }
    const struct st_frame *top = st_processor_top(processor);
    struct st_frame above = st_nesting_stand_in(processor, &place);

    /* In an OpenMP team the loop's thread is a worker too, and its time is its parent's. */
    bool inside_parent = top->lane->account == above.lane->account && top->row == above.row &&
                         top->iteration == above.iteration;
    st_frame_open(processor, &above, ST_FRAME_STEP, code)->detached = !inside_parent;
}

void st_processor_abandon_iterations(struct st_processor *processor)
{
    /* No call counts, but each gets an end in its trace, which may be one that is kept. */
    while (processor->open_iterations) {
        const struct st_frame *top = &processor->frames[--processor->frame_count];
        processor->open_iterations -= top->role == ST_FRAME_LOOP_CALL;
        if (top->row == ST_NONE)
            continue;
        if (top->role == ST_FRAME_ITERATION)
            st_lane_abandon_iteration(top->lane);
        else if (top->lane->iteration == top->iteration)
            st_frame_log(top, ST_TRACE_END, processor->now_ns, ST_LOG_REPAIRED);
    }
}
