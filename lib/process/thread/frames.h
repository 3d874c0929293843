/* Opening and closing one frame. Inline, because this is most of the work for most records. */
#ifndef ST_PROCESS_THREAD_FRAMES_H
#define ST_PROCESS_THREAD_FRAMES_H

#include "process/thread/open_steps.h"

#define ST_HOT static inline __attribute__((always_inline))

/* Steps past the depth limit stay on the stack up to here, so that their ends pair by name. The
 * room above is for iterations, which begin a tree of their own. */
enum { ST_STEP_FRAMES = 8 * ST_MAX_DEPTH, ST_MAX_FRAMES = 2 * ST_STEP_FRAMES };

/* No late task nests this deep, so a worker with more has forgotten ends. */
enum { ST_STALE_FRAMES = 2 * ST_MAX_DEPTH };

_Static_assert((int)ST_NAME_NULL == ST_LIMIT_NULL_NAME &&
                   (int)ST_NAME_TOO_LONG == ST_LIMIT_NAME_LENGTH &&
                   (int)ST_NAME_TABLE_FULL == ST_LIMIT_NAMES &&
                   (int)ST_NAME_NO_MEMORY == ST_LIMIT_MEMORY,
               "the number of a missing name is its limit");

static inline void st_frame_limit(const struct st_frame *frame, enum st_limit limit)
{
    if (!frame->muted)
        st_loop_state_limit(frame->thread_loop->loop_state, limit, frame->iteration);
}

static inline void st_frame_problem(const struct st_frame *frame, enum st_problem_kind kind,
                                    uint32_t name)
{
    if (!frame->muted)
        st_loop_state_problem(frame->thread_loop->loop_state, kind, name, frame->iteration);
}

/* For a record beneath the frame. A worker that keeps a parent from warm-up is never counted. */
ST_HOT void st_frame_check_warmup(const struct st_frame *frame, uint64_t now_ns)
{
    if (!frame->counted && !frame->muted && st_thread_loop_is_worker(frame->thread_loop))
        st_thread_loop_check_warmup(frame->thread_loop, frame->iteration, now_ns);
}

/* The frame's thread loop, ready for it: a worker's serves one iteration at a time. */
ST_HOT struct st_thread_loop *st_frame_loop(const struct st_frame *frame)
{
    if (frame->thread_loop->iteration != frame->iteration)
        st_thread_loop_switch(frame->thread_loop, frame->iteration, frame->counted);
    return frame->thread_loop;
}

/* The row of a child of `parent`. If it has none, the limit is stored. */
ST_HOT uint32_t st_frame_find_child(const struct st_frame *parent, enum st_kind kind, uint32_t name,
                                    enum st_limit *limit)
{
    struct st_loop_state *loop_state = parent->thread_loop->loop_state;
    uint32_t row = ST_NONE;
    if (parent->excess || parent->depth >= ST_MAX_DEPTH)
        *limit = ST_LIMIT_DEPTH;
    else if (parent->row == ST_NONE)
        *limit = parent->limit;
    else if (name < ST_NAME_FIRST)
        *limit = name;
    else if ((row = st_index_find(&loop_state->row_index, st_row_key(parent->row, kind, name))) ==
             ST_NONE)
        row = st_loop_state_row(loop_state, parent->row, kind, name, limit);
    return row;
}

/* Its listed row, for a call that begins now. If it has none, the limit is also reported. */
ST_HOT struct st_row_sums *st_frame_child_sums(const struct st_frame *parent, enum st_kind kind,
                                               uint32_t name, uint64_t now_ns, enum st_limit *limit)
{
    st_frame_check_warmup(parent, now_ns);
    uint32_t row = st_frame_find_child(parent, kind, name, limit);
    if (row != ST_NONE) {
        struct st_row_sums *row_sums = st_thread_loop_row(st_frame_loop(parent), row, now_ns);
        if (row_sums)
            return row_sums;
        *limit = ST_LIMIT_MEMORY;
    }
    st_frame_limit(parent, *limit);
    return NULL;
}

/* An object that could not be kept costs the record its object, and no more. */
ST_HOT uint32_t st_frame_object(const struct st_frame *parent, uint32_t object)
{
    if (!object || object >= ST_NAME_FIRST)
        return object;
    st_frame_limit(parent, object);
    return ST_NAME_NULL;
}

ST_HOT void st_frame_trace(const struct st_frame *frame, enum st_trace_op op, uint64_t ns,
                           uint8_t flags)
{
    /* In place: copying an entry that has just been put together stalls the CPU. */
    struct st_raw_entry *entry = st_raw_extend(&frame->thread_loop->sums.raw);
    if (entry)
        *entry = (struct st_raw_entry){
            ns,
            0,
            {frame->name, frame->object, frame->thread_loop->thread, frame->row, op,
             flags | (frame->role == ST_FRAME_LOOP_CALL ? ST_RAW_LOOP : 0)}};
}

