#include "runtime/reports.h"

#include <errno.h>

#include "process/thread/span.h"
#include "runtime/children.h"
#include "runtime/configure.h"
#include "runtime/control.h"
#include "runtime/figures_only.h"
#include "runtime/host_shield.h"
#include "runtime/live.h"
#include "runtime/messages.h"
#include "runtime/outputs.h"
#include "runtime/recorder.h"
#include "runtime/streams.h"
#include "runtime/unmet_names.h"
#include "text/number.h"

struct request {
    int occasion;
    enum st_extent extent;
};

struct profiles {
    struct steptrace_profile *window, *run;
};

static bool is_empty(const struct steptrace_profile *profile)
{
    return !profile->loop_count && !profile->problems.count;
}

static struct steptrace_profile *take_run(bool at_end, uint64_t now_ns, struct st_error *error)
{
    struct steptrace_profile *run = st_snapshot_stopped(ST_EXTENT_RUN, now_ns, error);
    run = run ? run : st_snapshot_stopped(ST_EXTENT_RUN_FIGURES, now_ns, error);
    if (run || !at_end)
        return run;
    /* Last, since a profile that is scattered over the gaps leaves no room in one piece for text.
     */
    st_figures_only_make_room(&st_runtime.run_state);
    return st_snapshot_stopped(ST_EXTENT_RUN_FIGURES, now_ns, error);
}

/* While stopped. A failure leaves the window open, so that the next report has its figures, and may
 * still give the run. */
static int take_profiles(const struct request *request, struct profiles *taken,
                         struct st_error *error)
{
    uint64_t now_ns = st_snapshot_now_ns();
    st_recorders_publish();
    bool at_end = request->occasion == ST_AT_END;
    if ((at_end || st_outputs_want_run_midway(&st_runtime.settings.output)) &&
        !(taken->run = take_run(at_end, now_ns, error)))
        return -1;
    if (at_end && !st_runtime.windows)
        return 0;
    if (!(taken->window = st_snapshot_stopped(request->extent, now_ns, error))) {
        st_figures_only(taken->run);
        if (!(taken->window = st_snapshot_stopped(request->extent, now_ns, error)))
            return -1;
    }
    if (at_end && st_is_figures_only(taken->run))
        st_figures_only(taken->window);
    st_snapshot_close_window(request->extent, now_ns);
    if (!is_empty(taken->window))
        taken->window->run.window = ++st_runtime.windows;
    return 0;
}

static int make_report(void *argument, struct st_error *error)
{
    const struct request *request = argument;
    struct st_output_list *outputs = &st_runtime.settings.output;
    if (st_runtime.reporter != ST_SELF_REPORTS ||
        (st_runtime.finished && request->occasion != ST_AT_END))
        return 0;

    struct profiles taken = {0};
    st_recorders_stop();
    int status = take_profiles(request, &taken, error);
    bool never_on = !st_runtime.settings.enable.on && !st_runtime.run_state.records;
    st_recorders_resume();

    if (status)
        st_say_on_any_rank(error->message);
    if (!never_on && (taken.run || taken.window)) {
        struct st_report report = {.occasion = request->occasion,
                                   .run = taken.run,
                                   .one_of_many = st_runtime.identity.has_peers};
        /* With no window before it, the last one is the run. */
        if (taken.window ? !is_empty(taken.window) : !status)
            report.window = taken.window ? taken.window : taken.run;
        status |= st_outputs_write(outputs, &report, error);
    }
    if (request->occasion != ST_AT_INTERVAL)
        st_children_note_report();
    st_profile_free(taken.window);
    st_profile_free(taken.run);
    return status;
}

static int say_backing_off(void *unused, struct st_error *error)
{
    (void)unused, (void)error;
    double cost_ns = (double)st_runtime.pacing.latest_ns;
    st_say("a report took %s, so timed reports will come less often than the interval asks, about "
           "every %s for now, to keep them within %d%% of the run",
           st_duration_text(cost_ns, ST_UNIT_AUTO).text,
           st_duration_text(cost_ns * ST_RUN_PER_REPORT, ST_UNIT_AUTO).text,
           100 / ST_RUN_PER_REPORT);
    return 0;
}

/* True for one thread, which is then to make the report. Others go on recording meanwhile. */
static bool takes_timed_report(uint64_t stamp)
{
    uint64_t period_ns = st_runtime.period_ns, not_before_ns = st_runtime.not_before_ns;
    uint64_t deadline_ns = st_runtime.deadline_ns;
    uint64_t now_ns =
        st_runtime.clock.kind == ST_CLOCK_COUNTER ? st_system_ns(CLOCK_MONOTONIC_COARSE) : stamp;
    if (!period_ns || now_ns < deadline_ns || not_before_ns == UINT64_MAX)
        return false;
    if (deadline_ns && st_system_ns(CLOCK_MONOTONIC) < not_before_ns) {
        if (!st_runtime.has_backed_off && !atomic_exchange(&st_runtime.has_backed_off, true))
            st_control_run(say_backing_off, NULL);
        return false;
    }
    uint64_t late_ns = deadline_ns ? (now_ns - deadline_ns) % period_ns : 0;
    return atomic_compare_exchange_strong(&st_runtime.deadline_ns, &deadline_ns,
                                          now_ns - late_ns + period_ns) &&
           deadline_ns &&
           atomic_compare_exchange_strong(&st_runtime.not_before_ns, &not_before_ns, UINT64_MAX);
}

