#include "process/thread/processor.h"

#include <stdlib.h>

#include "process/shared/gpu.h"
#include "process/thread/fp_guard.h"

static struct st_lane *add_lane(struct st_processor *processor, uint32_t loop,
                                enum st_lane_kind kind)
{
    /* The first thread to record is the implicit loop's own. */
    bool own = kind == ST_LANE_OWN || (loop == ST_NAME_NULL && processor->thread == 1);
    struct st_account *account = st_ledger_account(processor->ledger, loop);
    struct st_lane *lane = account ? st_lane_new(account, kind, own ? 0 : processor->thread) : NULL;
    if (!lane ||
        !ST_RESERVE(processor->lanes, processor->lane_capacity, processor->lane_count + 1) ||
        !st_map_put(&processor->lane_index, loop, kind, processor->lane_count)) {
        free(lane);
        return NULL;
    }
    return processor->lanes[processor->lane_count++] = lane;
}

struct st_lane *st_processor_find_lane(struct st_processor *processor, uint32_t loop,
                                       enum st_lane_kind kind)
{
    uint32_t at = st_map_get(&processor->lane_index, loop, kind);
    return processor->latest_lane =
               at != ST_NONE ? processor->lanes[at] : add_lane(processor, loop, kind);
}

bool st_processor_prepare(struct st_processor *processor)
{
    struct st_lane *implicit = st_processor_lane(processor, ST_NAME_NULL, ST_LANE_WORKER);
    struct st_cell *root = implicit ? st_sheet_cell(&implicit->sheet, 0) : NULL;
    if (!root || !ST_RESERVE(processor->frames, processor->frame_capacity, 16))
        return false;
    processor->frames[0] =
        (struct st_frame){.lane = implicit, .role = ST_FRAME_BASE, .counted = true};
    processor->frame_count = 1;
    processor->guess = &root->first_child;
    processor->base_stamp = processor->latest_stamp = processor->previous_stamp =
        processor->ledger->rules.clock->origin;
    st_processor_apply_policy(processor);
    return true;
}

void st_processor_apply_policy(struct st_processor *processor)
{
    if (!processor->frame_count)
        return;
    struct st_frame *base = processor->frames;
    base->muted = !base->lane->account->policy.enabled;
    base->row = base->muted ? ST_NONE : 0;
    /* Other threads' outermost steps are workers' time, which the short way does not count. */
    base->cell = base->lane->thread ? NULL : st_sheet_find(&base->lane->sheet, base->row);
}

void st_processor_share(struct st_processor *processor)
{
    if (!processor->busy_lanes)
        return;
    struct st_guard guard;
    st_guard_enter(&guard, processor->ledger);
    for (struct st_lane *lane = processor->busy_lanes; lane; lane = lane->next_busy) {
        st_lane_share(lane);
        lane->is_busy = false;
    }
    st_guard_leave(&guard);
    processor->busy_lanes = NULL;
    for (size_t at = 1; at < processor->frame_count; at++)
        st_processor_note_busy(processor, processor->frames[at].lane);
}

static void publish_span(const struct st_processor *processor)
{
    struct st_implicit *implicit = &processor->ledger->implicit;
    struct st_account *account = processor->frames[0].lane->account;
    st_lock(&account->lock);
    if (!implicit->started || processor->first_ns < implicit->start_ns)
        implicit->start_ns = processor->first_ns;
    implicit->latest_ns = ST_MAX(implicit->latest_ns, processor->now_ns);
    implicit->started = true;
    st_unlock(&account->lock);
}

void st_processor_publish(struct st_processor *processor)
{
    struct st_guard guard;
    st_guard_enter(&guard, processor->ledger);
    for (size_t i = 0; i < processor->lane_count; i++) {
        struct st_lane *lane = processor->lanes[i];
        (st_lane_is_worker(lane) ? st_lane_share : st_lane_publish)(lane);
    }
    st_guard_leave(&guard);

    if (processor->has_records)
        publish_span(processor);
    processor->ledger->records += processor->records;
    st_ledger_count_pauses(processor->ledger, processor->pauses.total, processor->pauses.worst);
    processor->records = processor->pauses.total = processor->pauses.worst = 0;
}

void st_processor_publish_last_times(struct st_processor *processor, uint32_t loop)
{
    uint32_t at = st_map_get(&processor->lane_index, loop, ST_LANE_OWN);
    if (at != ST_NONE)
        st_lane_publish_last_times(processor->lanes[at]);
}

void st_processor_clear(struct st_processor *processor)
{
    for (size_t i = 0; i < processor->lane_count; i++)
        st_lane_free(processor->lanes[i]);
    free(processor->lanes);
    free(processor->frames);
    free(processor->reported);
    st_map_free(&processor->ends_owed);
    st_map_free(&processor->lane_index);
    *processor = (struct st_processor){.ledger = processor->ledger, .thread = processor->thread};
}

struct st_frame *st_processor_open_step(const struct st_processor *processor, uint32_t name)
{
    for (size_t at = processor->frame_count;
         at-- > 0 && processor->frames[at].role == ST_FRAME_STEP;)
        if (processor->frames[at].name == name)
            return &processor->frames[at];
    return NULL;
}

struct st_frame *st_processor_open_iteration(const struct st_processor *processor, uint32_t loop)
{
    for (size_t at = processor->open_iterations ? processor->frame_count : 0; at-- > 0;)
        if (processor->frames[at].role == ST_FRAME_ITERATION && processor->frames[at].name == loop)
            return &processor->frames[at];
    return NULL;
}

struct st_place st_processor_here(struct st_processor *processor)
{
    if (!processor->frame_count)
        return (struct st_place){0};
    const struct st_frame *top = st_processor_top(processor);
    struct st_place place = {.generation = processor->ledger->generation, .muted = true};
    if (top->row == ST_NONE || top->excess)
        return place;
    st_lane_open_meeting(top->lane);
    place.muted = false;
    place.loop = top->lane->account->name;
    place.row = top->row;
    place.depth = top->depth;
    place.counted = top->counted;
    place.iteration = top->iteration;
    return place;
}

bool st_processor_would_close_meeting(const struct st_processor *processor, uint32_t loop)
{
    const struct st_frame *frame = st_processor_open_iteration(processor, loop);
    for (; frame && frame <= st_processor_top(processor); frame++)
        if (frame->role == ST_FRAME_ITERATION && frame->lane->meeting_open)
            return true;
    return false;
}

bool st_processor_launch(struct st_processor *processor, uint64_t launch, struct st_place *place)
{
    *place = st_processor_here(processor);
    if (!place->generation || place->muted)
        return false;
    struct st_frame *top = st_processor_top(processor);
    if (top->role != ST_FRAME_STEP || top->launch || !st_gpu_launch(top->lane->account, place))
        return false;
    top->launch = launch;

    /* The begin is the latest entry, unless the trace is full or a report has just moved it. */
    struct st_log *log = &top->lane->sheet.log;
    struct st_log_entry *begin = log->count && !log->dropped ? &log->entries[log->count - 1] : NULL;
    if (begin && begin->label.op == ST_TRACE_BEGIN && begin->label.row == top->row &&
        !begin->label.flags)
        begin->argument = launch;
    return true;
}

bool st_processor_launch_is_open(const struct st_processor *processor, uint64_t launch)
{
    for (size_t at = processor->frame_count; at-- > 0;)
        if (processor->frames[at].launch == launch)
            return true;
    return false;
}
