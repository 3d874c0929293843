#include "runtime/configure.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/keyword.h"
#include "runtime/control.h"
#include "runtime/live.h"
#include "runtime/measure.h"
#include "runtime/messages.h"
#include "runtime/meta.h"
#include "runtime/nvtx.h"
#include "runtime/outputs.h"
#include "runtime/recorder.h"

#define VARIABLE_PREFIX "STEPTRACE_"
#define OPTION_PREFIX "--steptrace-"

static unsigned mode_of(const struct st_settings *settings)
{
    return (st_runtime.clock.kind != ST_CLOCK_COUNTER ? ST_MODE_OTHER_CLOCK : 0) |
           (settings->echo || settings->nvtx ? ST_MODE_OBSERVED : 0) |
           (settings->interval.ns ? ST_MODE_TIMED : 0) |
           (settings->interval.iterations.plain || settings->interval.iterations.count
                ? ST_MODE_COUNTED
                : 0) |
           (settings->enable.only.count ? ST_MODE_LOOP_LIST : 0) |
           (settings->gpu_sync ? ST_MODE_GPU_SYNC : 0);
}

static void flag_names(const struct st_by_loop *listed, uint8_t flag)
{
    struct st_names *names = &st_runtime.names;
    for (uint32_t name = ST_NAME_FIRST; name < ST_NAME_FIRST + names->count; name++)
        if (names->flags[name] & flag)
            names->flags[name] &= ~flag;
    for (size_t i = 0; i < listed->count; i++)
        names->flags[st_names_number(names, listed->items[i].name)] |= flag;
}

void st_configure_apply(void)
{
    const struct st_settings *settings = &st_runtime.settings;
    bool on = settings->enable.on && !st_runtime.finished;
    st_runtime.run_state.rules.warmup = settings->warmup;
    st_runtime.run_state.rules.has_peers = st_runtime.identity.has_peers;
    flag_names(&settings->waits, ST_NAME_LISTED_WAIT);
    flag_names(&settings->measure_steps, ST_NAME_MEASURED);
    st_runtime.mode = mode_of(settings) | st_measure_apply(settings);
    st_runtime.reporter = st_outputs_reporter(&settings->output);
    if (atomic_exchange(&st_runtime.period_ns, settings->interval.ns) != settings->interval.ns)
        st_runtime.deadline_ns = 0;
    st_run_state_apply_policy(&st_runtime.run_state);
    ST_FOR_EACH_RECORDER (recorder) {
        /* Their ends will not be seen, and must not be taken from a later iteration. */
        if (!on)
            st_processor_abandon_iterations(&recorder->processor);
        st_processor_apply_policy(&recorder->processor);
        st_recorder_update_limit(recorder);
    }
    /* Until the environment has been read, other threads must go on to wait for it. */
    if (st_runtime.started)
        __atomic_store_n(&steptrace_level_v1, on ? (int)ST_MIN(settings->level, INT_MAX) : -1,
                         __ATOMIC_RELAXED);
}

static enum st_clock_kind built_in_clock(enum st_clock_choice choice)
{
    bool counter =
        choice == ST_CHOOSE_COUNTER || (choice == ST_CHOOSE_AUTO && st_counter_is_trusted());
    return counter ? ST_CLOCK_COUNTER : ST_CLOCK_MONOTONIC;
}

/* While stopped. Stamps of two clocks cannot be told apart, so there must be none yet. */
static int change_clock(enum st_clock_kind kind, uint64_t (*now)(void *), void *argument,
                        struct st_error *error)
{
    struct st_clock *clock = &st_runtime.clock;
    if (kind == clock->kind &&
        (!now || st_caller_clock_is(&st_runtime.caller_clock, now, argument)))
        return 0;
    if (st_recorders_have_records())
        return st_fail(error, EBUSY,
                       "ignoring a change of clock: make it before the first record, or after "
                       "steptrace_reset()");
    if (now)
        st_caller_clock_set(&st_runtime.caller_clock, now, argument);
    st_clock_start(clock, kind);
    st_recorders_forget();
    return 0;
}

