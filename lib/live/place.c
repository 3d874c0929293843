#include "live/place.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "record/clock.h"
#include "record/parent_ref.h"

/* While it is replayed, a frame's `age_ns` is when it began, on an axis with room before 0. */
#define ORIGIN_NS (UINT64_C(1) << 62)

struct replay {
    struct st_place *place;
    struct st_place_context context; /* a copy, whose loops count on */
    const struct st_live_bank *bank;
    struct st_live_frame frames[ST_LIVE_FRAMES];
    uint64_t now_ns;
};

static size_t listed_loops(const struct st_live_bank *bank)
{
    return ST_MIN(bank->loop_count, ST_LIVE_LOOPS);
}

static struct st_live_loop *find_loop(struct st_place_context *context, uint32_t name)
{
    for (size_t i = 0; i < context->loop_count; i++)
        if (context->loops[i].name == name)
            return &context->loops[i];
    if (context->loop_count == ST_COUNT(context->loops)) {
        context->lacks_loops = true;
        return NULL;
    }
    const struct st_live_header *header = context->header;
    uint64_t first =
        header->first_count > ST_LIVE_LOOPS ? ST_LIVE_UNKNOWN : header->first_iteration;
    for (size_t i = 0; i < ST_MIN(header->first_count, ST_LIVE_LOOPS); i++)
        first = header->firsts[i].name == name ? header->firsts[i].iteration : first;
    context->loops[context->loop_count] =
        (struct st_live_loop){name, context->lacks_loops ? ST_LIVE_UNKNOWN : first, 0};
    return &context->loops[context->loop_count++];
}

void st_place_note_loops(struct st_place_context *context, const struct st_live_bank *bank)
{
    if (bank->generation != context->header->generation)
        return;
    for (const struct st_live_loop *own = bank->loops; own < bank->loops + listed_loops(bank);
         own++) {
        struct st_live_loop *loop = find_loop(context, own->name);
        /* Here `ended_ns` says that some thread has told of it. */
        if (loop && (!loop->ended_ns || own->next_iteration > loop->next_iteration))
            *loop = (struct st_live_loop){own->name, own->next_iteration, 1};
    }
    context->lacks_loops |= bank->loop_count > ST_LIVE_LOOPS;
}

static void start(struct st_place *place, const struct st_live_bank *bank)
{
    *place =
        (struct st_place){.thread = bank->thread, .tid = bank->tid, .has_ended = bank->has_ended};
    uint64_t latest_ns = 0;
    for (const struct st_live_loop *loop = bank->loops; loop < bank->loops + listed_loops(bank);
         loop++) {
        if (loop->ended_ns > latest_ns && loop->next_iteration != ST_LIVE_UNKNOWN) {
            latest_ns = loop->ended_ns;
            place->latest.name = loop->name;
            place->latest.iteration = loop->next_iteration - 1;
        }
    }
}

void st_place_blur(struct st_place *place, const struct st_live_bank *bank)
{
    start(place, bank);
    place->is_blurred = true;
}

static void open_frame(struct replay *replay, struct st_live_frame frame)
{
    struct st_place *place = replay->place;
    frame.age_ns = replay->now_ns;
    if (place->frame_count < ST_LIVE_FRAMES && !place->deeper_frames)
        replay->frames[place->frame_count++] = frame;
    else
        place->deeper_frames++;
}

/* As in the fold, an end closes all that is open inside it, and a step's end no iteration. */
static void close_frame(struct replay *replay, enum st_op op, uint32_t name)
{
    struct st_place *place = replay->place;
    bool is_iteration = op == ST_OP_ITERATION_END;
    if (place->deeper_frames && !is_iteration) {
        place->deeper_frames--;
        return;
    }
    for (size_t at = place->frame_count; at-- > 0;) {
        const struct st_live_frame *frame = &replay->frames[at];
        if ((frame->role == ST_LIVE_ITERATION) != is_iteration) {
            if (!is_iteration)
                return;
        } else if (frame->name == name || op == ST_OP_POP) {
            place->frame_count = at;
            place->deeper_frames = 0;
            if (is_iteration) {
                place->latest.name = name;
                place->latest.iteration = frame->iteration;
            }
            return;
        }
    }
}

static void begin_iteration(struct replay *replay, uint32_t name)
{
    close_frame(replay, ST_OP_ITERATION_END, name);
    struct st_live_loop *loop = find_loop(&replay->context, name);
    bool is_known = loop && loop->next_iteration != ST_LIVE_UNKNOWN &&
                    replay->bank->generation == replay->context.header->generation;
    open_frame(replay, (struct st_live_frame){name, ST_LIVE_ITERATION,
                                              .iteration = is_known ? loop->next_iteration++
                                                                    : ST_LIVE_UNKNOWN});
}

