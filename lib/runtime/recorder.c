#include "runtime/recorder.h"

#include <errno.h>
#include <stdlib.h>

#include "process/thread/pauses.h"
#include "process/thread/sampling.h"

/* A thread with no recorder points here, so that inline code has one check fewer. */
static struct steptrace_buffer_v1 no_buffer;

__thread struct steptrace_buffer_v1 *steptrace_thread_v1 = &no_buffer;
_Thread_local struct st_thread st_thread;

void st_recorder_update_limit(struct st_recorder *recorder)
{
    unsigned obstacles =
        st_mode() & ST_MODE_OUT_OF_LINE & ~(recorder->in_iteration ? ST_MODE_TIMED : 0);
    obstacles |= recorder->backdated || recorder->folds_seldom || recorder->has_chosen_scope;
    st_record *limit = recorder->records + (obstacles ? 0 : recorder->room);
    __atomic_store_n(&recorder->buffer->limit,
                     STEPTRACE_LOAD_(recorder->buffer->cursor) ? limit : NULL, __ATOMIC_RELAXED);
}

/* Rewinds, for its own thread, where there is a live file or has been one. */
__attribute__((noinline)) static void rewind_live(struct st_recorder *recorder)
{
    struct st_live_file *file = st_runtime.live.file;
    bool is_attached = st_thread.recorder == recorder;
    __atomic_store_n(&recorder->buffer->limit, NULL, __ATOMIC_RELAXED);
    if (recorder->live && (recorder->live->file != file || !recorder->buffer->cursor)) {
        if (is_attached)
            steptrace_thread_v1 = &no_buffer;
        st_live_thread_give_back(recorder->live);
        recorder->live = NULL;
    }
    if (file && file != recorder->tried_file && is_attached) {
        recorder->tried_file = file;
        recorder->live = st_live_thread_take(file);
    }
    recorder->buffer = recorder->live ? recorder->live->buffer : &recorder->own_buffer;
    recorder->folded = recorder->records =
        recorder->live ? st_live_thread_turn(recorder->live, &recorder->processor)
                       : recorder->own_records;
    STEPTRACE_PUBLISH_(recorder->buffer, recorder->records);
    st_recorder_update_limit(recorder);
    if (is_attached)
        steptrace_thread_v1 = recorder->buffer;
}

/* For its own thread, with its lock. Rings are locked memory, of which a user has little. */
static void switch_sampler(struct st_recorder *recorder)
{
    enum { FIRST_RING_BYTES = 512 << 10, RING_BYTES = 128 << 10 };
    if (recorder->is_sampled == !!(st_mode() & ST_MODE_SAMPLED))
        return;
    int host_errno = errno;
    recorder->is_sampled = !recorder->is_sampled;
    st_sampler_close(recorder->sampler);
    recorder->sampler =
        recorder->is_sampled
            ? st_sampler_open(st_runtime.open_ring ? st_runtime.open_ring : st_sampler_open_ring,
                              recorder->processor.thread == 1 ? FIRST_RING_BYTES : RING_BYTES)
            : NULL;
    st_runtime.run_state.unsampled_threads += recorder->is_sampled && !recorder->sampler;
    recorder->folds_seldom = recorder->sampler != NULL;
    st_recorder_update_limit(recorder);
    errno = host_errno;
}

struct st_recorder *st_recorder_create(void)
{
    /* The records are not cleared: most threads touch only the start of their buffer. */
    struct st_recorder *recorder = aligned_alloc(ST_CACHE_LINE, sizeof *recorder);
    if (!recorder || !st_runtime.has_exit_key ||
        pthread_setspecific(st_runtime.exit_key, recorder) != 0) {
        free(recorder);
        st_runtime.run_state.lost++;
        return NULL;
    }
    memset(recorder, 0, offsetof(struct st_recorder, own_records));
    recorder->buffer = &recorder->own_buffer;
    recorder->records = recorder->own_records;
    recorder->folded = recorder->buffer->cursor = recorder->records;
    recorder->room = ST_BUFFER_GROWTH;
    recorder->processor.run_state = &st_runtime.run_state;
    recorder->notices.observer = st_observer;

    st_lock(&st_runtime.registry);
    recorder->processor.thread = ++st_runtime.threads_seen;
    recorder->link = &st_runtime.recorders;
    recorder->next = st_runtime.recorders;
    if (recorder->next)
        recorder->next->link = &recorder->next;
    st_runtime.recorders = recorder;
    st_recorder_update_limit(recorder);
    st_unlock(&st_runtime.registry);
    st_lock(&recorder->lock);
    switch_sampler(recorder);
    st_thread.recorder = recorder;
    if (st_runtime.live.file)
        rewind_live(recorder);
    st_unlock(&recorder->lock);

    steptrace_thread_v1 = recorder->buffer;
    return recorder;
}

