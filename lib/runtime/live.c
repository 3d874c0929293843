#include "runtime/live.h"

#include <errno.h>
#include <stdlib.h>

#include "base/hash.h"
#include "runtime/host_shield.h"
#include "runtime/live_details.h"
#include "runtime/live_figures.h"
#include "runtime/messages.h"
#include "runtime/snapshot.h"

enum {
    RUN_PER_PAUSE = 250,
    DETAILS_NS = 50000,     /* a pause stops at the first piece that ends later */
    SLOW_LOOP_SHARE = 1000, /* or at this part of the time that it is overdue */
    FAST_LOOP_NS = 50000000,
    TOTALS_EVERY_NS = 500000000,
    YOUNG_RUN_SHARE = 8 /* totals come sooner, so that a short run has some */
};

static void tell_name(void *file, uint32_t number, const char *text)
{
    st_live_file_add_name(file, number, text);
}

static void move_anchor(struct st_live_header *header)
{
    struct st_clock *clock = &st_runtime.clock;
    uint64_t stamp = clock->kind == ST_CLOCK_CALLER ? 0 : st_clock_read(clock);
    header->anchors[!header->anchor] =
        (struct st_live_anchor){stamp, st_system_ns(CLOCK_REALTIME), st_clock_rate(clock, stamp)};
    header->anchor = !header->anchor;
}

static void describe(struct st_live_header *header)
{
    const struct st_by_loop *first = &st_runtime.settings.first_iteration;
    header->rank = st_runtime.identity.rank;
    header->world_size = st_runtime.identity.world_size;
    header->clock = st_runtime.clock.kind;
    header->generation = st_runtime.run_state.generation;
    header->first_iteration = first->plain;
    for (size_t i = 0; i < ST_MIN(first->count, ST_LIVE_LOOPS); i++) {
        header->firsts[i].name = st_names_number(&st_runtime.names, first->items[i].name);
        header->firsts[i].iteration = first->items[i].value;
    }
    header->first_count = first->count;
    for (uint32_t name = ST_NAME_FIRST; name < ST_NAME_FIRST + st_runtime.names.count; name++)
        st_live_file_mark_wait(st_runtime.live.file, name,
                               st_runtime.names.flags[name] & ST_NAME_WAITS);
    move_anchor(header);
}

static void start_over(void)
{
    struct st_live *live = &st_runtime.live;
    memset(live->rounds, 0, sizeof live->rounds);
    st_profile_free(live->run);
    live->run = NULL;
    live->holds_totals = false;
    live->totals_due_ns = 0;
}

static int change_file(const char *directory, struct st_error *error)
{
    struct st_live *live = &st_runtime.live;
    const struct st_identity *identity = &st_runtime.identity;
    uint64_t family = st_hash_bytes(identity->start_second, strlen(identity->start_second)) +
                      identity->start_microsecond;
    struct st_live_file *file =
        directory
            ? st_live_file_create(
                  directory,
                  (struct st_live_identity){.is_forked = identity->forked, .family = family}, error)
            : NULL;
    free(live->directory);
    live->directory = directory ? strdup(directory) : NULL;
    st_names_listen(&st_runtime.names, file ? tell_name : NULL, file);
    st_recorders_stop();
    if (live->file)
        st_live_file_leave(live->file);
    if (file) {
        file->earlier = live->latest_file;
        live->latest_file = file;
    }
    live->file = file;
    st_recorders_resume();
    live->start_ns = live->paused_ns = st_system_ns(CLOCK_MONOTONIC);
    live->due_ns = 0;
    start_over();
    if (!directory || file)
        return 0;
    st_say_on_any_rank(error->message);
    return -1;
}

/* The calling thread shows its new state at once, and any other at its next fold. */
static void turn_own(void)
{
    struct st_recorder *own = st_thread.recorder;
    if (!own || !(own->live || st_runtime.live.file))
        return;
    st_recorder_lock_own(own, 0);
    st_recorder_fold_own(own);
    st_recorder_unlock_own(own);
}

int st_live_apply(struct st_error *error)
{
    struct st_live *live = &st_runtime.live;
    const char *wanted = st_runtime.settings.live;
    if (!st_runtime.started || st_runtime.finished ||
        (!live->file && !st_runtime.settings.enable.on))
        return 0;
    bool is_same = wanted && live->directory ? strcmp(wanted, live->directory) == 0
                                             : wanted == live->directory;
    int status = is_same ? 0 : change_file(wanted, error);
    if (live->file && st_live_file_is_ours(live->file)) {
        if (live->file->header->generation != st_runtime.run_state.generation)
            start_over();
        describe(live->file->header);
    }
    turn_own();
    return status;
}

