#include "process/thread/open_steps.h"

#include <stdlib.h>

#include "base/order.h"
#include "process/thread/mistakes.h"

static bool counts_so_far(struct st_processor *processor, const struct st_frame *frame)
{
    return frame->row != ST_NONE && st_loop_state_is_implicit(frame->thread_loop->loop_state) &&
           !st_mistake_ended_elsewhere(processor, frame);
}

/* `now` is NULL at the call's end. */
static struct st_so_far so_far(struct st_processor *processor, const struct st_frame *frame,
                               uint64_t now_ns, const struct st_readings *now)
{
    const struct st_frame *inner = frame + 1;
    bool has_child =
        frame < st_processor_top(processor) && !inner->detached && counts_so_far(processor, inner);
    uint64_t self_end_ns = has_child ? ST_MIN(inner->start_ns, now_ns) : now_ns;
    struct st_so_far call = {.ns = ST_MINUS_OR_0(now_ns, frame->start_ns),
                             .self_ns =
                                 ST_MINUS_OR_0(self_end_ns, frame->start_ns + frame->children_ns)};
    if (frame->is_metered)
        st_metering_end(&processor->metering, frame - processor->frames, now, &call.amounts);
    return call;
}

static struct st_so_far in_window(const struct st_processor *processor,
                                  const struct st_frame *frame, struct st_so_far call)
{
    if (!frame->straddles)
        return call;
    const struct st_so_far *earlier = &processor->reported[frame - processor->frames];
    call.ns = ST_MINUS_OR_0(call.ns, earlier->ns);
    call.self_ns = ST_MINUS_OR_0(call.self_ns, earlier->self_ns);
    ST_FOR_EACH_BIT (quantity, call.amounts.present)
        call.amounts.of[quantity] =
            ST_MINUS_OR_0(call.amounts.of[quantity], earlier->amounts.of[quantity]);
    return call;
}

static bool add_call(struct st_figures *figures, const struct st_frame *frame,
                     struct st_so_far call)
{
    if (!st_distribution_add(&figures->call, call.ns))
        return false;
    figures->self_ns += call.self_ns;
    figures->worker_ns += st_frame_is_beside_parent(frame) ? call.ns : 0;
    st_amounts_merge(&figures->amounts, &call.amounts);
    return true;
}

static bool add_open_call(struct st_figures *figures, const struct st_frame *frame,
                          struct st_so_far call)
{
    figures->open_calls++;
    return add_call(figures, frame, call);
}

static struct st_so_far at_report(struct st_processor *processor, const struct st_frame *frame,
                                  uint64_t now_ns)
{
    struct st_readings now;
    struct st_meters *meters = processor->run_state->rules.meters;
    st_meters_read(meters, meters->on, NULL, &now);
    return so_far(processor, frame, now_ns, &now);
}

void st_open_steps_forget(struct st_run_state *run_state)
{
    for (size_t i = 0; i < run_state->loop_count; i++)
        run_state->loops[i]->open_iterations = 0;
    struct st_loop_state *implicit = st_run_state_find(run_state, ST_NAME_NULL);
    for (uint32_t row = 0; implicit && row < implicit->row_index.count; row++)
        for (int scope = 0; implicit->rows[row].open && scope < ST_SCOPES; scope++)
            st_figures_free(&implicit->rows[row].open->so_far[scope]);
}

static bool count_step(struct st_processor *processor, const struct st_frame *frame,
                       struct st_so_far whole)
{
    struct st_loop_state_row *row = &frame->thread_loop->loop_state->rows[frame->row];
    if (!ST_RESERVE(processor->reported, processor->reported_capacity, processor->frame_count) ||
        (!row->open && !(row->open = calloc(1, sizeof *row->open))))
        return false;
    struct st_so_far part = in_window(processor, frame, whole);
    bool is_news = part.ns || !frame->straddles;
    return add_open_call(&row->open->so_far[ST_SCOPE_RUN], frame, whole) &&
           (!is_news || add_open_call(&row->open->so_far[ST_SCOPE_WINDOW], frame, part));
}

bool st_open_steps_count(struct st_processor *processor, uint64_t now_ns)
{
    now_ns = st_implicit_end_ns(&processor->run_state->implicit, now_ns);
    for (size_t at = 1; at < processor->frame_count; at++) {
        const struct st_frame *frame = &processor->frames[at];
        if (frame->role == ST_FRAME_ITERATION && frame->row != ST_NONE)
            frame->thread_loop->loop_state->open_iterations++;
        else if (counts_so_far(processor, frame) &&
                 !count_step(processor, frame, at_report(processor, frame, now_ns)))
            return false;
    }
    return true;
}

void st_open_steps_close_window(struct st_processor *processor, uint64_t now_ns)
{
    now_ns = st_implicit_end_ns(&processor->run_state->implicit, now_ns);
    for (size_t at = 1; at < processor->frame_count; at++) {
        struct st_frame *frame = &processor->frames[at];
        if (counts_so_far(processor, frame)) {
            processor->reported[at] = at_report(processor, frame, now_ns);
            frame->straddles = true;
        }
    }
}

void st_open_steps_end(struct st_processor *processor)
{
    const struct st_frame *frame = st_processor_top(processor);
    struct st_so_far whole = so_far(processor, frame, processor->now_ns, NULL);
    struct st_loop_state *loop_state = frame->thread_loop->loop_state;
    st_lock(&loop_state->lock);
    struct st_loop_state_row *row = &loop_state->rows[frame->row];
    bool had_memory = st_loop_state_closed(row) && add_call(row->closed, frame, whole) &&
                      add_call(&row->open->last_parts, frame, in_window(processor, frame, whole));
    st_unlock(&loop_state->lock);
    st_thread_loop_check(frame->thread_loop, had_memory);
}