/* Iterations that follow each other are one span in the implicit loop's trace, which would
 * otherwise grow through the first part of every run. */
ST_HOT bool st_frame_resume_span(const struct st_frame *frame)
{
    struct st_raw_trace *raw = &frame->thread_loop->sums.raw;
    if (frame->role != ST_FRAME_LOOP_CALL ||
        !st_loop_state_is_implicit(frame->thread_loop->loop_state) || !raw->count || raw->dropped)
        return false;
    const struct st_raw_entry *latest = &raw->entries[raw->count - 1];
    bool resumes = latest->label.op == ST_TRACE_END && latest->label.row == frame->row;
    raw->count -= resumes;
    return resumes;
}

/* A step may share readings with its neighbours, but only in some of its calls. */
static inline uint32_t st_frame_unchosen(const struct st_processor *processor,
                                         const struct st_frame *frame)
{
    const struct st_rules *rules = &processor->run_state->rules;
    return frame->role != ST_FRAME_STEP || rules->names->flags[frame->name] & ST_NAME_MEASURED
               ? 0
               : st_meters_for_chosen(rules->meters);
}

ST_HOT void st_frame_start(struct st_processor *processor, struct st_frame *frame)
{
    frame->start_ns = processor->now_ns;
    frame->is_metered = processor->metering.latest.present;
    if (frame->is_metered && !st_metering_begin(&processor->metering, frame - processor->frames,
                                                st_frame_unchosen(processor, frame))) {
        frame->is_metered = false;
        st_frame_limit(frame, ST_LIMIT_MEMORY);
    }
    frame->children_ns = frame->launch = frame->excess = 0;
    frame->announced = frame->straddles = false;
    if (frame->row_sums)
        frame->guess = &frame->row_sums->first_child;
    if (processor->observer && frame->row != ST_NONE && frame->role != ST_FRAME_LOOP_CALL)
        processor->observer->opened(processor->observer, frame);
}

ST_HOT bool st_frame_has_room(const struct st_processor *processor)
{
    return processor->frame_count < ST_MIN(processor->frame_capacity, ST_STEP_FRAMES) &&
           !st_processor_top(processor)->excess;
}

/* Pushes a child of `parent`, which need not be on the stack. The caller has made room. */
ST_HOT struct st_frame *st_frame_open(struct st_processor *processor, const struct st_frame *parent,
                                      enum st_role role, uint64_t code)
{
    struct st_frame *frame = &processor->frames[processor->frame_count++];
    enum st_limit limit = ST_LIMIT_MEMORY;
    frame->name = st_code_name(code);
    frame->object = st_frame_object(parent, st_code_object(code));
    frame->row_sums =
        st_frame_child_sums(parent, role == ST_FRAME_STEP ? ST_KIND_STEP : ST_KIND_LOOP,
                            frame->name, processor->now_ns, &limit);
    frame->row = frame->row_sums ? frame->row_sums->begin.row : ST_NONE;
    frame->limit = limit;
    frame->thread_loop = parent->thread_loop;
    frame->iteration = parent->iteration;
    frame->counted = parent->counted;
    frame->muted = parent->muted;
    frame->depth = parent->depth + (frame->row != ST_NONE);
    frame->role = role;
    frame->detached = false;
    if (frame->row != ST_NONE && !st_frame_resume_span(frame))
        st_frame_trace(frame, ST_TRACE_BEGIN, processor->now_ns, 0);
    st_frame_start(processor, frame);
    return frame;
}

/* Pushes a frame that records nothing and reports no limit. */
static inline struct st_frame *st_frame_open_muted(struct st_processor *processor,
                                                   enum st_role role, uint32_t name)
{
    const struct st_frame *below = st_processor_top(processor);
    struct st_frame *frame = &processor->frames[processor->frame_count++];
    *frame = (struct st_frame){.thread_loop = below->thread_loop,
                               .iteration = below->iteration,
                               .counted = below->counted,
                               .name = name,
                               .row = ST_NONE,
                               .role = role,
                               .muted = true};
    return frame;
}

