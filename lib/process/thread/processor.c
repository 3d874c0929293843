#include "process/thread/processor.h"

#include <stdlib.h>

#include "process/shared/gpu.h"
#include "process/thread/fp_guard.h"

static void keep_tree(struct st_processor *processor, struct st_thread_loop *thread_loop)
{
    if (st_thread_loop_is_worker(thread_loop))
        return;
    struct st_last_tree *tree = thread_loop->last_tree = calloc(1, sizeof *tree);
    st_thread_loop_check(thread_loop, tree != NULL);
    if (tree)
        tree->is_partial = st_processor_open_iteration(processor, thread_loop->loop_state->name);
}

static struct st_thread_loop *add_loop(struct st_processor *processor, uint32_t loop,
                                       enum st_thread_part kind)
{
    /* The first thread to record is the implicit loop's own. */
    bool own = kind == ST_PART_OWN || (loop == ST_NAME_NULL && processor->thread == 1);
    struct st_loop_state *loop_state = st_run_state_loop(processor->run_state, loop);
    struct st_thread_loop *thread_loop =
        loop_state ? st_thread_loop_new(loop_state, kind, own ? 0 : processor->thread) : NULL;
    if (!thread_loop ||
        !ST_RESERVE(processor->loops, processor->loop_capacity, processor->loop_count + 1) ||
        !st_map_put(&processor->loop_index, loop, kind, processor->loop_count)) {
        free(thread_loop);
        return NULL;
    }
    if (processor->keeps_trees)
        keep_tree(processor, thread_loop);
    return processor->loops[processor->loop_count++] = thread_loop;
}

struct st_thread_loop *st_processor_find_loop(struct st_processor *processor, uint32_t loop,
                                              enum st_thread_part kind)
{
    uint32_t at = st_map_get(&processor->loop_index, loop, kind);
    return processor->latest_loop =
               at != ST_NONE ? processor->loops[at] : add_loop(processor, loop, kind);
}

bool st_processor_prepare(struct st_processor *processor)
{
    struct st_thread_loop *implicit = st_processor_loop(processor, ST_NAME_NULL, ST_PART_WORKER);
    struct st_row_sums *root = implicit ? st_sums_row(&implicit->sums, 0) : NULL;
    if (!root || !ST_RESERVE(processor->frames, processor->frame_capacity, 16))
        return false;
    processor->frames[0] = (struct st_frame){.thread_loop = implicit,
                                             .guess = &root->first_child,
                                             .role = ST_FRAME_BASE,
                                             .counted = true};
    processor->frame_count = 1;
    processor->base_stamp = processor->latest_stamp = processor->previous_stamp =
        processor->run_state->rules.clock->origin;
    st_processor_apply_policy(processor);
    return true;
}

void st_processor_apply_policy(struct st_processor *processor)
{
    if (!processor->frame_count)
        return;
    struct st_frame *base = processor->frames;
    base->muted = !base->thread_loop->loop_state->policy.enabled;
    base->row = base->muted ? ST_NONE : 0;
    /* Other threads' outermost steps are workers' time, which the short way does not count. */
    base->row_sums =
        base->thread_loop->thread ? NULL : st_sums_find(&base->thread_loop->sums, base->row);
}

void st_processor_share(struct st_processor *processor)
{
    if (!processor->busy_loops)
        return;
    struct st_fp_guard guard;
    st_fp_guard_enter(&guard, processor->run_state);
    for (struct st_thread_loop *thread_loop = processor->busy_loops; thread_loop;
         thread_loop = thread_loop->next_busy) {
        st_thread_loop_share(thread_loop);
        thread_loop->is_busy = false;
    }
    st_fp_guard_leave(&guard);
    processor->busy_loops = NULL;
    for (size_t at = 1; at < processor->frame_count; at++)
        st_processor_note_busy(processor, processor->frames[at].thread_loop);
}

static void publish_span(const struct st_processor *processor)
{
    struct st_implicit *implicit = &processor->run_state->implicit;
    struct st_loop_state *loop_state = processor->frames[0].thread_loop->loop_state;
    st_lock(&loop_state->lock);
    if (!implicit->started || processor->first_ns < implicit->start_ns)
        implicit->start_ns = processor->first_ns;
    implicit->latest_ns = ST_MAX(implicit->latest_ns, processor->now_ns);
    implicit->started = true;
    st_unlock(&loop_state->lock);
}

