#include "process/thread/rounds.h"

#include "process/thread/frames.h"

static bool is_plain(const struct st_frame *frame)
{
    return frame->row_sums && frame->row_sums->listed &&
           !(frame->is_metered | frame->straddles | frame->announced | frame->object);
}

size_t st_round_records(const struct st_processor *processor, const struct st_frame *top,
                        const st_record *record, const st_record *end)
{
    if (end - record < 3 || !is_plain(top))
        return 0;
    if (top->role == ST_FRAME_ITERATION) {
        const struct st_frame *call = top - 1;
        bool follows = record[0].code == st_code(ST_OP_ITERATION_END, top->name, 0) &&
                       record[1].code == st_code(ST_OP_ITERATION_BEGIN, top->name, 0);
        return follows && is_plain(call) && !st_thread_loop_is_worker(call->thread_loop) &&
                       top->thread_loop->loop_state->policy.enabled
                   ? 2
                   : 0;
    }
    return top->row_sums == processor->task_sums &&
                   top->iteration == processor->task_of.iteration &&
                   record[0].code == st_code(ST_OP_END, top->name, 0) &&
                   record[1].code == st_code(ST_OP_UNDER, top->name, 0) &&
                   record[2].code == processor->task_of.row &&
                   record[2].stamp == processor->task_of.iteration
               ? 3
               : 0;
}

ST_HOT void restart_call(struct st_frame *frame, uint64_t end_ns, uint64_t begin_ns)
{
    uint64_t ns = end_ns - frame->start_ns;
    if (st_frame_is_beside_parent(frame))
        frame->row_sums->extras.worker_ns += ns;
    if (!frame->detached)
        frame[-1].children_ns += ns;
    st_thread_loop_end_call(frame->thread_loop, frame->row_sums, ns, ns - frame->children_ns);
    st_frame_trace(frame, ST_TRACE_END, end_ns, 0);
    st_frame_trace(frame, ST_TRACE_BEGIN, begin_ns, 0);
    frame->start_ns = begin_ns;
    frame->children_ns = frame->launch = 0;
}

void st_round_restart(struct st_processor *processor, struct st_frame *top, uint64_t end_ns,
                      uint64_t begin_ns)
{
    top->guess = &top->row_sums->first_child;
    if (top->role != ST_FRAME_ITERATION) {
        restart_call(top, end_ns, begin_ns);
        return;
    }
    uint64_t ns = end_ns - top->start_ns;
    st_thread_loop_end_call(top->thread_loop, top->row_sums, ns, ns - top->children_ns);
    st_frame_end_iteration(processor, top, end_ns);
    restart_call(top - 1, end_ns, begin_ns);
    st_frame_begin_iteration(processor, top, begin_ns);
    top->start_ns = begin_ns;
    top->children_ns = 0;
}