/* The frame is the innermost. */
ST_HOT void st_frame_count_call(struct st_processor *processor, const struct st_frame *frame,
                                uint64_t ns)
{
    struct st_row_sums *row_sums = frame->row_sums;
    st_thread_loop_list(st_frame_loop(frame), row_sums, frame->start_ns);
    if (frame->object && frame->counted) {
        const char *object = st_names_text(processor->run_state->rules.objects, frame->object);
        frame->thread_loop->has_objects = true;
        st_thread_loop_check(frame->thread_loop,
                             st_row_sums_add_object(row_sums, object, ns, frame->iteration));
    }
    if (frame->straddles) {
        row_sums->ns += ns;
        st_open_steps_end(processor);
    } else {
        if (st_frame_is_beside_parent(frame))
            row_sums->extras.worker_ns += ns;
        if (frame->is_metered && st_row_sums_amounts(row_sums))
            st_metering_end(&processor->metering, frame - processor->frames, NULL,
                            row_sums->amounts);
        else if (frame->is_metered)
            st_frame_limit(frame, ST_LIMIT_MEMORY);
        st_thread_loop_end_call(frame->thread_loop, row_sums, ns, ns - frame->children_ns);
    }
    if (processor->observer && frame->role != ST_FRAME_LOOP_CALL)
        processor->observer->closed(processor->observer, frame, ns);
}

/* For a counted iteration that begins now. */
ST_HOT void st_frame_note_period(const struct st_processor *processor, const struct st_frame *root,
                                 uint64_t now_ns)
{
    struct st_periods *periods = &root->thread_loop->periods;
    struct st_loop_state *loop_state = root->thread_loop->loop_state;
    uint64_t ns = now_ns - periods->previous_start_ns, gap_ns = now_ns - periods->previous_end_ns;
    st_thread_loop_check(root->thread_loop, st_periods_add(periods, loop_state, ns));
    if (root->is_inner ||
        gap_ns <= atomic_load_explicit(&loop_state->gaps_longer_than_ns, memory_order_relaxed))
        return;
    uint64_t ours_ns =
        st_ticks_to_ns(processor->pauses.ever - periods->previous_paused, processor->rate);
    st_periods_keep_gap(loop_state,
                        &(struct st_gap){root->iteration, gap_ns, ns, ST_MIN(ours_ns, gap_ns), -1});
}

/* Numbers the iteration of a root frame. */
ST_HOT void st_frame_begin_iteration(const struct st_processor *processor, struct st_frame *root,
                                     uint64_t now_ns)
{
    struct st_thread_loop *thread_loop = root->thread_loop;
    struct st_loop_state *loop_state = thread_loop->loop_state;
    uint64_t earlier = atomic_fetch_add_explicit(&loop_state->begun, 1, memory_order_relaxed);
    root->iteration = thread_loop->iteration = loop_state->policy.first_iteration + earlier;
    root->counted = thread_loop->counted = earlier >= processor->run_state->rules.warmup;
    thread_loop->start_ns = thread_loop->sums.origin_ns = now_ns;
    st_thread_loop_list(thread_loop, root->row_sums, now_ns);
    if (thread_loop->periods.has_previous)
        st_frame_note_period(processor, root, now_ns);
    struct st_row_sums *call = root[-1].row_sums;
    if (call) {
        call->first_inner = st_row_sums_open_calls(call) ? call->first_inner : root->iteration;
        call->last_inner = root->iteration;
    }
}

/* For a root frame whose call has been counted. */
ST_HOT void st_frame_end_iteration(struct st_processor *processor, const struct st_frame *root,
                                   uint64_t now_ns)
{
    struct st_thread_loop *thread_loop = root->thread_loop;
    st_thread_loop_end_iteration(thread_loop, now_ns - root->start_ns);
    const struct st_frame *call = root - 1;
    if (thread_loop->last_tree && call->row != ST_NONE && call->thread_loop->last_tree)
        st_thread_loop_check(call->thread_loop,
                             st_last_tree_add_inner(call->thread_loop->last_tree, call->row,
                                                    thread_loop->last_tree));
    struct st_periods *periods = &thread_loop->periods;
    periods->has_previous = root->counted;
    periods->previous_start_ns = thread_loop->start_ns;
    periods->previous_end_ns = now_ns;
    periods->previous_paused = processor->pauses.ever;
    const struct st_policy *policy = &thread_loop->loop_state->policy;
    if (policy->interval && (root->iteration - policy->first_iteration + 1) % policy->interval == 0)
        thread_loop->loop_state->report_due = processor->report_due = true;
}

/* Ends the innermost frame, which is a step or a loop's call. */
ST_HOT void st_frame_close(struct st_processor *processor, bool repaired)
{
    struct st_frame *frame = st_processor_top(processor);
    if (frame->row != ST_NONE) {
        uint64_t ns = processor->now_ns - frame->start_ns;
        st_frame_count_call(processor, frame, ns);
        st_frame_trace(frame, ST_TRACE_END, processor->now_ns, repaired ? ST_RAW_REPAIRED : 0);
        if (!frame->detached)
            frame[-1].children_ns += ns;
        if (!frame->detached && frame[-1].thread_loop == frame->thread_loop)
            frame[-1].guess = &frame->row_sums->next_sibling;
    }
    processor->frame_count--;
}

#endif