static void publish(struct st_processor *processor, bool with_iterations)
{
    struct st_fp_guard guard;
    st_fp_guard_enter(&guard, processor->run_state);
    for (size_t i = 0; i < processor->loop_count; i++) {
        struct st_thread_loop *thread_loop = processor->loops[i];
        if (st_thread_loop_is_worker(thread_loop))
            st_thread_loop_share(thread_loop);
        else if (with_iterations)
            st_thread_loop_publish(thread_loop);
        if (thread_loop->has_objects && with_iterations)
            st_thread_loop_publish_objects(thread_loop);
    }
    st_fp_guard_leave(&guard);

    if (processor->has_records)
        publish_span(processor);
    processor->run_state->records += processor->records;
    st_run_state_count_pauses(processor->run_state, processor->pauses.total,
                              processor->pauses.worst);
    processor->records = processor->pauses.total = processor->pauses.worst = 0;
}

void st_processor_publish(struct st_processor *processor)
{
    publish(processor, true);
}

void st_processor_publish_all_but_iterations(struct st_processor *processor)
{
    publish(processor, false);
}

void st_processor_publish_last_times(struct st_processor *processor, uint32_t loop)
{
    uint32_t at = st_map_get(&processor->loop_index, loop, ST_PART_OWN);
    if (at != ST_NONE)
        st_thread_loop_publish_last_times(processor->loops[at]);
}

const struct st_last_tree *st_processor_last_tree(struct st_processor *processor, uint32_t loop)
{
    for (size_t i = 0; !processor->keeps_trees && i < processor->loop_count; i++)
        keep_tree(processor, processor->loops[i]);
    processor->keeps_trees = true;
    uint32_t at = st_map_get(&processor->loop_index, loop, ST_PART_OWN);
    return at == ST_NONE ? NULL : processor->loops[at]->last_tree;
}

void st_processor_clear(struct st_processor *processor)
{
    for (size_t i = 0; i < processor->loop_count; i++)
        st_thread_loop_free(processor->loops[i]);
    free(processor->loops);
    free(processor->frames);
    free(processor->reported);
    free(processor->metering.at_begin);
    st_map_free(&processor->ends_owed);
    st_map_free(&processor->loop_index);
    *processor = (struct st_processor){.run_state = processor->run_state,
                                       .thread = processor->thread,
                                       .keeps_trees = processor->keeps_trees};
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

struct st_parent_ref st_processor_here(struct st_processor *processor)
{
    if (!processor->frame_count)
        return (struct st_parent_ref){0};
    const struct st_frame *top = st_processor_top(processor);
    struct st_parent_ref ref = {.generation = processor->run_state->generation, .muted = true};
    if (top->row == ST_NONE || top->excess)
        return ref;
    st_thread_loop_open_inbox(top->thread_loop);
    ref.muted = false;
    ref.loop = top->thread_loop->loop_state->name;
    ref.row = top->row;
    ref.depth = top->depth;
    ref.counted = top->counted;
    ref.iteration = top->iteration;
    return ref;
}

bool st_processor_would_close_inbox(const struct st_processor *processor, uint32_t loop)
{
    const struct st_frame *frame = st_processor_open_iteration(processor, loop);
    for (; frame && frame <= st_processor_top(processor); frame++)
        if (frame->role == ST_FRAME_ITERATION && frame->thread_loop->inbox_open)
            return true;
    return false;
}

bool st_processor_launch(struct st_processor *processor, uint64_t launch, struct st_parent_ref *ref)
{
    *ref = st_processor_here(processor);
    if (!ref->generation || ref->muted)
        return false;
    struct st_frame *top = st_processor_top(processor);
    if (top->role != ST_FRAME_STEP || top->launch ||
        !st_gpu_launch(top->thread_loop->loop_state, ref))
        return false;
    top->launch = launch;

    /* The begin is the latest entry, unless the trace is full or a report has just moved it. */
    struct st_raw_trace *raw = &top->thread_loop->sums.raw;
    struct st_raw_entry *begin = raw->count && !raw->dropped ? &raw->entries[raw->count - 1] : NULL;
    if (begin && begin->label.op == ST_TRACE_BEGIN && begin->label.row == top->row &&
        !begin->label.flags) {
        begin->label.flags = ST_RAW_LAUNCH;
        begin->argument = launch;
    }
    return true;
}

bool st_processor_launch_is_open(const struct st_processor *processor, uint64_t launch)
{
    for (size_t at = processor->frame_count; at-- > 0;)
        if (processor->frames[at].launch == launch)
            return true;
    return false;
}