static void begin_task(struct replay *replay, const st_record *record)
{
    struct st_parent_ref parent =
        st_parent_ref_unpack((steptrace_parent){record[1].code, record[1].stamp});
    const struct st_place view = {.frames = replay->frames,
                                  .frame_count = replay->place->frame_count};
    const struct st_live_frame *around = st_place_loop_frame(&view);
    /* In an OpenMP team the loop's own thread is a worker too. */
    bool is_task = parent.generation == replay->context.header->generation && !parent.muted &&
                   !(around && around->role == ST_LIVE_ITERATION && around->name == parent.loop);
    open_frame(replay, (struct st_live_frame){st_code_name(record->code),
                                              is_task ? ST_LIVE_TASK : ST_LIVE_STEP, parent.loop,
                                              parent.iteration, 0});
}

static void follow(struct replay *replay, const st_record *record)
{
    enum st_op op = st_code_op(record->code);
    uint32_t name = st_code_name(record->code);
    if (op == ST_OP_BEGIN)
        open_frame(replay, (struct st_live_frame){.name = name, .role = ST_LIVE_STEP});
    else if (op == ST_OP_UNDER)
        begin_task(replay, record);
    else if (op == ST_OP_ITERATION_BEGIN)
        begin_iteration(replay, name);
    else if (op == ST_OP_END || op == ST_OP_POP || op == ST_OP_ITERATION_END)
        close_frame(replay, op, name);
}

static void remember(struct replay *replay, const st_record *record)
{
    struct st_place *place = replay->place;
    if (place->record_count == ST_LAST_RECORDS)
        memmove(place->records, place->records + 1, --place->record_count * sizeof *place->records);
    enum st_op op = st_code_op(record->code);
    struct st_last_record *last = &place->records[place->record_count++];
    *last = (struct st_last_record){op, op == ST_OP_SPAN_END ? 0 : st_code_name(record->code),
                                    replay->now_ns, 0};
    if (op == ST_OP_SET || op == ST_OP_ADD)
        memcpy(&last->value, &record[1].stamp, sizeof last->value);
}

static uint64_t span_ns(const struct replay *replay, uint64_t ticks)
{
    return ST_MIN(st_ticks_to_ns(ticks, replay->context.rate), ORIGIN_NS - 1);
}

/* Death may have come between the stores of one record. */
static bool is_whole(const struct st_live_bank *bank, const st_record *record)
{
    enum st_op op = st_code_op(record->code);
    return op >= ST_OP_BEGIN && op <= ST_OP_READING &&
           (record->stamp || !st_op_has_time(op) || bank->clock == ST_CLOCK_CALLER) &&
           (op != ST_OP_UNDER || record[1].code || record[2].code);
}

static void read_records(struct replay *replay, const struct st_live_bank *bank)
{
    uint64_t base = replay->bank->stamp;
    for (const st_record *record = bank->records;
         record < bank->records + ST_LIVE_RECORDS - 2 && is_whole(bank, record);
         record += 1 + st_op_has_argument(st_code_op(record->code))) {
        if (!st_op_has_time(st_code_op(record->code)))
            continue;
        replay->now_ns = record->stamp >= base ? ORIGIN_NS + span_ns(replay, record->stamp - base)
                                               : ORIGIN_NS - span_ns(replay, base - record->stamp);
        remember(replay, record);
        if (bank == replay->bank) {
            replay->place->stamp = ST_MAX(replay->place->stamp, record->stamp);
            follow(replay, record);
        }
    }
}

bool st_place_replay(struct st_place *place, const struct st_place_context *context,
                     const struct st_live_bank *bank, const struct st_live_bank *earlier)
{
    struct replay replay = {place, *context, .bank = bank};
    start(place, bank);
    place->stamp = bank->stamp;
    place->deeper_frames = bank->deeper_frames;
    place->frame_count = ST_MIN(bank->frame_count, ST_LIVE_FRAMES);
    for (size_t i = 0; i < place->frame_count; i++) {
        replay.frames[i] = bank->frames[i];
        replay.frames[i].role = ST_MIN(bank->frames[i].role, ST_LIVE_TASK);
        replay.frames[i].age_ns = ST_MINUS_OR_0(ORIGIN_NS, bank->frames[i].age_ns);
    }
    if (earlier && earlier->thread == bank->thread && earlier->clock == bank->clock)
        read_records(&replay, earlier);
    read_records(&replay, bank);

    place->has_stamp = bank->clock == context->header->clock && place->stamp;
    uint64_t last_ns = ORIGIN_NS + span_ns(&replay, place->stamp - bank->stamp);
    for (size_t i = 0; i < place->record_count; i++)
        place->records[i].age_ns = ST_MINUS_OR_0(last_ns, place->records[i].age_ns);
    for (size_t i = 0; i < place->frame_count; i++)
        replay.frames[i].age_ns = ST_MINUS_OR_0(last_ns, replay.frames[i].age_ns);
    if (ST_ASSIGN(place->frames, 0, replay.frames, place->frame_count))
        return true;
    place->frame_count = 0;
    return false;
}

const struct st_live_frame *st_place_loop_frame(const struct st_place *place)
{
    for (size_t at = place->frame_count; at-- > 0;)
        if (place->frames[at].role != ST_LIVE_STEP)
            return place->frames[at].role == ST_LIVE_ITERATION || place->frames[at].loop
                       ? &place->frames[at]
                       : NULL;
    return NULL;
}
