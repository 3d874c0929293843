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
        st_account_limit(frame->lane->account, limit, frame->iteration);
}

static inline void st_frame_problem(const struct st_frame *frame, enum st_problem_kind kind,
                                    uint32_t name)
{
    if (!frame->muted)
        st_account_problem(frame->lane->account, kind, name, frame->iteration);
}

/* For a record beneath the frame. A worker that keeps a parent from warm-up is never counted. */
ST_HOT void st_frame_check_warmup(const struct st_frame *frame, uint64_t now_ns)
{
    if (!frame->counted && !frame->muted && st_lane_is_worker(frame->lane))
        st_lane_check_warmup(frame->lane, frame->iteration, now_ns);
}

/* The frame's lane, ready for it: a worker's serves one iteration at a time. */
ST_HOT struct st_lane *st_frame_lane(const struct st_frame *frame)
{
    if (frame->lane->iteration != frame->iteration)
        st_lane_switch(frame->lane, frame->iteration, frame->counted);
    return frame->lane;
}

/* The row of a child of `parent`. If it has none, the limit is stored. */
ST_HOT uint32_t st_frame_find_child(const struct st_frame *parent, enum st_kind kind, uint32_t name,
                                    enum st_limit *limit)
{
    struct st_account *account = parent->lane->account;
    uint32_t row = ST_NONE;
    if (parent->excess || parent->depth >= ST_MAX_DEPTH)
        *limit = ST_LIMIT_DEPTH;
    else if (parent->row == ST_NONE)
        *limit = parent->limit;
    else if (name < ST_NAME_FIRST)
        *limit = name;
    else if ((row = st_index_find(&account->row_index, st_row_key(parent->row, kind, name))) ==
             ST_NONE)
        row = st_account_row(account, parent->row, kind, name, limit);
    return row;
}

