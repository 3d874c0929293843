/* Reads records in order: keeps the time, and deals with the common ones. */
#include "process/thread/fold_plain.h"
#include "process/thread/fp_guard.h"
#include "process/thread/frames.h"
#include "process/thread/nesting.h"
#include "process/thread/pauses.h"
#include "process/thread/span.h"

static void adopt_rate(struct st_processor *processor, uint64_t now)
{
    uint64_t rate = st_clock_rate(processor->run_state->rules.clock, now);
    if (rate != processor->rate) {
        processor->base_ns = processor->now_ns;
        processor->base_stamp = processor->latest_stamp;
        processor->rate = rate;
        processor->widest_gap = ((uint64_t)ST_PLAIN_GAP_NS << 32) / ST_MAX(rate, 1);
    }
}

/* Time holds still while the clock is behind. Returns whether it has just gone back. */
ST_HOT bool advance(struct st_processor *processor, uint64_t stamp)
{
    bool went_back = stamp < processor->previous_stamp;
    processor->previous_stamp = stamp;
    if (stamp >= processor->latest_stamp) {
        processor->latest_stamp = stamp;
        processor->now_ns = st_processor_ns_at(processor, stamp);
    }
    return went_back;
}

ST_HOT void begin_step(struct st_processor *processor, uint64_t code)
{
    if (st_frame_has_room(processor) || st_nesting_make_room(processor))
        st_frame_open(processor, st_processor_top(processor), ST_FRAME_STEP, code);
}

ST_HOT void end_step(struct st_processor *processor, uint32_t name)
{
    const struct st_frame *top = st_processor_top(processor);
    if (top->name == name && top->role == ST_FRAME_STEP && !top->excess)
        st_frame_close(processor, false);
    else
        st_nesting_end_step(processor, name);
}

/* A call with no begin and end: a mark, or a time from elsewhere. */
static void add_call(struct st_processor *processor, enum st_trace_op op, uint64_t code,
                     uint64_t ns)
{
    const struct st_frame *top = st_processor_top(processor);
    struct st_thread_loop *thread_loop = top->thread_loop;
    uint32_t name = st_code_name(code);
    enum st_limit limit;
    struct st_row_sums *row_sums = st_frame_child_sums(
        top, op == ST_TRACE_MARK ? ST_KIND_MARK : ST_KIND_STEP, name, processor->now_ns, &limit);
    if (!row_sums)
        return;

    struct st_raw_label label = {name,
                                 st_frame_object(top, st_code_object(code)),
                                 thread_loop->thread,
                                 row_sums->begin.row,
                                 op,
                                 0};
    st_thread_loop_add_call(thread_loop, row_sums,
                            &(struct st_raw_entry){processor->now_ns, ns, label});
    if (processor->observer && op == ST_TRACE_MARK)
        processor->observer->marked(processor->observer, name);
}

static struct st_value_samples *find_samples(const struct st_frame *top, uint32_t name)
{
    struct st_loop_state *loop_state = top->thread_loop->loop_state;
    enum st_limit limit = name < ST_NAME_FIRST ? name : ST_LIMIT_MEMORY;
    uint32_t value = name < ST_NAME_FIRST ? ST_NONE : st_index_find(&loop_state->value_index, name);
    if (value == ST_NONE && name >= ST_NAME_FIRST)
        value = st_loop_state_value(loop_state, name, &limit);
    struct st_value_samples *samples =
        value == ST_NONE ? NULL : st_sums_samples(&st_frame_loop(top)->sums, value);
    if (!samples)
        st_frame_limit(top, limit);
    return samples;
}

static void take_value(struct st_processor *processor, const st_record *record,
                       struct st_fp_guard *guard)
{
    const struct st_frame *top = st_processor_top(processor);
    uint32_t name = st_code_name(record->code);
    struct st_value_samples *samples = top->muted ? NULL : find_samples(top, name);
    if (!samples)
        return;

    st_frame_check_warmup(top, processor->now_ns);
    bool is_set = st_code_op(record->code) == ST_OP_SET;
    st_fp_guard_admit(guard, processor->run_state, record[1].stamp);
    st_value_samples_take(samples, is_set, record[1].stamp);
    struct st_raw_entry *entry = st_raw_extend(&top->thread_loop->sums.raw);
    if (entry)
        *entry = (struct st_raw_entry){processor->now_ns,
                                       record[1].stamp,
                                       {.name = name,
                                        .thread = top->thread_loop->thread,
                                        .op = is_set ? ST_TRACE_SET : ST_TRACE_ADD}};
}

static void add_bytes(const struct st_frame *top, uint64_t bytes)
{
    if (top->row == ST_NONE || top->excess)
        return;
    struct st_row_sums *row_sums = st_thread_loop_row(st_frame_loop(top), top->row, top->start_ns);
    if (st_row_sums_amounts(row_sums))
        st_amounts_add(row_sums->amounts, ST_QUANTITY_BYTES, bytes);
    else
        st_frame_limit(top, ST_LIMIT_MEMORY);
}