/* Its failures are said, and are no failure of any call that the program made. */
static int make_interval_report(void *is_timed, struct st_error *error)
{
    struct st_pacing *pacing = &st_runtime.pacing;
    bool timed = *(const bool *)is_timed;
    uint64_t start_ns = st_system_ns(CLOCK_MONOTONIC), waited_ns = st_streams_waited_ns();
    make_report(&(struct request){ST_AT_INTERVAL, timed ? ST_EXTENT_WINDOW : ST_EXTENT_DUE_WINDOW},
                error);
    uint64_t end_ns = st_system_ns(CLOCK_MONOTONIC), cost_ns = end_ns - start_ns;
    /* One stalled reader must not hold back the other outputs. */
    uint64_t stalled_ns = st_streams_waited_ns();
    cost_ns -= stalled_ns > waited_ns ? ST_MIN(cost_ns, stalled_ns - waited_ns) : 0;
    if (timed)
        st_runtime.not_before_ns =
            st_pacing_add_timed(pacing, cost_ns, end_ns, st_runtime.clock.kind == ST_CLOCK_CALLER);
    else if (st_pacing_add_counted(pacing, cost_ns, end_ns))
        st_say(
            "reports have taken %s of the run so far. An interval in iterations is obeyed at any "
            "cost: raise it, or give a time such as 30s, which keeps them within %d%%",
            st_percent_text((double)pacing->counted_ns / (double)(end_ns - pacing->start_ns)).text,
            100 / ST_RUN_PER_REPORT);
    return 0;
}

void st_report_if_due(bool loop_is_due, uint64_t stamp)
{
    bool is_time = stamp != ST_NO_STAMP && takes_timed_report(stamp);
    if (!is_time && !loop_is_due)
        return;
    struct st_pause pause;
    st_pause_begin(&pause);
    st_snapshot_prepare();
    st_control_run(make_interval_report, &is_time);
    st_pause_end(&pause);
}

int steptrace_flush(void)
{
    struct st_pause pause;
    st_pause_begin(&pause);
    st_snapshot_prepare();
    int status = st_control_run(make_report, &(struct request){ST_AT_FLUSH, ST_EXTENT_WINDOW});
    st_pause_end(&pause);
    return status;
}

static int finish(void *unused, struct st_error *error)
{
    (void)unused;
    st_recorders_stop();
    st_recorders_publish();
    ST_FOR_EACH_RECORDER (recorder)
        if (recorder != st_thread.recorder)
            st_processor_drop_stale_steps(&recorder->processor);
    if (st_thread.recorder)
        st_recorder_finish_own(st_thread.recorder);
    st_spans_abandon(&st_runtime.run_state);
    st_runtime.finished = true;
    st_configure_apply();
    /* After a merged report, only a run that began anew has anything to add. */
    bool reported = st_runtime.merged_generation &&
                    (st_runtime.merged_generation == st_runtime.run_state.generation ||
                     !st_recorders_have_records());
    st_recorders_resume();
    st_live_finish();
    /* A child often does only a part of the program's work. */
    if (!st_runtime.identity.forked && !st_runtime.children.is_worker)
        st_tell_of_unmet_names();
    if (!reported)
        make_report(&(struct request){ST_AT_END, ST_EXTENT_WINDOW}, error);
    return 0;
}

void st_report_at_exit(void)
{
    if (st_thread.inside) {
        struct st_call call;
        st_call_enter(&call);
        st_say_on_any_rank(
            "no report at exit: a signal handler ended the program while steptrace was at work");
        st_call_leave(&call, 0);
        return;
    }
    st_snapshot_prepare();
    st_control_run(finish, NULL);
}

int steptrace_write(const char *format, FILE *out)
{
    if (!format || !out)
        return steptrace_private_fail(EINVAL, "steptrace_write needs a format and a stream");
    struct st_call call;
    struct st_pause pause;
    st_pause_begin(&pause);
    st_call_enter(&call);
    const struct st_format *chosen = st_format_by_name(format, &call.error);
    struct steptrace_profile *profile = chosen ? st_snapshot(&call.error) : NULL;
    int status =
        profile ? st_format_write(chosen, out, profile, &(struct st_print_options){0}, &call.error)
                : -1;
    st_profile_free(profile);
    st_pause_end(&pause);
    return st_call_leave(&call, status);
}
