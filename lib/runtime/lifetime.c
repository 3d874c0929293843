/* The run's start, its restart after a reset or a fork, and its end. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "runtime/children.h"
#include "runtime/configure.h"
#include "runtime/control.h"
#include "runtime/host_shield.h"
#include "runtime/live.h"
#include "runtime/optional.h"
#include "runtime/outputs.h"
#include "runtime/recorder.h"
#include "runtime/reports.h"
#include "runtime/streams.h"

/* All zeros: its large tables take no room in the file, and it works before constructors. */
struct st_runtime st_runtime;

static struct st_policy policy_of(const char *loop)
{
    struct st_settings *settings = &st_runtime.settings;
    return (struct st_policy){
        .enabled = !settings->enable.only.count || st_by_loop_meet(&settings->enable.only, loop),
        .interval = st_by_loop_meet(&settings->interval.iterations, loop),
        .first_iteration = st_by_loop_meet(&settings->first_iteration, loop),
        .budget_ns = st_by_loop_meet(&settings->budget, loop),
    };
}

static void start_pacing(void)
{
    st_runtime.pacing = (struct st_pacing){.start_ns = st_system_ns(CLOCK_MONOTONIC)};
    st_runtime.deadline_ns = st_runtime.not_before_ns = 0;
}

static void leave_files_to_parent(void)
{
    /* Still in reach, so that a leak checker in the child has nothing to report. */
    static void *volatile parents;
    parents = st_runtime.claims.files.slots;
    (void)parents;
    st_claims_start(&st_runtime.claims);
}

/* Nothing is locked before a fork: the host's own handlers may wait for a thread that would then
 * wait for us. So the child cannot trust what other threads were changing, and leaves it behind. */
static void after_fork_in_child(void)
{
    st_runtime.identity.pid = getpid();
    st_runtime.identity.forked = true;
    st_runtime.children.has_recorded = false;
    st_runtime.gpu_hooks = NULL;
    st_runtime.windows = st_runtime.merged_generation = 0;
    start_pacing();
    pthread_mutex_init(&st_runtime.control, NULL);
    st_unlock(&st_runtime.names.lock);
    st_unlock(&st_runtime.objects.lock);
    st_live_leave_to_parent();
    /* A signal handler has forked in the midst of our work, which goes on when it returns. */
    if (!st_thread.inside) {
        st_recorders_leave_to_parent();
        leave_files_to_parent();
    }
    if (!st_stream_is_writing())
        st_streams_leave_to_parent();
    if (st_runtime.editing) {
        st_settings_start(&st_runtime.settings);
        st_runtime.meta = NULL;
        st_runtime.meta_count = st_runtime.meta_capacity = 0;
        st_runtime.editing = false;
    }
    st_outputs_leave_to_parent(&st_runtime.settings.output);
    st_runtime.reporter = st_outputs_reporter(&st_runtime.settings.output);
    if (st_thread.inside) {
        __atomic_store_n(&steptrace_level_v1, -1, __ATOMIC_RELAXED);
        st_runtime.started = false;
    }
}

static void start(void)
{
    struct st_call call;
    st_call_enter(&call);
    pthread_mutex_init(&st_runtime.control, NULL);
    st_children_start();
    start_pacing();
    st_identity_start(&st_runtime.identity);
    /* A child's run does not date from when its parent loaded us. */
    if (!st_runtime.claims.since_ns || st_runtime.children.parent)
        st_claims_start(&st_runtime.claims);
    st_runtime.run_state.rules = (struct st_rules){.meters = &st_runtime.meters,
                                                   .names = &st_runtime.names,
                                                   .objects = &st_runtime.objects,
                                                   .clock = &st_runtime.clock,
                                                   .policy = policy_of};
    st_run_state_clear(&st_runtime.run_state);
    st_runtime.has_exit_key = pthread_key_create(&st_runtime.exit_key, st_recorder_retire) == 0;
    pthread_atfork(NULL, NULL, after_fork_in_child);
    st_configure_start();

    st_recorders_stop();
    st_runtime.started = true;
    st_configure_apply();
    st_recorders_resume();
    st_live_apply(&call.error);
    st_call_leave(&call, 0);
}

void st_runtime_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

/* A path in the environment means what it meant where the program was launched, though the program
 * may change directory before its first record. */
__attribute__((constructor)) static void on_load(void)
{
    st_children_start();
    if (!st_runtime.started)
        st_claims_start(&st_runtime.claims);
    /* Under `steptrace run` we are loaded only at the first event. */
    const char *given = getenv(ST_RUN_DIRECTORY);
    if (!st_runtime.started && (getenv("STEPTRACE_OUTPUT") || getenv("STEPTRACE_LIVE")))
        st_runtime.launch_directory = given && *given ? strdup(given) : getcwd(NULL, 0);
    st_optional_offer();
}

/* Later than atexit handlers and the destructors of whatever links us, so their records count. */
__attribute__((destructor(101))) static void on_exit_of_process(void)
{
    /* A child of _Fork or clone has run no handler, so the run and the locks are its parent's. */
    if (st_runtime.started && st_runtime.identity.pid != getpid())
        return;
    if (atomic_exchange(&st_runtime.children.has_ended, true))
        return;
    bool is_child = st_runtime.identity.forked || st_runtime.children.is_worker;
    if (st_runtime.started && (!is_child || st_runtime.children.has_recorded))
        st_report_at_exit();
    st_children_at_exit();
    if (st_runtime.started)
        st_control_run(st_streams_finish, NULL);
}

void steptrace_private_end_run(void)
{
    on_exit_of_process();
}

static int take_outputs_back(void *unused, struct st_error *error)
{
    (void)unused, (void)error;
    st_outputs_take_back(&st_runtime.settings.output);
    st_runtime.reporter = st_outputs_reporter(&st_runtime.settings.output);
    return 0;
}

void steptrace_private_act_as_worker(void)
{
    st_runtime.children.is_worker = true;
    if (st_runtime.started)
        st_control_run(take_outputs_back, NULL);
}

static int reset(void *unused, struct st_error *error)
{
    (void)unused;
    st_recorders_stop();
    st_recorders_forget();
    st_runtime.deadline_ns = 0;
    st_recorders_resume();
    st_live_apply(error);
    return 0;
}

void steptrace_reset(void)
{
    st_control_run(reset, NULL);
}

static int set_rank(void *argument, struct st_error *error)
{
    const int *rank_and_size = argument;
    st_runtime.identity.rank = rank_and_size[0];
    st_runtime.identity.world_size = rank_and_size[1];
    st_runtime.identity.has_peers = rank_and_size[1] > 1;
    st_live_apply(error);
    return 0;
}

void steptrace_private_set_rank(int rank, int size)
{
    st_control_run(set_rank, (int[]){rank, size});
}

void steptrace_private_act_as_nvtx_tool(void)
{
    st_runtime.acting_as_nvtx_tool = true;
}