/* Takes the setting from `scratch`, and leaves there whatever is to be released. */
static int install(const struct st_setting *setting, struct st_settings *scratch,
                   struct st_error *error)
{
    struct st_settings *settings = &st_runtime.settings;
    bool picks_clock =
        setting == &st_setting_table[ST_SETTING_clock] && st_runtime.clock.kind != ST_CLOCK_CALLER;
    enum st_clock_kind kind = picks_clock ? built_in_clock(scratch->clock) : st_runtime.clock.kind;

    st_recorders_stop();
    st_recorders_fold();
    int status = picks_clock ? change_clock(kind, NULL, NULL, error) : 0;
    if (!status) {
        st_runtime.editing = true;
        st_outputs_inherit(&scratch->output, &settings->output);
        st_setting_swap(setting, settings, scratch);
        st_runtime.editing = false;
        if (setting == &st_setting_table[ST_SETTING_rank])
            st_identity_choose_rank(&st_runtime.identity, settings->rank);
        st_configure_apply();
    }
    st_recorders_resume();
    return status;
}

static int prepare(struct st_settings *scratch, enum st_source source, struct st_error *error)
{
    if (scratch->nvtx && !st_nvtx_available())
        return st_fail(error, ENOTSUP,
                       "ignoring nvtx: this steptrace was built without NVTX's headers");
    const char *directory = source == ST_FROM_ENVIRONMENT ? st_runtime.launch_directory : NULL;
    if (!st_output_list_anchor(&scratch->output, directory))
        return st_fail(error, ENOMEM, "ignoring output: there is no memory for it");
    if (!st_folder_anchor(&scratch->live, directory))
        return st_fail(error, errno, "ignoring live: %s", strerror(errno));
    st_measure_try(&scratch->measure);
    return 0;
}

struct request {
    enum st_source source;
    const char *spelt; /* the key as the user wrote it */
    int spelt_length, prefix_length;
    const char *value; /* NULL if the key stood alone */
};

static int change(const struct request *request, const struct st_setting **changed,
                  struct st_error *error)
{
    char spelt[96];
    snprintf(spelt, sizeof spelt, "%.*s", request->spelt_length, request->spelt);
    struct st_error why;
    const struct st_setting *setting =
        st_setting_find(request->spelt + request->prefix_length,
                        request->spelt_length - request->prefix_length, &why);
    if (!setting)
        return st_fail(error, EINVAL, "ignoring unknown setting %s: %s", spelt, why.message);
    bool implied =
        !request->value && request->source == ST_FROM_COMMAND_LINE && setting->kind->is_switch;
    if (!request->value && !implied)
        return st_fail(error, EINVAL, "ignoring %s, which has no value: write %s=VALUE, with %s",
                       spelt, spelt, setting->allowed);

    struct st_settings scratch = {0};
    if (st_setting_read(setting, spelt, implied ? "on" : request->value, &scratch, error) != 0)
        return -1;
    enum st_source *source = &st_runtime.settings.sources[setting - st_setting_table];
    int status = 0;
    if (setting == &st_setting_table[ST_SETTING_meta]) {
        /* Sources override each other key by key. */
        st_meta_add(&scratch.meta, request->source);
        *source = ST_MAX(*source, request->source);
    } else if (request->source >= *source) {
        status =
            prepare(&scratch, request->source, error) || install(setting, &scratch, error) ? -1 : 0;
        *source = status ? *source : request->source;
        *changed = setting;
    }
    st_setting_release(setting, &scratch);
    return status;
}

/* Few programs look at the result, so a failure is also said. */
static int handle(void *argument, struct st_error *error)
{
    const struct st_setting *changed = NULL;
    if (change(argument, &changed, error) != 0) {
        st_say("%s", error->message);
        return -1;
    }
    if (changed && st_live_apply(error) != 0 && changed == &st_setting_table[ST_SETTING_live])
        return -1;
    bool is_output = changed == &st_setting_table[ST_SETTING_output];
    return is_output ? st_outputs_check(&st_runtime.settings.output, error) : 0;
}

