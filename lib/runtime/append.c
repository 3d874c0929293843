#include "runtime/append.h"

#include <errno.h>

#include "process/thread/os_usage.h"
#include "runtime/children.h"
#include "runtime/gpu_poll.h"
#include "runtime/live.h"
#include "runtime/measure.h"
#include "runtime/reports.h"

struct st_recorder *st_thread_join(int level)
{
    int host_errno = errno;
    st_runtime_start();
    st_measure_load();
    st_live_join();
    /* Only now has the environment had its say about the level. */
    struct st_recorder *recorder = st_level_is_on(level) ? st_recorder_create() : NULL;
    if (recorder)
        st_children_note_work();
    st_thread.inside = recorder != NULL;
    errno = host_errno;
    return recorder;
}

struct st_recorder *st_thread_enter_folded(int level)
{
    struct st_recorder *recorder = st_thread_enter(&st_thread, level);
    if (recorder) {
        st_recorder_lock_own(recorder, st_pause_stamp());
        st_recorder_fold_own(recorder);
    }
    return recorder;
}

void st_thread_leave_folded(struct st_recorder *recorder)
{
    st_recorder_unlock_own(recorder);
    st_thread.inside = false;
}

/* Folds, releases the lock, and says whether a loop has reached its interval. */
static bool fold_and_unlock(struct st_recorder *recorder)
{
    st_recorder_fold_own(recorder);
    bool due = recorder->processor.report_due;
    recorder->processor.report_due = false;
    uint64_t since = recorder->pause.since;
    st_recorder_unlock_own(recorder);
    if (recorder->tried_file)
        st_live_publish_if_due(recorder, since);
    return due;
}

static inline bool make_room(struct st_recorder *recorder)
{
    /* A cursor that a fork has cleared is out of range too. */
    if ((uintptr_t)recorder->buffer->cursor - (uintptr_t)recorder->records <
        recorder->room * sizeof(st_record))
        return false;
    st_recorder_lock_own(recorder, st_pause_stamp());
    recorder->room = ST_MIN(recorder->room + ST_BUFFER_GROWTH, ST_BUFFER_RECORDS);
    st_recorder_update_limit(recorder);
    return fold_and_unlock(recorder);
}

static uint64_t read_clock(unsigned mode)
{
    if (!(mode & ST_MODE_OTHER_CLOCK))
        return steptrace_counter_();
    int host_errno = errno;
    uint64_t stamp = st_clock_read(&st_runtime.clock);
    errno = host_errno;
    return stamp;
}

void st_note_chosen_scope(struct st_recorder *recorder, bool is_open)
{
    if (recorder->has_chosen_scope == is_open)
        return;
    st_lock(&recorder->lock);
    recorder->has_chosen_scope = is_open;
    st_recorder_update_limit(recorder);
    st_unlock(&recorder->lock);
}

/* Whether the record may begin or end something that has every quantity. */
static bool is_chosen(struct st_recorder *recorder, uint64_t code)
{
    enum st_op op = st_code_op(code);
    if (op != ST_OP_BEGIN && op != ST_OP_UNDER && op != ST_OP_END)
        return op == ST_OP_ITERATION_BEGIN || op == ST_OP_ITERATION_END ||
               (op == ST_OP_POP && recorder->chosen_begins);
    if (!(st_runtime.names.flags[st_code_name(code)] & ST_NAME_MEASURED))
        return false;
    recorder->chosen_begins += op != ST_OP_END ? 1 : recorder->chosen_begins ? -1 : 0;
    if (!recorder->chosen_begins)
        st_note_chosen_scope(recorder, false);
    return true;
}

__attribute__((noinline)) static st_record *write_readings(struct st_recorder *recorder,
                                                           uint64_t code, const st_record *second)
{
    struct st_meters *meters = &st_runtime.meters;
    st_record *record = recorder->buffer->cursor;
    bool wants_all = is_chosen(recorder, code);
    wants_all |= second && st_code_op(code) == ST_OP_END && is_chosen(recorder, second->code);
    struct st_readings readings;
    st_meters_read(meters, wants_all ? meters->on : st_meters_for_any_step(meters),
                   &recorder->counters, &readings);
    ST_FOR_EACH_BIT (quantity, readings.present)
        *record++ = (st_record){readings.of[quantity], st_code(ST_OP_READING, quantity, 0)};
    return record;
}

