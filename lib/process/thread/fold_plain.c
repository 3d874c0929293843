#include "process/thread/fold_plain.h"

#include "process/thread/frames.h"

static bool is_plain_place(const struct st_processor *processor, const struct st_frame *top)
{
    return top->row_sums && !top->excess && top->counted && top->thread_loop->counted &&
           top->thread_loop->iteration == top->iteration &&
           processor->previous_stamp == processor->latest_stamp;
}

/* The row for a begin that was not the one guessed, if that needs nothing made for it. */
__attribute__((noinline)) static struct st_row_sums *
look_up(const struct st_thread_loop *thread_loop, const struct st_row_sums *parent, uint32_t code)
{
    uint32_t name = st_code_name(code);
    uint64_t key = st_row_key(parent->label.row, ST_KIND_STEP, name);
    struct st_row_sums *row_sums =
        st_sums_find(&thread_loop->sums, st_index_find(&thread_loop->loop_state->row_index, key));
    if (!row_sums || !row_sums->has_appeared)
        return NULL;
    row_sums->begin_code = code;
    row_sums->parent = parent;
    row_sums->label.name = name;
    row_sums->label.thread = thread_loop->thread;
    return row_sums;
}

/* Most frames are closed again before the short way ends, so it leaves the rest unwritten. */
static void complete_frames(struct st_frame *top)
{
    struct st_frame *frame = top;
    while (!frame->thread_loop)
        frame--;
    for (const struct st_frame *parent = frame++; frame <= top; parent = frame++) {
        frame->thread_loop = parent->thread_loop;
        frame->iteration = parent->iteration;
        frame->launch = frame->excess = 0;
        frame->name = frame->row_sums->label.name;
        frame->object = 0;
        frame->row = frame->row_sums->label.row;
        frame->depth = parent->depth + 1;
        frame->role = ST_FRAME_STEP;
        frame->counted = true;
        frame->muted = frame->detached = frame->is_metered = frame->announced = frame->straddles =
            false;
    }
}

const st_record *st_fold_plain(struct st_processor *processor, const st_record *record,
                               const st_record *end)
{
    struct st_frame *top = st_processor_top(processor);
    if (!is_plain_place(processor, top))
        return record;
    struct st_thread_loop *thread_loop = top->thread_loop;
    struct st_iteration_sums *sums = &thread_loop->sums;
    struct st_raw_trace *raw = &sums->raw;
    if (!raw->dropped)
        end = record + ST_MIN((size_t)(end - record), raw->capacity - raw->count);
    struct st_raw_entry unkept, *entry = raw->dropped ? &unkept : raw->entries + raw->count;
    const size_t entry_step = !raw->dropped;
    const struct st_frame *last_frame =
        &processor->frames[ST_MIN(processor->frame_capacity, ST_STEP_FRAMES) - 1];
    struct st_row_sums **guess = processor->guess;
    uint64_t stamp = processor->latest_stamp;

    const st_record *first = record;
    for (; record < end; record++, entry += entry_step) {
        uint64_t code = record->code, now_ns = st_processor_ns_at(processor, record->stamp);
        if (record->stamp < stamp)
            break;
        if (code == top->plain_end || (code == ST_OP_POP && top->plain_end)) {
            struct st_row_sums *row_sums = top->row_sums;
            if (!row_sums->listed)
                break;
            uint64_t ns = now_ns - top->start_ns;
            *entry = (struct st_raw_entry){now_ns, 0, row_sums->label};
            entry->label.op = ST_TRACE_END;
            st_thread_loop_end_call(thread_loop, row_sums, ns, ns - top->children_ns);
            (--top)->children_ns += ns;
            guess = &row_sums->next_sibling;
        } else {
            struct st_row_sums *row_sums = *guess;
            uint32_t object = st_code_object(code);
            if (row_sums->begin_code != (uint32_t)code || row_sums->parent != top->row_sums) {
                if (st_code_op(code) != ST_OP_BEGIN ||
                    !(row_sums = look_up(thread_loop, top->row_sums, code)))
                    break;
                *guess = row_sums;
            }
            if (top >= last_frame || object - 1 < ST_NAME_FIRST - 1)
                break;
            *entry = (struct st_raw_entry){now_ns, 0, row_sums->label};
            entry->label.object = object;
            st_sums_list(sums, row_sums, now_ns - sums->origin_ns);
            top++;
            top->row_sums = row_sums;
            top->start_ns = now_ns;
            top->children_ns = 0;
            top->plain_end = (uint32_t)code - ST_OP_BEGIN + ST_OP_END;
            top->thread_loop = NULL;
            guess = &row_sums->first_child;
        }
        stamp = record->stamp;
    }

    size_t taken = record - first;
    if (!taken)
        return record;
    complete_frames(top);
    *(raw->dropped ? &raw->dropped : &raw->count) += taken;
    processor->frame_count = top - processor->frames + 1;
    processor->guess = guess;
    processor->latest_stamp = processor->previous_stamp = stamp;
    processor->now_ns = st_processor_ns_at(processor, stamp);
    processor->records += taken;
    return record;
}
