#include "process/thread/span.h"

#include "process/thread/frames.h"
#include "process/thread/nesting.h"

struct st_place st_span_open(struct st_processor *processor, uint32_t name)
{
    if (!processor->frame_count && !st_processor_prepare(processor)) {
        processor->ledger->lost++;
        return (struct st_place){0};
    }
    const struct st_frame *top = st_processor_top(processor);
    enum st_limit limit;
    st_frame_check_warmup(top, processor->now_ns);
    uint32_t row = st_frame_find_child(top, ST_KIND_STEP, name, &limit);
    if (row == ST_NONE) {
        st_frame_limit(top, limit);
        return (struct st_place){0};
    }
    struct st_account *account = top->lane->account;
    st_lock(&account->lock);
    if (!account->rows[row].open_spans++)
        account->rows[row].open_spans_since = top->iteration;
    st_unlock(&account->lock);

    struct st_place place = st_processor_here(processor);
    place.row = row;
    place.depth++;
    return place;
}

void st_span_close(struct st_processor *processor, const struct st_place *place, uint64_t ticks)
{
    struct st_frame span = st_nesting_stand_in(processor, place);
    if (span.row == ST_NONE)
        st_frame_limit(&span, span.limit);
    if (span.row == ST_NONE || !span.row)
        return;

    struct st_account *account = span.lane->account;
    st_lock(&account->lock);
    bool was_open = account->rows[span.row].open_spans > 0;
    account->rows[span.row].open_spans -= was_open;
    span.name = account->rows[span.row].name;
    st_unlock(&account->lock);
    if (!was_open) {
        st_frame_problem(&span, ST_PROBLEM_UNMATCHED_END, span.name);
        return;
    }
    /* It has lasted through a counted iteration, so it is more than a part of warm-up. */
    if (!span.counted && account->begun - 1 > processor->ledger->rules.warmup) {
        span.counted = true;
        st_lane_switch(span.lane, span.iteration, span.counted);
    }

    uint64_t ns = st_ticks_to_ns(ticks, processor->rate);
    struct st_cell *cell = st_lane_cell(span.lane, span.row, ST_MAX(processor->now_ns, ns) - ns);
    if (!cell) {
        st_frame_limit(&span, ST_LIMIT_MEMORY);
        return;
    }
    cell->shares.has_span = true;
    struct st_log_label label = {span.name, 0, span.lane->thread, span.row, ST_TRACE_TIME, 0};
    st_lane_add_call(span.lane, cell, &(struct st_log_entry){processor->now_ns, ns, label});
    if (processor->observer)
        processor->observer->closed(processor->observer, &span, ns);
}

void st_spans_abandon(struct st_ledger *ledger)
{
    for (size_t i = 0; i < ledger->account_count; i++) {
        struct st_account *account = ledger->accounts[i];
        for (uint32_t row = 0; row < account->row_index.count; row++) {
            struct st_account_row *entry = &account->rows[row];
            if (entry->open_spans)
                st_account_report(account, entry->name,
                                  &(struct st_problem){.kind = ST_PROBLEM_UNCLOSED,
                                                       .cause = ST_CAUSE_SPAN_NEVER_ENDED,
                                                       .count = entry->open_spans,
                                                       .first_iteration = entry->open_spans_since});
            entry->open_spans = 0;
        }
    }
}
