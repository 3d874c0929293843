/* Reads records in order: keeps the time, and deals with the common ones. */
#include "process/batch.h"
#include "process/fold_plain.h"
#include "process/frames.h"
#include "process/guard.h"
#include "process/nesting.h"
#include "process/span.h"

static uint64_t ns_at(const struct st_processor *processor, uint64_t stamp)
{
    return processor->base_ns + st_ticks_to_ns(stamp - processor->base_stamp, processor->rate);
}

static void adopt_rate(struct st_processor *processor, uint64_t now)
{
    uint64_t rate = st_clock_rate(processor->ledger->rules.clock, now);
    if (rate != processor->rate) {
        processor->base_ns = processor->now_ns;
        processor->base_stamp = processor->latest_stamp;
        processor->rate = rate;
    }
}

/* Time holds still while the clock is behind. Returns whether it has just gone back. */
ST_HOT bool advance(struct st_processor *processor, uint64_t stamp)
{
    bool went_back = stamp < processor->previous_stamp;
    processor->previous_stamp = stamp;
    if (stamp >= processor->latest_stamp) {
        processor->latest_stamp = stamp;
        processor->now_ns = ns_at(processor, stamp);
    }
    return went_back;
}

ST_HOT void begin_step(struct st_processor *processor, uint64_t code)
{
    bool has_room = processor->frame_count < ST_MIN(processor->frame_capacity, ST_STEP_FRAMES) &&
                    !st_processor_top(processor)->excess;
    if (has_room || st_nesting_make_room(processor))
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
    struct st_lane *lane = top->lane;
    uint32_t name = st_code_name(code);
    enum st_limit limit;
    uint32_t row = st_frame_child_row(top, op == ST_TRACE_MARK ? ST_KIND_MARK : ST_KIND_STEP, name,
                                      processor->now_ns, &limit);
    if (row == ST_NONE)
        return;

    st_lane_add_call(lane,
                     &(struct st_log_entry){.ns = processor->now_ns,
                                            .argument = ns,
                                            .name = name,
                                            .object = st_frame_object(top, st_code_object(code)),
                                            .thread = lane->thread,
                                            .row = row,
                                            .op = op});
    if (processor->observer && op == ST_TRACE_MARK)
        processor->observer->marked(processor->observer, name);
}

static struct st_samples *find_samples(const struct st_frame *top, uint32_t name)
{
    struct st_account *account = top->lane->account;
    enum st_limit limit = name < ST_NAME_FIRST ? name : ST_LIMIT_MEMORY;
    uint32_t value = name < ST_NAME_FIRST ? ST_NONE : st_index_find(&account->value_index, name);
    if (value == ST_NONE && name >= ST_NAME_FIRST)
        value = st_account_value(account, name, &limit);
    struct st_samples *samples =
        value == ST_NONE ? NULL : st_sheet_samples(&st_frame_lane(top)->sheet, value);
    if (!samples)
        st_frame_limit(top, limit);
    return samples;
}

static void take_value(struct st_processor *processor, const st_record *record,
                       struct st_guard *guard)
{
    const struct st_frame *top = st_processor_top(processor);
    uint32_t name = st_code_name(record->code);
    struct st_samples *samples = top->muted ? NULL : find_samples(top, name);
    if (!samples)
        return;

    st_frame_check_warmup(top, processor->now_ns);
    bool is_set = st_code_op(record->code) == ST_OP_SET;
    st_guard_admit(guard, processor->ledger, record[1].stamp);
    st_samples_take(samples, is_set, record[1].stamp);
    st_log_append(&top->lane->sheet.log,
                  &(struct st_log_entry){.ns = processor->now_ns,
                                         .argument = record[1].stamp,
                                         .name = name,
                                         .thread = top->lane->thread,
                                         .op = is_set ? ST_TRACE_SET : ST_TRACE_ADD});
}

static void add_bytes(const struct st_frame *top, uint64_t bytes)
{
    if (top->row == ST_NONE || top->excess)
        return;
    struct st_cell *cell = st_lane_cell(st_frame_lane(top), top->row, top->start_ns);
    if (cell) {
        cell->sums.bytes += bytes;
        cell->sums.has_bytes = true;
    } else {
        st_frame_limit(top, ST_LIMIT_MEMORY);
    }
}

static steptrace_parent place_after(const st_record *record)
{
    return (steptrace_parent){record[1].code, record[1].stamp};
}

