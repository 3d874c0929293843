#include "process/thread/span.h"

#include "base/order.h"
#include "process/thread/frames.h"
#include "process/thread/nesting.h"

struct st_parent_ref st_span_open(struct st_processor *processor, uint32_t name)
{
    if (!processor->frame_count && !st_processor_prepare(processor)) {
        processor->run_state->lost++;
        return (struct st_parent_ref){0};
    }
    const struct st_frame *top = st_processor_top(processor);
    enum st_limit limit;
    st_frame_check_warmup(top, processor->now_ns);
    uint32_t row = st_frame_find_child(top, ST_KIND_STEP, name, &limit);
    if (row == ST_NONE) {
        st_frame_limit(top, limit);
        return (struct st_parent_ref){0};
    }
    struct st_loop_state *loop_state = top->thread_loop->loop_state;
    st_lock(&loop_state->lock);
    if (!loop_state->rows[row].open_spans++)
        loop_state->rows[row].open_spans_since = top->iteration;
    st_unlock(&loop_state->lock);

    struct st_parent_ref ref = st_processor_here(processor);
    ref.row = row;
    ref.depth++;
    return ref;
}

void st_span_close(struct st_processor *processor, steptrace_parent own, uint64_t ticks)
{
    struct st_frame span = *st_nesting_stand_in(processor, own);
    if (span.row == ST_NONE)
        st_frame_limit(&span, span.limit);
    if (span.row == ST_NONE || !span.row)
        return;

    struct st_loop_state *loop_state = span.thread_loop->loop_state;
    st_lock(&loop_state->lock);
    bool was_open = loop_state->rows[span.row].open_spans > 0;
    loop_state->rows[span.row].open_spans -= was_open;
    span.name = loop_state->rows[span.row].name;
    st_unlock(&loop_state->lock);
    if (!was_open) {
        st_frame_problem(&span, ST_PROBLEM_UNMATCHED_END, span.name);
        return;
    }
    /* It has lasted through a counted iteration, so it is more than a part of warm-up. */
    if (!span.counted && loop_state->begun - 1 > processor->run_state->rules.warmup) {
        span.counted = true;
        st_thread_loop_switch(span.thread_loop, span.iteration, span.counted);
    }

    uint64_t ns = st_ticks_to_ns(ticks, processor->rate);
    struct st_row_sums *row_sums =
        st_thread_loop_row(span.thread_loop, span.row, ST_MINUS_OR_0(processor->now_ns, ns));
    if (!row_sums) {
        st_frame_limit(&span, ST_LIMIT_MEMORY);
        return;
    }
    row_sums->shares.has_span = true;
    struct st_raw_label label = {span.name,     0, span.thread_loop->thread, span.row,
                                 ST_TRACE_TIME, 0};
    st_thread_loop_add_call(span.thread_loop, row_sums,
                            &(struct st_raw_entry){processor->now_ns, ns, label});
    if (processor->observer)
        processor->observer->closed(processor->observer, &span, ns);
}

void st_spans_abandon(struct st_run_state *run_state)
{
    for (size_t i = 0; i < run_state->loop_count; i++) {
        struct st_loop_state *loop_state = run_state->loops[i];
        for (uint32_t row = 0; row < loop_state->row_index.count; row++) {
            struct st_loop_state_row *entry = &loop_state->rows[row];
            if (entry->open_spans)
                st_loop_state_report(
                    loop_state, entry->name,
                    &(struct st_problem){.kind = ST_PROBLEM_UNCLOSED,
                                         .cause = ST_CAUSE_SPAN_NEVER_ENDED,
                                         .count = entry->open_spans,
                                         .first_iteration = entry->open_spans_since});
            entry->open_spans = 0;
        }
    }
}