static void destroy(struct st_recorder *recorder)
{
    *recorder->link = recorder->next;
    if (recorder->next)
        recorder->next->link = recorder->link;
    if (recorder->live)
        st_live_thread_give_back(recorder->live);
    st_processor_clear(&recorder->processor);
    st_sampler_close(recorder->sampler);
    st_counters_close(&recorder->counters);
    free(recorder->notices.items);
    free(recorder);
}

__attribute__((noinline)) static void fold_samples(struct st_recorder *recorder)
{
    int host_errno = errno;
    recorder->folded = st_sampling_fold(&recorder->processor, recorder->sampler, recorder->folded,
                                        &recorder->buffer->cursor, recorder->pause.since);
    errno = host_errno;
}

void st_recorder_fold(struct st_recorder *recorder)
{
    if (st_sampler_has_news(recorder->sampler))
        fold_samples(recorder);
    st_record *end = __atomic_load_n(&recorder->buffer->cursor, __ATOMIC_ACQUIRE);
    if (end <= recorder->folded)
        return;
    int host_errno = errno;
    st_processor_fold(&recorder->processor, recorder->folded, end,
                      recorder->pause.since ? recorder->pause.since : st_pause_stamp());
    recorder->folded = end;
    errno = host_errno;
}

__attribute__((noinline)) static void skip_readings(struct st_recorder *recorder)
{
    struct st_readings now;
    st_recorder_read(recorder, &now);
    st_metering_skip(&recorder->processor.metering, &recorder->pause.readings, &now);
    recorder->pause.readings.present = 0;
}

void st_recorder_unlock_own(struct st_recorder *recorder)
{
    uint64_t since = recorder->pause.since;
    recorder->pause.since = 0;
    if (recorder->notices.count) {
        st_unlock(&recorder->lock);
        st_notices_deliver(&recorder->notices);
        st_lock(&recorder->lock);
    }
    switch_sampler(recorder);
    if (recorder->pause.readings.present)
        skip_readings(recorder);
    if (since)
        st_pauses_add(&recorder->processor, since, st_pause_stamp());
    st_unlock(&recorder->lock);
}

void st_pause_begin(struct st_pause *pause)
{
    pause->since = st_pause_stamp();
    st_recorder_read(st_thread.inside ? NULL : st_thread.recorder, &pause->readings);
}

void st_pause_end(const struct st_pause *pause)
{
    struct st_recorder *recorder = st_thread.recorder;
    uint64_t since = pause->since;
    if (!(since || pause->readings.present) || st_thread.inside)
        return;
    if (!recorder) {
        uint64_t ticks = ST_MAX(st_pause_stamp(), since) - since;
        st_run_state_count_pauses(&st_runtime.run_state, ticks, ticks);
        return;
    }
    st_thread.inside = true;
    st_lock(&recorder->lock);
    recorder->pause = *pause;
    st_recorder_fold(recorder);
    st_recorder_unlock_own(recorder);
    st_thread.inside = false;
}

int steptrace_private_pause(int (*work)(void *), void *argument)
{
    struct st_pause pause;
    st_pause_begin(&pause);
    int status = work(argument);
    st_pause_end(&pause);
    return status;
}

void st_recorder_fold_own(struct st_recorder *recorder)
{
    unsigned mode = st_mode();
    if (recorder->sampler) {
        recorder->folds_seldom = st_sampler_backlog(recorder->sampler) > ST_LONG_BACKLOG;
        st_recorder_update_limit(recorder);
    }
    recorder->processor.observer = mode & ST_MODE_OBSERVED ? &recorder->notices.observer : NULL;
    st_notices_pop_orphans(&recorder->notices, &recorder->processor);
    st_recorder_fold(recorder);
    st_notices_pop_orphans(&recorder->notices, &recorder->processor);
    recorder->processor.observer = NULL;
    if (recorder->live || st_runtime.live.file) {
        rewind_live(recorder);
    } else {
        recorder->folded = recorder->records;
        STEPTRACE_PUBLISH_(recorder->buffer, recorder->records);
    }
    recorder->open_iterations = recorder->processor.open_iterations;
    if (recorder->chosen_begins)
        recorder->chosen_begins =
            ST_MIN(recorder->chosen_begins, recorder->processor.frame_count - 1);
    if (mode & ST_MODE_TIMED) {
        recorder->in_iteration = recorder->processor.open_iterations > 0;
        st_recorder_update_limit(recorder);
    }
}

void st_recorder_finish_own(struct st_recorder *recorder)
{
    st_recorder_fold_own(recorder);
    st_processor_share(&recorder->processor);
    st_processor_finish(&recorder->processor, st_pause_stamp());
    st_notices_pop_orphans(&recorder->notices, &recorder->processor);
}

