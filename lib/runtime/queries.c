/* Cheap questions about the run, which a program may ask in every iteration. */
#include <errno.h>

#include "runtime/append.h"

steptrace_parent steptrace_here(void)
{
    int host_errno = errno;
    struct st_recorder *recorder = st_thread_enter_folded(0);
    if (!recorder)
        return (steptrace_parent){0};
    struct st_parent_ref place = st_processor_here(&recorder->processor);
    recorder->has_inbox = true;
    st_thread_leave_folded(recorder);
    errno = host_errno;
    return st_parent_ref_pack(&place);
}

int steptrace_active(void)
{
    if (st_runtime.started && !(st_mode() & ST_MODE_LOOP_LIST))
        return st_level_is_on(0);
    int host_errno = errno;
    struct st_recorder *recorder = st_thread_enter_folded(0);
    if (!recorder)
        return 0;
    struct st_processor *processor = &recorder->processor;
    bool active = (processor->frame_count || st_processor_prepare(processor)) &&
                  !st_processor_top(processor)->muted;
    st_thread_leave_folded(recorder);
    errno = host_errno;
    return active;
}

int64_t steptrace_last_ns(const char *loop, const char *step)
{
    uint32_t loop_name = loop ? st_names_find(&st_runtime.names, loop) : ST_NAME_NULL;
    uint32_t step_name = step ? st_names_find(&st_runtime.names, step) : ST_NAME_NULL;
    if (!loop_name || (step && !step_name) || st_thread.inside)
        return -1;

    int host_errno = errno;
    int64_t ns = -1;
    struct st_pause pause;
    st_pause_begin(&pause);
    st_thread.inside = true;
    st_lock(&st_runtime.registry);
    st_recorders_publish_last_times(loop_name);
    struct st_loop_state *loop_state = st_run_state_find(&st_runtime.run_state, loop_name);
    if (loop_state) {
        st_lock(&loop_state->lock);
        ns = st_loop_state_last_ns(loop_state, step_name);
        st_unlock(&loop_state->lock);
    }
    st_unlock(&st_runtime.registry);
    st_thread.inside = false;
    st_pause_end(&pause);
    errno = host_errno;
    return ns;
}

size_t steptrace_last_iteration(const char *loop, uint64_t *number, steptrace_item *items,
                                size_t capacity)
{
    int host_errno = errno;
    struct st_recorder *recorder = loop ? st_thread_enter_folded(0) : NULL;
    if (!recorder)
        return 0;
    const struct st_last_tree *tree =
        st_processor_last_tree(&recorder->processor, st_names_find(&st_runtime.names, loop));
    size_t count = tree ? tree->item_count : 0;
    if (count && items)
        memcpy(items, tree->items, ST_MIN(count, capacity) * sizeof *items);
    if (count && number)
        *number = tree->iteration;
    st_thread_leave_folded(recorder);
    errno = host_errno;
    return count;
}

uint64_t steptrace_now_ns(void)
{
    const struct st_clock *clock = &st_runtime.clock;
    if (st_runtime.started && clock->kind == ST_CLOCK_CALLER)
        return st_clock_read(clock);
    return st_system_ns(ST_STEADY_CLOCK);
}
