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
    return false;
}

/* Ends the innermost frame, an iteration, and then its call in the loop around it. */
static void close_iteration(struct st_processor *processor, bool repaired)
{
    const struct st_frame *root = st_processor_top(processor);
    if (root->row != ST_NONE) {
        st_frame_count_call(processor, root, processor->now_ns - root->start_ns);
        st_frame_end_iteration(processor, root, processor->now_ns);
        root->thread_loop->is_closed = true;
    }
    processor->open_iterations--;
    processor->frame_count--;
    st_frame_close(processor, repaired);
}

bool st_processor_is_at_work(const struct st_processor *processor)
{
    const struct st_frame *top = processor->frame_count ? st_processor_top(processor) : NULL;
    return top && top->role == ST_FRAME_STEP && !top->muted &&
           st_thread_loop_is_worker(top->thread_loop) &&
           !st_loop_state_is_implicit(top->thread_loop->loop_state);
}

static bool top_is_stale(const struct st_processor *processor)
{
    if (!st_processor_is_at_work(processor))
        return false;
    const struct st_frame *top = st_processor_top(processor);
    struct st_loop_state *loop_state = top->thread_loop->loop_state;
    st_lock(&loop_state->lock);
    bool ended = !st_loop_state_inbox(loop_state, top->iteration);
    st_unlock(&loop_state->lock);
    return ended;
}