/* Writes at the cursor without publishing, and returns the end of what it wrote. */
static inline st_record *write_records(struct st_recorder *recorder, unsigned mode, uint64_t code,
                                       const st_record *second)
{
    st_record *record = recorder->buffer->cursor;
    if (mode & ST_MODE_METERED)
        record = write_readings(recorder, code, second);
    uint64_t stamp = recorder->backdated ? *recorder->backdated : read_clock(mode);
    *record++ = (st_record){stamp, code};
    if (second)
        *record++ =
            (st_record){st_op_has_argument(st_code_op(code)) ? second->stamp : stamp, second->code};
    return record;
}

/* Reports are made with the thread outside, like any call that the program makes. */
static void leave(struct st_thread *thread, bool due, bool watch_deadline, uint64_t stamp)
{
    thread->inside = false;
    if (due || watch_deadline)
        st_report_if_due(due, watch_deadline ? stamp : ST_NO_STAMP);
}

/* Holds the lock from before the records show, so that no other thread folds them. */
static bool publish_and_fold(struct st_recorder *recorder, st_record *end, uint64_t stamp)
{
    bool is_now = !recorder->backdated && st_runtime.clock.kind != ST_CLOCK_CALLER;
    st_recorder_lock_own(recorder, is_now ? stamp : st_pause_stamp());
    STEPTRACE_PUBLISH_(recorder->buffer, end);
    if (recorder->room < ST_BUFFER_RECORDS) {
        recorder->room = ST_BUFFER_RECORDS;
        st_recorder_update_limit(recorder);
    }
    return fold_and_unlock(recorder);
}

/* A timed report must not lengthen a step that has just begun, or an iteration on any thread. */
static bool may_report(const struct st_recorder *recorder, enum st_op op)
{
    return op != ST_OP_BEGIN && op != ST_OP_UNDER && op != ST_OP_SPAN_BEGIN &&
           !recorder->in_iteration && !st_runtime.run_state.open_inboxes;
}

uint64_t st_append(int level, uint64_t code, const st_record *second)
{
    struct st_thread *thread = &st_thread;
    struct st_recorder *recorder = st_thread_enter(thread, level);
    if (!recorder)
        return 0;
    unsigned mode = st_mode();
    enum st_op op = st_code_op(code);
    if (op == ST_OP_UNDER || op == ST_OP_SPAN_END)
        atomic_store_explicit(&recorder->is_worker, true, memory_order_relaxed);

    bool due = make_room(recorder);
    st_record *end = write_records(recorder, mode, code, second);
    uint64_t stamp = end[second ? -2 : -1].stamp;
    if (mode & ST_MODE_OBSERVED || st_sampler_backlog(recorder->sampler) > ST_LONG_BACKLOG)
        due |= publish_and_fold(recorder, end, stamp);
    else
        STEPTRACE_PUBLISH_(recorder->buffer, end);
    leave(thread, due,
          mode & ST_MODE_TIMED && (may_report(recorder, op) || !st_runtime.deadline_ns), stamp);
    return stamp;
}

void st_append_bytes(uint64_t bytes)
{
    struct st_thread *thread = &st_thread;
    struct st_recorder *recorder = st_thread_enter(thread, 0);
    if (!recorder)
        return;
    bool due = make_room(recorder);
    *recorder->buffer->cursor = (st_record){bytes, ST_OP_BYTES};
    STEPTRACE_PUBLISH_(recorder->buffer, recorder->buffer->cursor + 1);
    leave(thread, due, false, 0);
}

/* Workers' records must reach an iteration before it ends. Says whether this ends such a one. */
static bool gather_workers(struct st_recorder *recorder, uint64_t code)
{
    st_lock(&recorder->lock);
    bool closing = st_processor_would_close_inbox(&recorder->processor, st_code_name(code));
    recorder->has_inbox = recorder->processor.open_iterations > 0;
    st_unlock(&recorder->lock);
    if (closing)
        st_recorders_gather();
    return closing;
}

/* The iteration's end will notice a timed report, so the records until then need not. */
static void allow_inline(struct st_recorder *recorder)
{
    st_lock(&recorder->lock);
    recorder->in_iteration = true;
    st_recorder_update_limit(recorder);
    st_unlock(&recorder->lock);
}

