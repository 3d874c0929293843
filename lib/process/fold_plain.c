#include "process/fold_plain.h"

#include "process/frames.h"

static bool is_plain_place(const struct st_processor *processor)
{
    const struct st_frame *top = st_processor_top(processor);
    const struct st_lane *lane = top->lane;
    return top->row != ST_NONE && !top->excess && lane->counted &&
           lane->iteration == top->iteration && !processor->observer &&
           !processor->ledger->rules.cpu_time &&
           processor->previous_stamp == processor->latest_stamp;
}

/* How many records the trace and the list of calls can take as they are. */
static size_t room_in(const struct st_lane *lane)
{
    const struct st_log *log = &lane->sheet.log;
    size_t calls = lane->call_capacity - lane->call_count;
    return log->dropped ? calls
                        : ST_MIN(calls, ST_MIN(log->capacity, ST_TRACE_RECORDS) - log->count);
}

/* The row of a step that needs nothing made for it, or ST_NONE. */
ST_HOT uint32_t ready_row(struct st_lane *lane, const struct st_frame *top, uint32_t name,
                          uint64_t now_ns)
{
    uint32_t row =
        st_index_find(&lane->account->row_index, st_row_key(top->row, ST_KIND_STEP, name));
    if (row < lane->sheet.cell_capacity && lane->sheet.cells[row].listed)
        return row;
    return st_tally_find(&lane->tally, row) && st_sheet_cell(&lane->sheet, row, now_ns) ? row
                                                                                        : ST_NONE;
}

/* Field by field: for a whole structure GCC emits a string instruction, which costs more than all
 * the rest of the record. */
ST_HOT void push(struct st_frame *top, uint32_t name, uint32_t row, uint64_t now_ns)
{
    struct st_frame *frame = top + 1;
    frame->lane = top->lane;
    frame->iteration = top->iteration;
    frame->start_ns = now_ns;
    frame->children_ns = frame->launch = frame->excess = 0;
    frame->plain_end = st_code(ST_OP_END, name, 0);
    frame->name = name;
    frame->object = 0;
    frame->row = row;
    frame->depth = top->depth + 1;
    frame->role = ST_FRAME_STEP;
    frame->counted = true;
    frame->muted = frame->detached = frame->has_cpu = frame->announced = frame->straddles = false;
}

size_t st_fold_plain(struct st_processor *processor, const st_record *records, const st_record *end)
{
    if (!is_plain_place(processor) || !room_in(st_processor_top(processor)->lane))
        return 0;
    struct st_frame *top = st_processor_top(processor);
    const struct st_frame *last_frame =
        &processor->frames[ST_MIN(processor->frame_capacity, ST_MAX_DEPTH) - 1];
    struct st_lane *lane = top->lane;
    struct st_log *log = &lane->sheet.log;
    struct st_log_entry unkept, *entry = log->dropped ? &unkept : log->entries + log->count;
    /* Its outermost steps are workers' time as well. */
    const bool is_implicit_worker = lane->thread && st_account_is_implicit(lane->account);
    const size_t entry_step = !log->dropped;
    struct st_call_time *call = lane->calls + lane->call_count;
    const uint64_t base_stamp = processor->base_stamp, base_ns = processor->base_ns,
                   rate = processor->rate;
    uint64_t stamp = processor->latest_stamp;

    const st_record *record = records;
    for (end = records + ST_MIN((size_t)(end - records), room_in(lane));
         record < end && record->stamp >= stamp; record++) {
        uint64_t code = record->code,
                 now_ns = base_ns + st_ticks_to_ns(record->stamp - base_stamp, rate);
        uint32_t name = st_code_name(code), row = top->row;
        enum st_trace_op op = ST_TRACE_END;
        if (code == top->plain_end || (code == ST_OP_POP && top->plain_end)) {
            name = top->name;
            struct st_cell *cell = &lane->sheet.cells[row];
            uint64_t ns = now_ns - top->start_ns;
            if (!cell->listed)
                break;
            cell->ran = true;
            cell->ns += ns;
            cell->sums.self_ns += ns - top->children_ns;
            *call++ = (struct st_call_time){ns, row};
            (--top)->children_ns += ns;
        } else {

            if (code != st_code(ST_OP_BEGIN, name, 0) || top >= last_frame ||
                top->depth >= ST_MAX_DEPTH || (!top->depth && is_implicit_worker) ||
                (row = ready_row(lane, top, name, now_ns)) == ST_NONE)
                break;
            op = ST_TRACE_BEGIN;
            push(top, name, row, now_ns);
            top++;
        }
        *entry = (struct st_log_entry){
            .ns = now_ns, .name = name, .thread = lane->thread, .row = row, .op = op};
        entry += entry_step;
        stamp = record->stamp;
    }

    size_t taken = record - records;
    if (!taken)
        return 0;
    if (log->dropped)
        log->dropped += taken;
    else
        log->count += taken;
    lane->call_count = call - lane->calls;
    processor->frame_count = top - processor->frames + 1;
    processor->latest_stamp = processor->previous_stamp = stamp;
    processor->now_ns = base_ns + st_ticks_to_ns(stamp - base_stamp, rate);
    processor->records += taken;
    return taken;
}
