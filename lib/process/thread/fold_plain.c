/* A row is open at most once on a thread, so the short way needs no stack: an open call lives in
 * its row's sums, and gets a frame only if it is still open when the short way ends. */
#include "process/thread/fold_plain.h"

#include "process/thread/frames.h"
#include "process/thread/rounds.h"

static bool is_plain_place(struct st_processor *processor, const struct st_frame *top)
{
    size_t frames = processor->frame_count + processor->deepest_plain;
    return top->row_sums && !top->excess && top->counted && top->thread_loop->counted &&
           top->thread_loop->iteration == top->iteration &&
           processor->previous_stamp == processor->latest_stamp && frames <= ST_STEP_FRAMES &&
           ST_RESERVE(processor->frames, processor->frame_capacity, frames);
}

/* The sums for a begin that was not the one guessed, if that needs nothing made for it. */
__attribute__((noinline)) static struct st_row_sums *
look_up(struct st_processor *processor, struct st_row_sums *parent, uint64_t code)
{
    const struct st_frame *top = st_processor_top(processor);
    const struct st_thread_loop *thread_loop = top->thread_loop;
    uint32_t name = st_code_name(code);
    uint64_t key = st_row_key(parent->begin.row, ST_KIND_STEP, name);
    struct st_row_sums *row =
        st_sums_find(&thread_loop->sums, st_index_find(&thread_loop->loop_state->row_index, key));
    if (!row || !row->has_appeared)
        return NULL;
    if (row->begin_code)
        return row;
    row->depth = 1 + (parent == top->row_sums ? top->depth : parent->depth);
    if (row->depth > processor->deepest_plain) {
        processor->deepest_plain = row->depth;
        return NULL;
    }
    row->begin_code = code;
    row->end_code = st_code(ST_OP_END, name, 0);
    row->parent = parent;
    row->begin.name = name;
    row->begin.thread = thread_loop->thread;
    row->end = row->begin;
    row->end.op = ST_TRACE_END;
    return row;
}

/* For the calls that are open, from the innermost, whose children took `children_ns`. */
ST_HOT void make_frames(struct st_processor *processor, struct st_frame *base,
                        struct st_row_sums *open, struct st_row_sums **guess, uint64_t children_ns)
{
    for (; open != base->row_sums; open = open->parent) {
        base[open->depth - base->depth] = (struct st_frame){.row_sums = open,
                                                            .start_ns = open->open_ns,
                                                            .children_ns = children_ns,
                                                            .guess = guess,
                                                            .thread_loop = base->thread_loop,
                                                            .iteration = base->iteration,
                                                            .name = open->begin.name,
                                                            .row = open->begin.row,
                                                            .depth = open->depth,
                                                            .role = ST_FRAME_STEP,
                                                            .counted = true};
        processor->frame_count++;
        children_ns = open->siblings_ns;
        guess = &open->next_sibling;
    }
    base->children_ns += children_ns;
    base->guess = guess;
}

/* In memory, where it leaves the registers to what changes with every record. */
struct walk {
    struct st_processor *processor;
    struct st_thread_loop *thread_loop;
    struct st_iteration_sums *sums;
    const st_record *end;
    uint64_t widest_gap, rate;
    uint64_t base_ns, offset; /* times count from the one, and the other carries its fraction */

    /* Where it starts, and then where it stopped. */
    struct st_row_sums *open, **guess;
    uint64_t children_ns;
    size_t untimed; /* records that it took, and that are in no trace */
};

ST_HOT uint64_t ns_at(const struct walk *walk, uint64_t stamp)
{
    return walk->base_ns + ((stamp * walk->rate + walk->offset) >> 32);
}

/* For a record that is not the guessed begin. NULL unless it is a plain begin. */
__attribute__((noinline)) static struct st_row_sums *
other_begin(const struct walk *walk, struct st_row_sums *parent, uint64_t code)
{
    return st_code_op(code) == ST_OP_BEGIN && !st_code_object(code)
               ? look_up(walk->processor, parent, code)
               : NULL;
}

/* For a record whose stamp is far from the last. That of bytes is their count. */
ST_HOT bool take_bytes(struct walk *walk, struct st_row_sums *open, const st_record *record)
{
    if (record->code != ST_OP_BYTES || !open->end_code || !open->amounts)
        return false;
    open->unusual = true;
    st_amounts_add(open->amounts, ST_QUANTITY_BYTES, record->stamp);
    walk->untimed++;
    return true;
}