static inline bool os_is_due(struct st_recorder *recorder, unsigned mode, size_t depth,
                             uint64_t stamp)
{
    return mode & ST_MODE_OS && stamp >= st_os_ration(&recorder->os, depth)->due;
}

/* Reads the kernel's figures, as a pause, for an iteration's begin or for its end at `since`. */
static void read_os(struct st_recorder *recorder, unsigned mode, size_t depth, uint64_t code,
                    uint64_t since)
{
    struct st_os_readings *os = &recorder->os;
    struct st_os_ration *ration = st_os_ration(os, depth);
    bool is_end = st_code_op(code) == ST_OP_ITERATION_END;
    int host_errno = errno;
    if (!st_runtime.meters.os) {
        st_lock(&st_runtime.registry);
        st_meters_add_os(&st_runtime.meters);
        st_unlock(&st_runtime.registry);
    }
    st_recorder_lock_own(recorder, st_runtime.clock.kind == ST_CLOCK_CALLER ? 0 : since);
    /* At a begin the fold comes first, so that none of its CPU time and faults is the iteration's.
     */
    if (!is_end)
        st_recorder_fold(recorder);
    uint64_t from = is_end ? since : read_clock(mode);
    bool wants_memory = is_end && !depth && since >= os->memory_due;
    uint64_t resident_bytes = 0;
    bool is_read = (st_runtime.read_os ? st_runtime.read_os : st_os_read)(
        &os->totals, wants_memory ? &resident_bytes : NULL);
    uint64_t to = read_clock(mode), price = st_os_pay(os, ration, from, to);
    bool is_short_sample = !ration->due && since - recorder->processor.os_reading.stamp < 2 * price;
    /* Between iterations that follow at once, it is always an end that falls due. */
    ration->due = !is_end ? 0 : ration->due > 1 ? 1 : ST_MAX(ration->paid_until, 2);
    if (wants_memory)
        os->memory_due = to + 4 * price;
    st_recorder_fold(recorder);
    if (resident_bytes)
        st_os_usage_memory(&recorder->processor, st_code_name(code), resident_bytes);
    if (is_read && is_end)
        st_os_usage_end(&recorder->processor, &os->totals, since, st_code_name(code),
                        is_short_sample);
    if (is_read)
        st_os_usage_note(&recorder->processor, &os->totals, to);
    if (is_end)
        st_unlock(&recorder->lock);
    else
        st_recorder_unlock_own(recorder);
    errno = host_errno;
}

/* The recorder, if all that an inner loop's begin or end needs is a record. */
static inline struct st_recorder *plain_recorder(const struct st_thread *thread)
{
    struct st_recorder *recorder = thread->recorder;
    return recorder && !thread->inside && recorder->open_iterations && !recorder->has_inbox &&
                   recorder->buffer->cursor < STEPTRACE_LOAD_(recorder->buffer->limit) &&
                   !(st_mode() & (ST_MODE_COUNTED | ST_MODE_METERED))
               ? recorder
               : NULL;
}

static inline bool append_plainly(struct st_recorder *recorder, size_t depth, uint64_t code)
{
    st_record *record = recorder->buffer->cursor;
    *record = (st_record){steptrace_counter_(), code};
    if (os_is_due(recorder, st_mode(), depth, record->stamp))
        return false;
    STEPTRACE_PUBLISH_(recorder->buffer, record + 1);
    return true;
}

__attribute__((noinline)) static void begin_iteration(struct st_thread *thread, uint64_t code)
{
    struct st_recorder *recorder = st_thread_enter(thread, 0);
    if (!recorder)
        return;
    unsigned mode = st_mode();
    if (recorder->has_inbox)
        gather_workers(recorder, code);

    bool due = make_room(recorder);
    st_record *end = write_records(recorder, mode, code, NULL);
    uint64_t stamp = end[-1].stamp;
    /* If it ends the last iteration, that must not wait for an end which may never come. */
    bool ends_last = code == recorder->unended_begin;
    if (!ends_last && !recorder->backdated &&
        os_is_due(recorder, mode, recorder->open_iterations, stamp) &&
        !st_os_reuse(&recorder->os, recorder->open_iterations, stamp)) {
        read_os(recorder, mode, recorder->open_iterations, code, stamp);
        end = write_records(recorder, mode, code, NULL);
        stamp = end[-1].stamp;
    }
    recorder->unended_begin = code;
    recorder->open_iterations++;
    if (mode & ST_MODE_OBSERVED || ends_last)
        due |= publish_and_fold(recorder, end, stamp);
    else
        STEPTRACE_PUBLISH_(recorder->buffer, end);
    if (mode & ST_MODE_TIMED && !recorder->in_iteration)
        allow_inline(recorder);
    leave(thread, due, mode & ST_MODE_TIMED && (ends_last || !st_runtime.deadline_ns), stamp);
}