void st_live_join(void)
{
    if (!atomic_load(&st_runtime.live.awaits_record))
        return;
    struct st_call call;
    st_call_enter(&call);
    pthread_mutex_lock(&st_runtime.control);
    st_live_apply(&call.error);
    st_runtime.live.awaits_record = false;
    pthread_mutex_unlock(&st_runtime.control);
    st_call_leave(&call, 0);
}

static void say_failure(struct st_live_file *file)
{
    int code = (int)file->header->failure;
    if (!code || st_runtime.live.has_said_failure)
        return;
    st_runtime.live.has_said_failure = true;
    struct st_error error;
    st_fail(&error, code, "the live file %.300s will be out of date or lack threads: %s",
            file->path, strerror(code));
    st_say_on_any_rank(error.message);
}

static void publish(struct st_live_file *file, uint64_t start_ns)
{
    struct st_live *live = &st_runtime.live;
    uint64_t late_ns = start_ns - ST_MAX(live->due_ns, live->paused_ns);
    uint64_t until_ns = start_ns + ST_MAX(DETAILS_NS, late_ns / SLOW_LOOP_SHARE);
    /* Only a fast loop's next pause is sure to come soon. The first totals may be the last. */
    bool may_wait = late_ns < FAST_LOOP_NS && live->totals_due_ns;
    bool has_totals = start_ns >= live->totals_due_ns && !live->holds_totals, has_more = true;
    st_recorders_stop();
    if (has_totals)
        st_live_figures_take_totals();
    bool has_time = !has_totals || st_system_ns(CLOCK_MONOTONIC) < until_ns;
    if (has_time || !may_wait)
        st_live_figures_store_totals(file);
    if (has_time)
        has_more = st_live_details_store(file, until_ns);
    st_recorders_resume();
    move_anchor(file->header);
    say_failure(file);

    uint64_t end_ns = live->paused_ns = st_system_ns(CLOCK_MONOTONIC);
    uint64_t rest_ns = RUN_PER_PAUSE * (end_ns - start_ns);
    /* A pause in which the thread lost its CPU must not leave the figures stale for long. */
    uint64_t usual_ns = 2 * ST_MAX(live->rest_ns, (uint64_t)TOTALS_EVERY_NS / 4);
    live->rest_ns = has_totals ? rest_ns : live->rest_ns;
    rest_ns = ST_MIN(rest_ns, usual_ns);
    if (has_totals)
        live->totals_due_ns =
            end_ns + ST_MAX(2 * rest_ns,
                            ST_MIN((end_ns - live->start_ns) / YOUNG_RUN_SHARE, TOTALS_EVERY_NS));
    live->due_ns = ST_MAX(end_ns + rest_ns, has_more ? 0 : live->totals_due_ns);
}

void st_live_publish_if_due(struct st_recorder *recorder, uint64_t since)
{
    struct st_live *live = &st_runtime.live;
    if (!live->file || st_system_ns(CLOCK_MONOTONIC_COARSE) < live->due_ns ||
        pthread_mutex_trylock(&st_runtime.control) != 0)
        return;
    uint64_t start_ns = st_system_ns(CLOCK_MONOTONIC);
    struct st_pause pause = {.since = since};
    st_recorder_read(recorder, &pause.readings);
    struct st_call call;
    st_call_enter(&call);
    if (live->file && st_live_file_is_ours(live->file) && start_ns >= live->due_ns &&
        !st_runtime.finished)
        publish(live->file, start_ns);
    pthread_mutex_unlock(&st_runtime.control);
    st_call_leave(&call, 0);
    st_lock(&recorder->lock);
    recorder->pause = pause;
    st_recorder_fold(recorder);
    st_recorder_unlock_own(recorder);
}

void st_live_finish(void)
{
    struct st_live_file *file = st_runtime.live.file;
    if (!file || !st_live_file_is_ours(file))
        return;
    struct st_error error;
    st_recorders_stop();
    st_recorders_publish();
    st_live_figures_take_totals();
    st_live_figures_store_totals(file);
    struct steptrace_profile *run =
        st_snapshot_stopped(ST_EXTENT_RUN, st_snapshot_now_ns(), &error);
    st_recorders_resume();
    st_live_figures_final(file, run);
    st_profile_free(run);
    move_anchor(file->header);
    file->header->has_exited = true;
    say_failure(file);
}

void st_live_leave_to_parent(void)
{
    /* Still in reach, so that a leak checker in the child has nothing to report. */
    static volatile struct st_live parents;
    struct st_live *live = &st_runtime.live;
    struct st_recorder *own = st_thread.recorder;
    if (own && own->live)
        st_live_thread_leave_to_parent(own->live);
    if (live->file)
        st_live_file_leave(live->file);
    st_runtime.names.listener = NULL;
    if (st_thread.inside)
        return;
    memcpy((void *)&parents, live, sizeof parents);
    *live = (struct st_live){.awaits_record = live->file || live->awaits_record};
}