static steptrace_parent ref_after(const st_record *record)
{
    return (steptrace_parent){record[1].code, record[1].stamp};
}

static void fold_uncommon(struct st_processor *processor, const st_record *record,
                          struct st_fp_guard *guard)
{
    switch (st_code_op(record->code)) {
    case ST_OP_SET:
    case ST_OP_ADD:
        take_value(processor, record, guard);
        break;
    case ST_OP_MARK:
        add_call(processor, ST_TRACE_MARK, record->code, 0);
        break;
    case ST_OP_TIME:
        add_call(processor, ST_TRACE_TIME, record->code, record[1].stamp);
        break;
    case ST_OP_ITERATION_BEGIN:
        st_nesting_begin_iteration(processor, st_code_name(record->code));
        break;
    case ST_OP_ITERATION_END:
        st_nesting_end_iteration(processor, st_code_name(record->code));
        break;
    case ST_OP_POP:
        st_nesting_pop(processor);
        break;
    case ST_OP_UNDER:
        st_nesting_begin_under(processor, record->code, ref_after(record));
        break;
    case ST_OP_SPAN_END:
        st_span_close(processor, ref_after(record), st_span_ticks(record));
        break;
    case ST_OP_BYTES:
        add_bytes(st_processor_top(processor), record->stamp);
        break;
    case ST_OP_READING:
        st_metering_take(&processor->metering, st_code_name(record->code), record->stamp);
        break;
    default:
        break;
    }
}

static void report_backwards(const struct st_processor *processor)
{
    st_frame_problem(st_processor_top(processor), ST_PROBLEM_CLOCK_BACKWARDS, ST_NAME_NULL);
}

/* Returns the next record. */
ST_HOT const st_record *fold_record(struct st_processor *processor, const st_record *record,
                                    struct st_fp_guard *guard)
{
    enum st_op op = st_code_op(record->code);
    if (!st_metering_is_idle(&processor->metering) && st_op_has_time(op))
        st_metering_advance(&processor->metering, record->stamp == processor->previous_stamp);
    bool went_back = st_op_has_time(op) && advance(processor, record->stamp);
    if (went_back && op != ST_OP_ITERATION_BEGIN)
        report_backwards(processor);
    processor->records += st_op_has_time(op);

    if (op == ST_OP_BEGIN) {
        begin_step(processor, record->code);
    } else if (op == ST_OP_END) {
        end_step(processor, st_code_name(record->code));
    } else {
        fold_uncommon(processor, record, guard);
        /* It is the new iteration that time holds still in. */
        if (went_back && op == ST_OP_ITERATION_BEGIN)
            report_backwards(processor);
        return record + 1 + st_op_has_argument(op);
    }
    return record + 1;
}

/* Does what has waited for the thread's next time. */
static void note_next_time(struct st_processor *processor, const st_record *record,
                           const st_record *end)
{
    while (record < end && !st_op_has_time(st_code_op(record->code)))
        record++;
    if (record == end)
        return;
    uint64_t stamp = ST_MAX(record->stamp, processor->latest_stamp);
    if (!processor->has_records)
        processor->first_ns = st_processor_ns_at(processor, stamp);
    processor->has_records = true;
    st_pauses_take_out(processor, stamp);
}

/* A begin, or an end that the next round may follow. */
ST_HOT bool may_be_plain(const st_record *record, const st_record *end)
{
    enum st_op op = st_code_op(record->code);
    enum st_op next = record + 1 < end ? st_code_op(record[1].code) : op;
    return op == ST_OP_BEGIN || (op == ST_OP_END && next == ST_OP_UNDER) ||
           (op == ST_OP_ITERATION_END && next == ST_OP_ITERATION_BEGIN);
}

void st_processor_fold(struct st_processor *processor, const st_record *record,
                       const st_record *end, uint64_t now)
{
    if (!processor->frame_count && !st_processor_prepare(processor)) {
        processor->run_state->lost += end - record;
        return;
    }
    adopt_rate(processor, now);
    if (!processor->has_records || processor->pauses.owed)
        note_next_time(processor, record, end);

    bool has_short_way = !processor->run_state->rules.long_way_only && !processor->observer;
    struct st_fp_guard guard;
    st_fp_guard_enter(&guard, processor->run_state);
    while (record < end) {
        if (has_short_way && may_be_plain(record, end) &&
            st_metering_is_idle(&processor->metering) &&
            (record = st_fold_plain(processor, record, end)) == end)
            break;
        record = fold_record(processor, record, &guard);
    }
    st_fp_guard_leave(&guard);
}

void st_processor_finish(struct st_processor *processor, uint64_t now)
{
    if (processor->frame_count <= 1)
        return;
    struct st_fp_guard guard;
    st_fp_guard_enter(&guard, processor->run_state);
    adopt_rate(processor, now);
    now = ST_MAX(now, processor->latest_stamp);
    st_pauses_take_out(processor, now);
    advance(processor, now);
    st_processor_abandon_iterations(processor);
    st_processor_drop_stale_steps(processor);
    st_nesting_unwind(processor, processor->frames, 0);
    st_fp_guard_leave(&guard);
}
