#include "process/thread/fold_plain.h"

#include "process/thread/frames.h"

static bool is_plain_place(const struct st_processor *processor, const struct st_frame *top)
{
    return top->cell && !top->excess && top->counted && top->lane->counted &&
           top->lane->iteration == top->iteration &&
           processor->previous_stamp == processor->latest_stamp;
}

/* The cell for a begin that was not the one guessed, if that needs nothing made for it. */
__attribute__((noinline)) static struct st_cell *
look_up(const struct st_lane *lane, const struct st_cell *parent, uint32_t code)
{
    uint32_t name = st_code_name(code);
    uint64_t key = st_row_key(parent->label.row, ST_KIND_STEP, name);
    struct st_cell *cell =
        st_sheet_find(&lane->sheet, st_index_find(&lane->account->row_index, key));
    if (!cell || !cell->has_appeared)
        return NULL;
    cell->begin_code = code;
    cell->parent = parent;
    cell->label.name = name;
    cell->label.thread = lane->thread;
    return cell;
}

/* Most frames are closed again before the short way ends, so it leaves the rest unwritten. */
static void complete_frames(struct st_frame *top)
{
    struct st_frame *frame = top;
    while (!frame->lane)
        frame--;
    for (const struct st_frame *parent = frame++; frame <= top; parent = frame++) {
        frame->lane = parent->lane;
        frame->iteration = parent->iteration;
        frame->launch = frame->excess = 0;
        frame->name = frame->cell->label.name;
        frame->object = 0;
        frame->row = frame->cell->label.row;
        frame->depth = parent->depth + 1;
        frame->role = ST_FRAME_STEP;
        frame->counted = true;
        frame->muted = frame->detached = frame->has_cpu = frame->announced = frame->straddles =
            false;
    }
}

const st_record *st_fold_plain(struct st_processor *processor, const st_record *record,
                               const st_record *end)
{
    struct st_frame *top = st_processor_top(processor);
    if (!is_plain_place(processor, top))
        return record;
    struct st_lane *lane = top->lane;
    struct st_sheet *sheet = &lane->sheet;
    struct st_log *log = &sheet->log;
    if (!log->dropped)
        end = record + ST_MIN((size_t)(end - record), log->capacity - log->count);
    struct st_log_entry unkept, *entry = log->dropped ? &unkept : log->entries + log->count;
    const size_t entry_step = !log->dropped;
    const struct st_frame *last_frame =
        &processor->frames[ST_MIN(processor->frame_capacity, ST_STEP_FRAMES) - 1];
    struct st_cell **guess = processor->guess;
    uint64_t stamp = processor->latest_stamp;

    const st_record *first = record;
    for (; record < end; record++, entry += entry_step) {
        uint64_t code = record->code, now_ns = st_processor_ns_at(processor, record->stamp);
        if (record->stamp < stamp)
            break;
        if (code == top->plain_end || (code == ST_OP_POP && top->plain_end)) {
            struct st_cell *cell = top->cell;
            if (!cell->listed)
                break;
            uint64_t ns = now_ns - top->start_ns;
            *entry = (struct st_log_entry){now_ns, 0, cell->label};
            entry->label.op = ST_TRACE_END;
            st_lane_end_call(lane, cell, ns, ns - top->children_ns);
            (--top)->children_ns += ns;
            guess = &cell->next_sibling;
        } else {
            struct st_cell *cell = *guess;
            uint32_t object = st_code_object(code);
            if (cell->begin_code != (uint32_t)code || cell->parent != top->cell) {
                if (st_code_op(code) != ST_OP_BEGIN || !(cell = look_up(lane, top->cell, code)))
                    break;
                *guess = cell;
            }
            if (top >= last_frame || object - 1 < ST_NAME_FIRST - 1)
                break;
            *entry = (struct st_log_entry){now_ns, 0, cell->label};
            entry->label.object = object;
            st_sheet_list(sheet, cell, now_ns - sheet->origin_ns);
            top++;
            top->cell = cell;
            top->start_ns = now_ns;
            top->children_ns = 0;
            top->plain_end = (uint32_t)code - ST_OP_BEGIN + ST_OP_END;
            top->lane = NULL;
            guess = &cell->first_child;
        }
        stamp = record->stamp;
    }

    size_t taken = record - first;
    if (!taken)
        return record;
    complete_frames(top);
    *(log->dropped ? &log->dropped : &log->count) += taken;
    processor->frame_count = top - processor->frames + 1;
    processor->guess = guess;
    processor->latest_stamp = processor->previous_stamp = stamp;
    processor->now_ns = st_processor_ns_at(processor, stamp);
    processor->records += taken;
    return record;
}
