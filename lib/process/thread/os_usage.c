#include "process/thread/os_usage.h"

#include <stdlib.h>

#include "base/order.h"
#include "process/thread/pauses.h"

/* An iteration finds its start only now, so that those which go unread pay nothing. */
static void hand_out_latest(struct st_processor *processor)
{
    for (size_t at = 1; at < processor->frame_count; at++) {
        const struct st_frame *root = &processor->frames[at];
        if (root->role != ST_FRAME_ITERATION || root->row == ST_NONE)
            continue;
        struct st_iteration_os *os = &root->thread_loop->os;
        if (os->after_started != root->iteration + 1) {
            os->after_started = root->iteration + 1;
            os->start = processor->os_reading;
        }
    }
}

void st_os_usage_note(struct st_processor *processor, const struct st_os_totals *totals,
                      uint64_t stamp)
{
    hand_out_latest(processor);
    processor->os_reading = (struct st_os_reading){*totals, stamp};
}

/* The totals cover the unread iterations too, unless the thread may have slept between them. Losing
 * the CPU can come at any time, and is shared out with the work. */
static void end_leg(struct st_iteration_os *os, const struct st_os_reading *end, uint64_t rate,
                    uint64_t duration_ns)
{
    struct st_os_reading start = os->leg_start;
    os->leg_start = *end;
    os->leg = ST_LEG_IN_DOUBT;
    uint64_t inside_ns = os->leg_ns + duration_ns;
    if (!os->leg_ns || !start.totals.cpu_ns || start.stamp > end->stamp)
        return;
    uint64_t all_ns = ST_MAX(st_ticks_to_ns(end->stamp - start.stamp, rate), inside_ns);
    struct st_os_usage all = st_os_usage(&start.totals, &end->totals, all_ns, 0);
    uint64_t outside_ns = all_ns - inside_ns, asleep_ns = all_ns - all.cpu_ns - all.preempted_ns;
    if (outside_ns > inside_ns || ST_MIN(outside_ns, asleep_ns) > inside_ns / 16)
        return;
    os->leg = ST_LEG_KNOWN;
    os->of_leg = (struct st_os_usage){(st_wide)all.cpu_ns * inside_ns / all_ns,
                                      (st_wide)all.preempted_ns * inside_ns / all_ns,
                                      (st_wide)all.blocked_ns * inside_ns / all_ns, all.is_split,
                                      .faults = (st_wide)all.faults * inside_ns / all_ns};
}

void st_os_usage_end(struct st_processor *processor, const struct st_os_totals *totals,
                     uint64_t stamp, uint32_t loop, bool is_sample)
{
    hand_out_latest(processor);
    const struct st_frame *root = st_processor_open_iteration(processor, loop);
    if (!root || root->row == ST_NONE || !root->counted || stamp < processor->latest_stamp)
        return;
    struct st_iteration_os *os = &root->thread_loop->os;
    if (!os->start.totals.cpu_ns || os->start.stamp > stamp)
        return;
    st_pauses_take_out(processor, stamp);
    uint64_t duration_ns = st_processor_ns_at(processor, stamp) - root->start_ns;
    uint64_t between_ns = st_ticks_to_ns(stamp - os->start.stamp, processor->rate);
    uint64_t outside_ns = ST_MINUS_OR_0(between_ns, duration_ns);
    os->usage = st_os_usage(&os->start.totals, totals, duration_ns, outside_ns);
    os->is_read = (is_sample || outside_ns < duration_ns) && os->usage.doubt_ns <= duration_ns / 2;
    os->is_sample = is_sample;
    end_leg(os, &(struct st_os_reading){*totals, stamp}, processor->rate, duration_ns);
}

void st_os_usage_memory(struct st_processor *processor, uint32_t loop, uint64_t bytes)
{
    const struct st_frame *root = st_processor_open_iteration(processor, loop);
    if (!root || root->row == ST_NONE || !root->counted)
        return;
    struct st_loop_state *loop_state = root->thread_loop->loop_state;
    st_lock(&loop_state->lock);
    bool has_room =
        loop_state->memory || (loop_state->memory = calloc(1, sizeof(struct st_memory)));
    if (has_room)
        st_memory_add(loop_state->memory, (struct st_memory_point){root->iteration, bytes});
    st_unlock(&loop_state->lock);
    st_thread_loop_check(root->thread_loop, has_room);
}