/* `ref` is the frame itself, or for an iteration its call in the loop around it. */
static void report_unclosed(struct st_processor *processor, const struct st_frame *ref,
                            uint32_t restarted_loop)
{
    const struct st_frame *top = st_processor_top(processor);
    if (top->row == ST_NONE)
        return;
    st_frame_problem(ref, ST_PROBLEM_UNCLOSED, top->name);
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
        if ((top->thread_loop != kept->thread_loop || top->iteration != kept->iteration) &&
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

static void open_root(struct st_processor *processor, struct st_thread_loop *thread_loop)
{
    struct st_frame *root = &processor->frames[processor->frame_count++];
    root->row_sums = thread_loop->sums.rows[0];
    root->thread_loop = thread_loop;
    root->name = thread_loop->loop_state->name;
    root->object = root->row = root->depth = 0;
    root->role = ST_FRAME_ITERATION;
    root->muted = root->detached = false;
    root->is_inner = processor->open_iterations > 0;
    st_frame_begin_iteration(processor, root, processor->now_ns);
    st_frame_start(processor, root);
}

void st_nesting_begin_iteration(struct st_processor *processor, uint32_t loop)
{
    struct st_thread_loop *thread_loop =
        loop < ST_NAME_FIRST ? NULL : st_processor_loop(processor, loop, ST_PART_OWN);
    bool is_enabled = thread_loop && thread_loop->loop_state->policy.enabled;
    const struct st_frame *open =
        is_enabled && thread_loop->is_closed ? NULL : st_processor_open_iteration(processor, loop);
    if (open) {
        st_nesting_unwind(processor, open, loop);
        report_unclosed(processor, open, loop);
        close_iteration(processor, true);
    }
    if (!reserve(processor, 2, ST_MAX_FRAMES))
        return;

    const struct st_frame *top = st_processor_top(processor);
    if (thread_loop && !st_sums_row(&thread_loop->sums, 0))
        thread_loop = NULL;
    if (!thread_loop)
        st_frame_limit(top, loop < ST_NAME_FIRST                             ? loop
                            : processor->run_state->entries < ST_MAX_ENTRIES ? ST_LIMIT_MEMORY
                                                                             : ST_LIMIT_ROWS);
    if (thread_loop && is_enabled) {
        st_frame_open(processor, top, ST_FRAME_LOOP_CALL, st_code(ST_OP_BEGIN, loop, 0));
        open_root(processor, thread_loop);
    } else {
        st_frame_open_muted(processor, ST_FRAME_LOOP_CALL, loop);
        st_frame_open_muted(processor, ST_FRAME_ITERATION, loop);
    }
    if (thread_loop)
        thread_loop->is_closed = false;
    processor->open_iterations++;
}

void st_nesting_end_iteration(struct st_processor *processor, uint32_t loop)
{
    const struct st_frame *open = st_processor_top(processor);
    if (open->role != ST_FRAME_ITERATION || open->name != loop) {
        if ((open = st_processor_open_iteration(processor, loop)))
            st_nesting_unwind(processor, open, 0);
    }
    if (open) {
        close_iteration(processor, false);
    } else {
        report_unmatched(processor, loop);
    }
}

static struct st_frame find_stand_in(struct st_processor *processor,
                                     const struct st_parent_ref *ref)
{
    struct st_frame frame = processor->frames[0];
    frame.excess = 0;
    if (ref->generation != processor->run_state->generation)
        return frame;
    enum st_thread_part kind =
        ref->loop && ref->iteration % 2 ? ST_PART_ODD_WORKER : ST_PART_WORKER;
    bool known = st_processor_latest_loop(processor, ref->loop, kind) ||
                 st_map_get(&processor->loop_index, ref->loop, kind) != ST_NONE;
    if (!known && !st_run_state_find_parent(processor->run_state, ref))
        return frame;

    struct st_thread_loop *thread_loop = st_processor_loop(processor, ref->loop, kind);
    if (!thread_loop) {
        frame.row = ST_NONE;
        frame.limit = ST_LIMIT_MEMORY;
    } else if (ref->row < thread_loop->loop_state->row_index.count) {
        bool implicit = st_loop_state_is_implicit(thread_loop->loop_state);
        frame = (struct st_frame){.thread_loop = thread_loop,
                                  .role = ST_FRAME_STEP,
                                  .row = ref->row,
                                  .depth = ref->depth,
                                  .iteration = implicit ? 0 : ref->iteration,
                                  .counted = implicit || ref->counted};
    }
    return frame;
}

const struct st_frame *st_nesting_stand_in(struct st_processor *processor, steptrace_parent parent)
{
    /* A worker's tasks mostly have one parent. */
    struct st_frame *frame = &processor->stand_in;
    if (!frame->thread_loop || frame->role == ST_FRAME_BASE ||
        parent.row != processor->stands_for.row ||
        parent.iteration != processor->stands_for.iteration) {
        struct st_parent_ref ref = st_parent_ref_unpack(parent);
        *frame = find_stand_in(processor, &ref);
        processor->stands_for = parent;
    }
    struct st_thread_loop *thread_loop = frame->thread_loop;
    st_processor_note_busy(processor, thread_loop);
    if (thread_loop->iteration != frame->iteration || thread_loop->counted != frame->counted)
        st_thread_loop_switch(thread_loop, frame->iteration, frame->counted);
    return frame;
}

void st_nesting_begin_under(struct st_processor *processor, uint64_t code, steptrace_parent parent)
{
    /* A pool's thread has no iteration's end to clear away the ends that it forgets. */
    if (processor->frame_count > ST_STALE_FRAMES)
        st_processor_drop_stale_steps(processor);
    if (!st_frame_has_room(processor) && !st_nesting_make_room(processor))
        return;
    struct st_parent_ref ref = st_parent_ref_unpack(parent);
    if (ref.muted && ref.generation == processor->run_state->generation) {
        st_frame_open_muted(processor, ST_FRAME_STEP, st_code_name(code));
        return;
    }
    const struct st_frame *top = st_processor_top(processor);
    const struct st_frame *above = st_nesting_stand_in(processor, parent);

    /* In an OpenMP team the loop's thread is a worker too, and its time is its parent's. */
    bool inside_parent = top->thread_loop->loop_state == above->thread_loop->loop_state &&
                         top->row == above->row && top->iteration == above->iteration;
    struct st_frame *task = st_frame_open(processor, above, ST_FRAME_STEP, code);
    task->detached = !inside_parent;
    processor->task_sums = above->role == ST_FRAME_BASE ? NULL : task->row_sums;
    processor->task_of = parent;
}

void st_processor_abandon_iterations(struct st_processor *processor)
{
    for (size_t i = 0; i < processor->loop_count; i++)
        processor->loops[i]->periods.has_previous = false;
    /* No call counts, but each gets an end in its trace, which may be one that is kept. */
    while (processor->open_iterations) {
        const struct st_frame *top = &processor->frames[--processor->frame_count];
        processor->open_iterations -= top->role == ST_FRAME_LOOP_CALL;
        if (top->row == ST_NONE)
            continue;
        if (top->role == ST_FRAME_ITERATION)
            st_thread_loop_abandon_iteration(top->thread_loop);
        else if (top->thread_loop->iteration == top->iteration)
            st_frame_trace(top, ST_TRACE_END, processor->now_ns, ST_RAW_REPAIRED);
    }
}