static void fold_uncommon(struct st_processor *processor, const st_record *record,
                          struct st_guard *guard)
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
        st_nesting_begin_under(processor, record->code, place_after(record));
        break;
    case ST_OP_SPAN_END: {
        struct st_place place = st_place_unpack(place_after(record));
        st_span_close(processor, &place, st_span_ticks(record));
        break;
    }
    case ST_OP_BYTES:
        add_bytes(st_processor_top(processor), record->stamp);
        break;
    case ST_OP_CPU:
        processor->cpu_ns = ST_MAX(processor->cpu_ns, record->stamp);
        break;
    default:
        break;
    }
}

static void report_backwards(const struct st_processor *processor)
{
    st_frame_problem(st_processor_top(processor), ST_PROBLEM_CLOCK_BACKWARDS, ST_NAME_NULL);
}

/* The lane in which the records may be one whole iteration that needs no repair, or NULL. */
static struct st_lane *lane_for_batch(struct st_processor *processor, const st_record *records,
                                      const st_record *end)
{
    uint32_t loop = st_code_name(records->code);
    const struct st_rules *rules = &processor->ledger->rules;
    if (end[-1].code != st_code(ST_OP_ITERATION_END, loop, 0) || loop < ST_NAME_FIRST ||
        !rules->kernels || processor->observer || records->stamp < processor->latest_stamp ||
        processor->frame_count == processor->frame_capacity ||
        st_processor_open_iteration(processor, loop))
        return NULL;
    struct st_lane *lane = st_processor_lane(processor, loop, ST_LANE_OWN);
    bool counted = lane && lane->account->policy.enabled && lane->iteration + 1 >= rules->warmup &&
                   lane->has_run;
    return counted ? lane : NULL;
}

/* Takes all the remaining records as one iteration, if they have the shape of the loop's last. */
static bool fold_into_batch(struct st_processor *processor, st_record *records,
                            const st_record *end)
{
    struct st_lane *lane = lane_for_batch(processor, records, end);
    if (!lane || !st_batch_offer(lane, records, end - records, processor->rate))
        return false;
    uint64_t iteration = st_nesting_number_iteration(lane);
    advance(processor, records->stamp);
    st_batch_commit(lane->batch, iteration, processor->now_ns);
    st_frame_open(processor, st_processor_top(processor), ST_FRAME_LOOP_CALL, records->code);
    advance(processor, end[-1].stamp);
    st_frame_close(processor, false);
    st_nesting_check_interval(processor, lane->account, iteration);
    processor->records += lane->batch->shape.timed_records;
    return true;
}

ST_HOT bool fold_whole_iteration(struct st_processor *processor, st_record *records,
                                 const st_record *end)
{
    return st_code_op(records->code) == ST_OP_ITERATION_BEGIN &&
           fold_into_batch(processor, records, end);
}

/* Returns the next record. */
ST_HOT st_record *fold_record(struct st_processor *processor, st_record *record,
                              struct st_guard *guard)
{
    enum st_op op = st_code_op(record->code);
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

static void note_first_time(struct st_processor *processor, const st_record *record,
                            const st_record *end)
{
    while (record < end && !st_op_has_time(st_code_op(record->code)))
        record++;
    processor->has_records = record < end;
    if (record < end)
        processor->first_ns = ns_at(processor, ST_MAX(record->stamp, processor->latest_stamp));
}

static void fold_records(struct st_processor *processor, st_record *records, const st_record *end)
{
    struct st_guard guard;
    st_guard_enter(&guard, processor->ledger);
    do {
        records = fold_record(processor, records, &guard);
        if (records < end && processor->ledger->rules.kernels)
            records += st_fold_plain(processor, records, end);
    } while (records < end && !fold_whole_iteration(processor, records, end));
    st_guard_leave(&guard);
}

void st_processor_fold(struct st_processor *processor, st_record *records, const st_record *end,
                       uint64_t now)
{
    if (!processor->frame_count && !st_processor_prepare(processor)) {
        processor->ledger->lost += end - records;
        return;
    }
    adopt_rate(processor, now);
    if (!processor->has_records)
        note_first_time(processor, records, end);
    if (!fold_whole_iteration(processor, records, end))
        fold_records(processor, records, end);
}

void st_processor_finish(struct st_processor *processor, uint64_t now)
{
    if (processor->frame_count <= 1)
        return;
    struct st_guard guard;
    st_guard_enter(&guard, processor->ledger);
    adopt_rate(processor, now);
    advance(processor, ST_MAX(now, processor->latest_stamp));
    st_processor_abandon_iterations(processor);
    st_processor_drop_stale_steps(processor);
    st_nesting_unwind(processor, processor->frames, 0);
    st_guard_leave(&guard);
}
