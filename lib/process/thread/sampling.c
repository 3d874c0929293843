#include "process/thread/sampling.h"

#include "base/order.h"
#include "process/thread/frames.h"

/* An iteration gathers its own, so that one which never ends adds none. */
static void count(const struct st_frame *frame, uint64_t address, uint64_t ns)
{
    struct st_thread_loop *thread_loop = frame->thread_loop;
    struct st_loop_state *loop_state = thread_loop->loop_state;
    st_lock(&loop_state->lock);
    struct st_inbox *inbox = st_loop_state_is_implicit(loop_state) ? NULL
                             : st_thread_loop_is_worker(thread_loop)
                                 ? st_loop_state_inbox(loop_state, frame->iteration)
                                 : &thread_loop->inbox;
    bool whole = st_hits_add(inbox ? &inbox->hits : &loop_state->hits,
                             (struct st_hit){frame->row, address, ns});
    st_unlock(&loop_state->lock);
    st_thread_loop_check(thread_loop, whole);
}

/* Half of a trace's room is for records alone. */
static void trace(const struct st_frame *frame, uint64_t now_ns, uint64_t address, uint64_t ns)
{
    struct st_raw_trace *raw = &frame->thread_loop->sums.raw;
    if (frame->thread_loop->iteration != frame->iteration || raw->dropped ||
        2 * raw->count >= (raw->limit ? raw->limit : ST_TRACE_RECORDS) ||
        (raw->count == raw->capacity && !st_raw_grow(raw)))
        return;
    bool is_off = address < ST_HIT_FIRST_CODE;
    st_raw_append(raw, &(struct st_raw_entry){now_ns,
                                              is_off ? ns : address,
                                              {.thread = frame->thread_loop->thread,
                                               .flags = is_off ? ST_RAW_OFF_CPU : ST_RAW_SAMPLE}});
}

static void take(struct st_processor *processor, uint64_t stamp, uint64_t address, uint64_t ns)
{
    if (!processor->has_records || stamp <= processor->pauses.until)
        return;
    const struct st_frame *frame = st_processor_top(processor);
    while (frame->row == ST_NONE && !frame->muted && frame > processor->frames)
        frame--;
    /* Only the first thread's time outside every step is in a row. */
    bool is_outside = frame == processor->frames;
    if (frame->row == ST_NONE || frame->muted || (is_outside && frame->thread_loop->thread))
        return;
    if (!is_outside)
        trace(frame, st_processor_ns_at(processor, ST_MAX(stamp, processor->latest_stamp)), address,
              ns);
    if (frame->counted)
        count(frame, address, ns);
    /* To the loop around it, an inner loop is self time of one row. */
    for (; frame > processor->frames; frame--)
        if (frame[-1].role == ST_FRAME_LOOP_CALL && frame[-1].row != ST_NONE && frame[-1].counted &&
            !st_loop_state_is_implicit(frame[-1].thread_loop->loop_state))
            count(frame - 1, address, ns);
}

/* Readings stay with the record that they are for. */
static st_record *first_after(st_record *record, const st_record *end, uint64_t stamp)
{
    for (st_record *next = record; next < end;) {
        enum st_op op = st_code_op(next->code);
        if (st_op_has_time(op) && next->stamp > stamp)
            break;
        next += 1 + st_op_has_argument(op);
        record = op == ST_OP_READING ? record : next;
    }
    return record;
}

st_record *st_sampling_fold(struct st_processor *processor, struct st_sampler *sampler,
                            st_record *record, st_record *const *cursor, uint64_t until)
{
    struct st_run_state *run_state = processor->run_state;
    /* Read first, so that the records before it have been published. */
    struct st_moment now = st_clock_moment(run_state->rules.clock);
    const st_record *end = __atomic_load_n(cursor, __ATOMIC_ACQUIRE);
    uint64_t rate = ST_MAX(st_clock_rate(run_state->rules.clock, now.stamp), 1);
    uint64_t until_ns =
        now.ns - st_ticks_to_ns(until ? now.stamp - ST_MIN(until, now.stamp) : 0, rate);

    for (struct st_sample sample; st_sampler_next(sampler, until_ns, &sample);) {
        uint64_t age = (uint64_t)(((st_wide)(now.ns - sample.at_ns) << 32) / rate);
        uint64_t stamp = ST_MINUS_OR_0(now.stamp, age);
        st_record *next = first_after(record, end, stamp);
        if (next > record)
            st_processor_fold(processor, record, next, now.stamp);
        record = next;
        take(processor, stamp, sample.address, sample.ns);
    }
    run_state->samples += sampler->taken;
    run_state->unsampled_ns += sampler->lost_ns;
    sampler->taken = sampler->lost_ns = 0;
    return record;
}