/* Its listed cell, for a call that begins now. If it has none, the limit is also reported. */
ST_HOT struct st_cell *st_frame_child_cell(const struct st_frame *parent, enum st_kind kind,
                                           uint32_t name, uint64_t now_ns, enum st_limit *limit)
{
    st_frame_check_warmup(parent, now_ns);
    uint32_t row = st_frame_find_child(parent, kind, name, limit);
    if (row != ST_NONE) {
        struct st_cell *cell = st_lane_cell(st_frame_lane(parent), row, now_ns);
        if (cell)
            return cell;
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

ST_HOT void st_frame_log(const struct st_frame *frame, enum st_trace_op op, uint64_t ns,
                         uint8_t flags)
{
    /* In place: copying an entry that has just been put together stalls the CPU. */
    struct st_log_entry *entry = st_log_extend(&frame->lane->sheet.log);
    if (entry)
        *entry =
            (struct st_log_entry){ns,
                                  0,
                                  {frame->name, frame->object, frame->lane->thread, frame->row, op,
                                   flags | (frame->role == ST_FRAME_LOOP_CALL ? ST_LOG_LOOP : 0)}};
}

/* Iterations that follow each other are one span in the implicit loop's trace, which would
 * otherwise grow through the first part of every run. */
ST_HOT bool st_frame_resume_span(const struct st_frame *frame)
{
    struct st_log *log = &frame->lane->sheet.log;
    if (frame->role != ST_FRAME_LOOP_CALL || !st_account_is_implicit(frame->lane->account) ||
        !log->count || log->dropped)
        return false;
    const struct st_log_entry *latest = &log->entries[log->count - 1];
    bool resumes = latest->label.op == ST_TRACE_END && latest->label.row == frame->row;
    log->count -= resumes;
    return resumes;
}

ST_HOT void st_frame_start(struct st_processor *processor, struct st_frame *frame)
{
    frame->start_ns = processor->now_ns;
    frame->start_cpu_ns = processor->cpu_ns;
    frame->has_cpu = processor->ledger->rules.cpu_time;
    frame->children_ns = frame->launch = frame->excess = frame->plain_end = 0;
    frame->announced = frame->straddles = false;
    if (frame->cell)
        processor->guess = &frame->cell->first_child;
    if (processor->observer && frame->row != ST_NONE && frame->role != ST_FRAME_LOOP_CALL)
        processor->observer->opened(processor->observer, frame);
}

/* Pushes a child of `parent`, which need not be on the stack. The caller has made room. */
ST_HOT struct st_frame *st_frame_open(struct st_processor *processor, const struct st_frame *parent,
                                      enum st_role role, uint64_t code)
{
    struct st_frame *frame = &processor->frames[processor->frame_count++];
    enum st_limit limit = ST_LIMIT_MEMORY;
    frame->name = st_code_name(code);
    frame->object = st_frame_object(parent, st_code_object(code));
    frame->cell = st_frame_child_cell(parent, role == ST_FRAME_STEP ? ST_KIND_STEP : ST_KIND_LOOP,
                                      frame->name, processor->now_ns, &limit);
    frame->row = frame->cell ? frame->cell->label.row : ST_NONE;
    frame->limit = limit;
    frame->lane = parent->lane;
    frame->iteration = parent->iteration;
    frame->counted = parent->counted;
    frame->muted = parent->muted;
    frame->depth = parent->depth + (frame->row != ST_NONE);
    frame->role = role;
    frame->detached = false;
    if (frame->row != ST_NONE && !st_frame_resume_span(frame))
        st_frame_log(frame, ST_TRACE_BEGIN, processor->now_ns, 0);
    st_frame_start(processor, frame);
    return frame;
}

/* Pushes a frame that records nothing and reports no limit. */
static inline struct st_frame *st_frame_open_muted(struct st_processor *processor,
                                                   enum st_role role, uint32_t name)
{
    const struct st_frame *below = st_processor_top(processor);
    struct st_frame *frame = &processor->frames[processor->frame_count++];
    *frame = (struct st_frame){.lane = below->lane,
                               .iteration = below->iteration,
                               .counted = below->counted,
                               .name = name,
                               .row = ST_NONE,
                               .role = role,
                               .muted = true};
    return frame;
}

/* Whether its time is a worker's, and no part of its parent's. */
ST_HOT bool st_frame_is_beside_parent(const struct st_frame *frame)
{
    return frame->detached || (frame->depth == 1 && frame->lane->thread &&
                               st_account_is_implicit(frame->lane->account));
}

/* The frame is the innermost. */
ST_HOT void st_frame_count_call(struct st_processor *processor, const struct st_frame *frame,
                                uint64_t ns)
{
    struct st_cell *cell = frame->cell;
    st_lane_list(st_frame_lane(frame), cell, frame->start_ns);
    processor->guess = &cell->next_sibling;
    if (frame->straddles) {
        cell->ns += ns;
        st_open_steps_end(processor);
    } else {
        if (st_frame_is_beside_parent(frame))
            cell->sums.worker_ns += ns;
        if (frame->has_cpu && processor->ledger->rules.cpu_time) {
            cell->unusual = cell->sums.has_cpu = true;
            cell->sums.cpu_ns += processor->cpu_ns - frame->start_cpu_ns;
        }
        st_lane_end_call(frame->lane, cell, ns, ns - frame->children_ns);
    }
    if (processor->observer && frame->role != ST_FRAME_LOOP_CALL)
        processor->observer->closed(processor->observer, frame, ns);
}

/* Ends the innermost frame, which is a step or a loop's call. */
ST_HOT void st_frame_close(struct st_processor *processor, bool repaired)
{
    struct st_frame *frame = st_processor_top(processor);
    if (frame->row != ST_NONE) {
        uint64_t ns = processor->now_ns - frame->start_ns;
        st_frame_count_call(processor, frame, ns);
        st_frame_log(frame, ST_TRACE_END, processor->now_ns, repaired ? ST_LOG_REPAIRED : 0);
        if (!frame->detached)
            frame[-1].children_ns += ns;
    }
    processor->frame_count--;
}

#endif