__attribute__((noinline)) static const st_record *
take_records(struct walk *walk, const st_record *record, uint64_t stamp, struct st_raw_entry *entry)
{
    struct st_row_sums *open = walk->open, **guess = walk->guess;
    uint64_t children_ns = 0;
    do {
        uint64_t code = record->code, gap = record->stamp - stamp;
        if (__builtin_expect(gap >= walk->widest_gap, 0)) {
            if (!take_bytes(walk, open, record))
                break;
            entry--;
            continue;
        }
        stamp += gap;
        uint64_t now_ns = ns_at(walk, stamp);
        entry->ns = now_ns;
        if (code != open->end_code) {
            struct st_row_sums *row = *guess;
            if (__builtin_expect(code != row->begin_code, 0)) {
                if (code == ST_OP_POP && open->end_code)
                    goto ends;
                if (!(row = other_begin(walk, open, code)))
                    break;
                *guess = row;
            }
            entry->label = row->begin;
            row->open_ns = now_ns;
            row->siblings_ns = children_ns;
            st_sums_list(walk->sums, row, now_ns - walk->sums->origin_ns);
            children_ns = 0;
            guess = &row->first_child;
            open = row;
            continue;
        }
    ends:;
        uint64_t ns = now_ns - open->open_ns;
        entry->label = open->end;
        if (!st_row_sums_add_call_quickly(open, ns))
            st_thread_loop_add_call_slowly(walk->thread_loop, open, ns);
        open->ns += ns;
        open->self_ns += ns - children_ns;
        children_ns = open->siblings_ns + ns;
        guess = &open->next_sibling;
        open = open->parent;
    } while (entry++, ++record < walk->end);
    walk->open = open;
    walk->guess = guess;
    walk->children_ns = children_ns;
    return record;
}

/* Takes the records that lie within the innermost frame, as far as its trace has room. */
ST_HOT const st_record *take_within(struct walk *walk, struct st_frame *base,
                                    const st_record *record, const st_record *end, uint64_t *stamp)
{
    struct st_raw_trace *raw = &walk->sums->raw;
    struct st_raw_entry unkept[32];
    size_t room = raw->dropped ? ST_COUNT(unkept) : raw->capacity - raw->count;
    walk->end = record + ST_MIN((size_t)(end - record), room);
    walk->open = base->row_sums;
    walk->guess = base->guess;
    walk->untimed = 0;
    if (walk->end == record)
        return record;

    /* The end of the step that is already open needs its frame. */
    uint64_t end_code = base->row_sums->end_code;
    base->row_sums->end_code = 0;
    const st_record *next =
        take_records(walk, record, *stamp, raw->dropped ? unkept : raw->entries + raw->count);
    base->row_sums->end_code = end_code;
    make_frames(walk->processor, base, walk->open, walk->guess, walk->children_ns);
    *(raw->dropped ? &raw->dropped : &raw->count) += next - record - walk->untimed;
    walk->processor->records += next - record - walk->untimed;
    const st_record *after_time = next;
    while (after_time > record && after_time[-1].code == ST_OP_BYTES)
        after_time--;
    *stamp = after_time > record ? after_time[-1].stamp : *stamp;
    return next;
}

const st_record *st_fold_plain(struct st_processor *processor, const st_record *record,
                               const st_record *end)
{
    if (!is_plain_place(processor, st_processor_top(processor)))
        return record;
    struct st_frame *base = st_processor_top(processor);
    uint64_t stamp = processor->latest_stamp, rate = processor->rate;
    struct walk walk = {.processor = processor,
                        .thread_loop = base->thread_loop,
                        .sums = &base->thread_loop->sums,
                        .widest_gap = processor->widest_gap,
                        .rate = rate,
                        .base_ns = processor->now_ns,
                        .offset =
                            (uint32_t)((stamp - processor->base_stamp) * rate) - stamp * rate};
    while (base->counted) {
        record = take_within(&walk, base, record, end, &stamp);
        size_t count =
            walk.open == base->row_sums ? st_round_records(processor, base, record, end) : 0;
        if (!count || record[0].stamp - stamp >= walk.widest_gap ||
            record[1].stamp - record[0].stamp >= walk.widest_gap)
            break;
        stamp = record[1].stamp;
        st_round_restart(processor, base, ns_at(&walk, record[0].stamp), ns_at(&walk, stamp));
        processor->records += 2;
        record += count;
    }
    processor->latest_stamp = processor->previous_stamp = stamp;
    processor->now_ns = ns_at(&walk, stamp);
    return record;
}