void st_append_under(uint64_t code, steptrace_parent parent)
{
    struct st_recorder *recorder = st_thread.recorder;
    if (!recorder || st_thread.inside ||
        !atomic_load_explicit(&recorder->is_worker, memory_order_relaxed) ||
        recorder->buffer->cursor >= STEPTRACE_LOAD_(recorder->buffer->limit) ||
        st_mode() & ST_MODE_METERED) {
        st_append(1, code, &(st_record){parent.iteration, parent.row});
        return;
    }
    st_record *record = recorder->buffer->cursor;
    record[1] = (st_record){parent.iteration, parent.row};
    record[0] = (st_record){steptrace_counter_(), code};
    STEPTRACE_PUBLISH_(recorder->buffer, record + 2);
}

void st_append_iteration_begin(uint64_t code)
{
    struct st_thread *thread = &st_thread;
    struct st_recorder *recorder = plain_recorder(thread);
    if (!recorder || code == recorder->unended_begin ||
        !append_plainly(recorder, recorder->open_iterations, code)) {
        begin_iteration(thread, code);
        return;
    }
    recorder->unended_begin = code;
    recorder->open_iterations++;
}

__attribute__((noinline)) static void end_iteration(struct st_thread *thread, uint64_t code)
{
    struct st_recorder *recorder = st_thread_enter(thread, 0);
    if (!recorder)
        return;
    unsigned mode = st_mode();
    bool due = make_room(recorder);
    st_record *end = write_records(recorder, mode, code, NULL);
    uint64_t stamp = end[-1].stamp;
    size_t depth = ST_MAX(recorder->open_iterations, 1) - 1;
    bool is_read = !recorder->backdated && os_is_due(recorder, mode, depth, stamp);
    if (is_read)
        read_os(recorder, mode, depth, code, stamp);
    bool has_workers = recorder->has_inbox && gather_workers(recorder, code);
    recorder->unended_begin = 0;
    /* An inner loop's iterations wait for the outer one's end. */
    if (recorder->open_iterations > 1 && !has_workers && !is_read &&
        !(mode & (ST_MODE_OBSERVED | ST_MODE_COUNTED))) {
        recorder->open_iterations--;
        STEPTRACE_PUBLISH_(recorder->buffer, end);
    } else {
        due |= publish_and_fold(recorder, end, stamp);
    }

    thread->inside = false;
    st_poll_own_gpu();
    leave(thread, due, mode & ST_MODE_TIMED, stamp);
}

void st_append_iteration_end(uint64_t code)
{
    struct st_thread *thread = &st_thread;
    struct st_recorder *recorder = plain_recorder(thread);
    if (!recorder || recorder->open_iterations == 1 || st_mode() & ST_MODE_TIMED ||
        !append_plainly(recorder, recorder->open_iterations - 1, code)) {
        end_iteration(thread, code);
        return;
    }
    recorder->unended_begin = 0;
    recorder->open_iterations--;
}

uint64_t steptrace_private_stamp(void)
{
    if (!st_thread_enter(&st_thread, 0))
        return 0;
    uint64_t stamp = read_clock(st_mode());
    st_thread.inside = false;
    return stamp;
}

bool steptrace_private_backdate(const uint64_t *stamp)
{
    struct st_recorder *recorder = stamp ? st_thread_enter_folded(0) : st_thread.recorder;
    if (!recorder || (!stamp && !recorder->backdated))
        return false;
    /* The stamp must be let go even if recording has been switched off meanwhile. */
    if (!stamp) {
        st_thread.inside = true;
        st_lock(&recorder->lock);
    }
    recorder->backdated = stamp && *stamp >= recorder->processor.latest_stamp ? stamp : NULL;
    st_recorder_update_limit(recorder);
    st_thread_leave_folded(recorder);
    return recorder->backdated != NULL;
}