static struct request split(const char *text, const char *prefix, enum st_source source)
{
    size_t length = strcspn(text, "=");
    return (struct request){source, text, (int)length, (int)strlen(prefix),
                            text[length] ? text + length + 1 : NULL};
}

/* The others belong to `steptrace run`, to the Kokkos tool and to build systems. */
static bool is_setting_variable(const char *variable)
{
    static const char *const others[] = {
        "RUN_", "KOKKOS_", "ROOT=", "DIR=", "HOME=", "PREFIX=", "VERSION="};
    if (!st_starts_with(variable, VARIABLE_PREFIX))
        return false;
    for (size_t i = 0; i < ST_COUNT(others); i++)
        if (st_starts_with(variable + strlen(VARIABLE_PREFIX), others[i]))
            return false;
    return true;
}

static void read_environment(bool rank)
{
    for (char **variable = environ; variable && *variable; variable++) {
        if (!is_setting_variable(*variable) ||
            st_starts_with(*variable, VARIABLE_PREFIX "RANK=") != rank)
            continue;
        struct st_error error;
        struct request request = split(*variable, VARIABLE_PREFIX, ST_FROM_ENVIRONMENT);
        /* An empty variable is how people unset one for a command. */
        if (request.value && !st_same_keyword(request.value, ""))
            handle(&request, &error);
    }
}

void st_configure_start(void)
{
    st_settings_start(&st_runtime.settings);
    st_runtime.clock.caller_now = st_caller_clock_read;
    st_runtime.clock.caller_argument = &st_runtime.caller_clock;
    st_clock_start(&st_runtime.clock, built_in_clock(ST_CHOOSE_AUTO));
    /* The rank decides the names of files, and who prints messages. */
    read_environment(true);
    read_environment(false);
}

int steptrace_configure(const char *key, const char *value)
{
    key = key ? key : "(null)";
    return st_control_run(
        handle, &(struct request){ST_FROM_CODE, key, (int)strnlen(key, INT_MAX), 0, value});
}

static int show_help(void *unused, struct st_error *error)
{
    (void)unused, (void)error;
    if (st_runtime.identity.rank <= 0)
        st_say_as_is(steptrace_help());
    return 0;
}

int steptrace_parse_args(int *argc, char **argv)
{
    if (!argc || !argv)
        return steptrace_private_fail(EINVAL, "steptrace_parse_args needs argc and argv");
    int kept = ST_MIN(*argc, 1), status = 0;
    bool options_ended = false;
    for (int i = 1; i < *argc; i++) {
        options_ended |= !argv[i] || strcmp(argv[i], "--") == 0;
        if (options_ended || !st_starts_with(argv[i], OPTION_PREFIX)) {
            argv[kept++] = argv[i];
            continue;
        }
        struct request request = split(argv[i], OPTION_PREFIX, ST_FROM_COMMAND_LINE);
        status |= st_control_run(strcmp(argv[i], OPTION_PREFIX "help") == 0 ? show_help : handle,
                                 &request);
    }
    if (kept < *argc)
        argv[kept] = NULL;
    *argc = kept;
    return status;
}

static int set_clock(void *argument, struct st_error *error)
{
    const struct st_clock *wanted = argument;
    enum st_clock_kind kind =
        wanted->caller_now ? ST_CLOCK_CALLER : built_in_clock(st_runtime.settings.clock);
    st_recorders_stop();
    int status = change_clock(kind, wanted->caller_now, wanted->caller_argument, error);
    st_configure_apply();
    st_recorders_resume();
    if (status)
        st_say("%s", error->message);
    else
        st_live_apply(error);
    return status;
}

void steptrace_set_clock(uint64_t (*now_ns)(void *), void *arg)
{
    st_control_run(set_clock, &(struct st_clock){.caller_now = now_ns,
                                                 .caller_argument = now_ns ? arg : NULL});
}
