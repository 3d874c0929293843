#include "runtime/snapshot.h"

#include <errno.h>
#include <stdlib.h>

#include "process/thread/open_steps.h"
#include "runtime/children.h"
#include "runtime/control.h"
#include "runtime/gpu_poll.h"
#include "runtime/measure.h"
#include "runtime/recorder.h"

uint64_t st_snapshot_now_ns(void)
{
    struct st_clock *clock = &st_runtime.clock;
    if (clock->kind == ST_CLOCK_CALLER)
        return 0;
    uint64_t stamp = ST_MAX(st_clock_read(clock), clock->origin);
    return st_ticks_to_ns(stamp - clock->origin, st_clock_rate(clock, stamp));
}

/* A clock read for each record, plus the measured time of processing and of earlier reports. */
static void estimate_overhead(struct st_run *run)
{
    struct st_clock *clock = &st_runtime.clock;
    if (clock->kind == ST_CLOCK_CALLER)
        return;
    double reading_ns = (double)run->records * st_clock_read_cost_ns(clock);
    uint64_t paused_ns = st_ticks_to_ns(st_runtime.run_state.paused_ticks, clock->rate);
    run->overhead_ns = (double)((uint64_t)reading_ns + paused_ns);
    run->worst_pause_ns = st_ticks_to_ns(st_runtime.run_state.worst_pause_ticks, clock->rate);
}

static void measure_run(struct st_run *run, uint64_t now_ns)
{
    const struct st_implicit *span = &st_runtime.run_state.implicit;
    run->records = st_runtime.run_state.records;
    run->elapsed_ns = span->started ? ST_MAX(now_ns, span->latest_ns) - span->start_ns : 0;
    estimate_overhead(run);
}

bool st_snapshot_describe(struct steptrace_profile *profile)
{
    struct st_run *run = &profile->run;
    run->unit = st_runtime.settings.unit;
    run->complete = st_runtime.finished;
    if (st_mode() & ST_MODE_OS)
        run->peak_bytes = st_os_peak_bytes();
    for (size_t i = 0; i < st_runtime.meta_count; i++) {
        const char *key = st_profile_string(profile, st_runtime.meta[i].key);
        const char *value = st_profile_string(profile, st_runtime.meta[i].value);
        if (!key || !value || !st_profile_set_meta(profile, key, value))
            return false;
    }
    run->clock = st_profile_string(profile, st_clock_name(&st_runtime.clock));
    return run->clock && st_profile_order_meta(profile) &&
           st_identity_describe(&st_runtime.identity, profile);
}

bool st_snapshot_measure(struct steptrace_profile *profile, uint64_t now_ns)
{
    measure_run(&profile->run, now_ns);
    st_open_steps_forget(&st_runtime.run_state);
    ST_FOR_EACH_RECORDER (recorder)
        if (!st_open_steps_count(&recorder->processor, now_ns))
            return false;
    return true;
}

struct steptrace_profile *st_snapshot_stopped(enum st_extent extent, uint64_t now_ns,
                                              struct st_error *error)
{
    struct steptrace_profile *profile = st_profile_new();
    if (profile && st_snapshot_describe(profile) && st_snapshot_measure(profile, now_ns) &&
        st_export(&st_runtime.run_state, extent, now_ns, profile))
        return profile;
    st_profile_free(profile);
    st_fail(error, ENOMEM, "no memory to make a report");
    return NULL;
}

void st_snapshot_close_window(enum st_extent extent, uint64_t now_ns)
{
    st_export_close_window(&st_runtime.run_state, extent, now_ns);
    if (extent == ST_EXTENT_WINDOW)
        ST_FOR_EACH_RECORDER (recorder)
            st_open_steps_close_window(&recorder->processor, now_ns);
}

void st_snapshot_prepare(void)
{
    st_poll_gpu();
    st_measure_prepare_report();
}

struct steptrace_profile *st_snapshot(struct st_error *error)
{
    return st_snapshot_of(ST_EXTENT_RUN, error);
}

struct steptrace_profile *st_snapshot_of(enum st_extent extent, struct st_error *error)
{
    st_snapshot_prepare();
    if (st_control_lock(error) != 0)
        return NULL;
    st_recorders_stop();
    uint64_t now_ns = st_snapshot_now_ns();
    st_recorders_publish();
    struct steptrace_profile *profile = st_snapshot_stopped(extent, now_ns, error);
    st_recorders_resume();
    st_children_note_report();
    st_control_unlock();
    return profile;
}