/* A step that is still open may have been ended on any thread, which shows only once that thread's
 * records are folded. The caller holds the registry's lock. */
static void fold_each(void)
{
    ST_FOR_EACH_RECORDER (recorder) {
        st_lock(&recorder->lock);
        st_recorder_fold(recorder);
        st_unlock(&recorder->lock);
    }
}

void st_recorder_retire(void *own)
{
    struct st_recorder *recorder = own;
    if (st_thread.inside)
        return;
    st_thread.inside = true;
    steptrace_thread_v1 = &no_buffer;
    st_thread.recorder = NULL;

    st_lock(&recorder->lock);
    st_recorder_fold_own(recorder);
    if (recorder->processor.frame_count > 1) {
        st_unlock(&recorder->lock);
        st_lock(&st_runtime.registry);
        fold_each();
        st_unlock(&st_runtime.registry);
        st_lock(&recorder->lock);
    }
    st_recorder_finish_own(recorder);
    st_processor_publish(&recorder->processor);
    st_recorder_unlock_own(recorder);

    st_lock(&st_runtime.registry);
    destroy(recorder);
    st_unlock(&st_runtime.registry);
    st_thread.inside = false;
}

static void drop_moved_steps(void)
{
    fold_each();
    ST_FOR_EACH_RECORDER (recorder) {
        st_lock(&recorder->lock);
        st_processor_drop_moved_steps(&recorder->processor);
        st_unlock(&recorder->lock);
    }
}

void st_recorders_gather(void)
{
    /* An annotated allocator must not append over the end that the caller has yet to publish. */
    struct steptrace_buffer_v1 *own = steptrace_thread_v1;
    steptrace_thread_v1 = &no_buffer;
    int host_errno = errno;
    bool any_at_work = false;
    st_lock(&st_runtime.registry);
    ST_FOR_EACH_RECORDER (recorder) {
        if (!atomic_load_explicit(&recorder->is_worker, memory_order_relaxed))
            continue;
        st_lock(&recorder->lock);
        st_recorder_fold(recorder);
        st_processor_share(&recorder->processor);
        any_at_work |= st_processor_is_at_work(&recorder->processor);
        st_unlock(&recorder->lock);
    }
    if (any_at_work)
        drop_moved_steps();
    st_unlock(&st_runtime.registry);
    errno = host_errno;
    steptrace_thread_v1 = own;
}

void st_recorders_publish_last_times(uint32_t loop)
{
    ST_FOR_EACH_RECORDER (recorder) {
        st_lock(&recorder->lock);
        st_recorder_fold(recorder);
        st_processor_publish_last_times(&recorder->processor, loop);
        st_unlock(&recorder->lock);
    }
}

void st_recorders_stop(void)
{
    st_lock(&st_runtime.registry);
    ST_FOR_EACH_RECORDER (recorder)
        st_lock(&recorder->lock);
}

void st_recorders_resume(void)
{
    struct st_recorder *own = st_thread.recorder;
    if (own)
        st_notices_pop_orphans(&own->notices, &own->processor);
    ST_FOR_EACH_RECORDER (recorder)
        if (recorder != own)
            st_unlock(&recorder->lock);
    st_unlock(&st_runtime.registry);
    if (own)
        st_recorder_unlock_own(own);
}

void st_recorders_fold(void)
{
    ST_FOR_EACH_RECORDER (recorder)
        st_recorder_fold(recorder);
}

void st_recorders_publish(void)
{
    st_recorders_fold();
    ST_FOR_EACH_RECORDER (recorder)
        st_processor_publish(&recorder->processor);
}

bool st_recorders_have_records(void)
{
    st_recorders_publish();
    return st_runtime.run_state.implicit.started;
}

void st_recorders_forget(void)
{
    ST_FOR_EACH_RECORDER (recorder) {
        recorder->folded = __atomic_load_n(&recorder->buffer->cursor, __ATOMIC_ACQUIRE);
        st_processor_clear(&recorder->processor);
    }
    st_run_state_clear(&st_runtime.run_state);
}

void st_recorders_leave_to_parent(void)
{
    /* Still in reach, so that a leak checker in the child has nothing to report. */
    static volatile struct {
        struct st_run_state run_state;
        struct st_recorder *recorders;
    } parents;
    parents.run_state = st_runtime.run_state;
    parents.recorders = st_runtime.recorders;

    st_runtime.run_state = (struct st_run_state){.rules = parents.run_state.rules,
                                                 .generation = parents.run_state.generation};
    st_run_state_clear(&st_runtime.run_state);
    st_runtime.recorders = st_thread.recorder = NULL;
    st_runtime.threads_seen = 0;
    steptrace_thread_v1 = &no_buffer;
    if (st_runtime.has_exit_key)
        pthread_setspecific(st_runtime.exit_key, NULL);
    st_unlock(&st_runtime.registry);
}
