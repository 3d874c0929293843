/* Each allocation fails in turn: once, and then from there on. */
#include <limits.h>

#include "host/host.h"
#include "host/spy.h"
#include "host/workload.h"

static long first_failure, last_failure;

static bool outside_the_failures(long number)
{
    return number < first_failure || number > last_failure;
}

/* Trial 2n fails only allocation n from now, and trial 2n + 1 all later ones too. */
static void begin_trial(long trial)
{
    first_failure = spy.allocations + 1 + trial / 2;
    last_failure = trial % 2 ? LONG_MAX : first_failure;
    spy_ask_before_allocating(outside_the_failures);
}

/* Whether anything failed. */
static bool end_trial(void)
{
    spy_ask_before_allocating(NULL);
    return spy.allocations >= first_failure;
}

/* Every trial either prints the whole report or says that memory ran out, and frees all it took. */
HOST(prints_without_memory)
{
    static char printed[1 << 20], stream_buffer[BUFSIZ];
    FILE *out = fmemopen(printed, sizeof printed, "w");
    setbuf(out, stream_buffer);
    use_scripted_clock();
    /* JSON takes an allocation for each number, so its run is too short to have a spike. */
    bool is_json = strstr("json jsonl html perfetto", formats[argument]);
    varied_iterations(is_json ? 1 : 20);
    char *wanted = report_text(formats[argument]);

    long held = spy.bytes, trial = 0;
    for (bool failed = true; failed; trial++) {
        rewind(out);
        begin_trial(trial);
        int status = steptrace_write(formats[argument], out);
        failed = end_trial();
        if (status == 0)
            require((size_t)ftell(out) == strlen(wanted) && !memcmp(printed, wanted, ftell(out)));
        else
            require(failed && errno == ENOMEM && strstr(steptrace_error(), "memory"));
        require(spy.bytes == held);
    }
    require(trial > 10);
    free(wanted);
    fclose(out);
    return 0;
}

TEST_LOOP(a_report_without_memory_is_whole_or_refused, FORMAT_COUNT)
{
    struct outcome outcome = run_host("prints_without_memory", _i, "none");
    assert_status(outcome, 0);
}

/* Prints whether its trial failed anything. The report at exit has its memory again. */
HOST(records_without_memory)
{
    use_scripted_clock();
    begin_trial(argument);
    steptrace_meta("mesh", "liver");
    varied_iterations(3);
    printf("%d", end_trial());
    return 0;
}

static bool is_same(const cJSON *a, const cJSON *b, const char *path)
{
    return cJSON_Compare(json_find(a, path), json_find(b, path), true);
}

/* Whether the run has all that `whole` has, apart from records that its traces count as dropped. */
static bool is_whole(const cJSON *run, const cJSON *whole)
{
    bool same = is_same(run, whole, "run/meta");
    for (const cJSON *wanted = json_at(whole, "loops")->child; wanted; wanted = wanted->next) {
        const cJSON *loop = json_find(json_at(run, "loops"), json_string(wanted, "name"));
        for (const cJSON *field = wanted->child; field; field = field->next)
            same &= strcmp(field->string, "traces") == 0 || is_same(loop, wanted, field->string);
        same = same && (is_same(loop, wanted, "traces/last") ||
                        json_number(loop, "traces/last/dropped") > 0);
    }
    return same;
}

TEST_LOOP(recording_without_memory_loses_nothing_in_silence, 2)
{
    const cJSON *whole = run_clean_host("records_without_memory", LONG_MAX / 2);
    long trial = _i;
    for (bool failed = true; failed; trial += 2) {
        struct outcome outcome = run_host("records_without_memory", trial, "run.json");
        assert_status(outcome, 0);
        failed = strcmp(outcome.out, "1") == 0;
        const char *report = read_text("run.json");
        ck_assert_msg(is_whole(json_parse(report), whole) || strstr(report, "\"memory\""),
                      "trial %ld lost something and does not say so", trial);
    }
    ck_assert_int_gt(trial, 100);
}

static ssize_t print_whether_failed(void *cookie, const char *bytes, size_t size)
{
    (void)cookie, (void)bytes;
    dprintf(STDOUT_FILENO, "%d", end_trial());
    return (ssize_t)size;
}

/* The trial lasts from the reading of the settings, through two windows, until streams are flushed,
 * which comes after the report at exit. */
HOST(lives_without_memory)
{
    FILE *late = fopencookie(NULL, "w", (cookie_io_functions_t){.write = print_whether_failed});
    require(late && fputc('.', late) != EOF);
    begin_trial(argument);
    use_scripted_clock();
    plain_iterations(4);
    return 0;
}

/* Removes the file, and gives its text or "". */
static const char *take_text(const char *path)
{
    const char *text = access(path, F_OK) == 0 ? read_text(path) : "";
    unlink(path);
    return text;
}

TEST_LOOP(settings_and_outputs_without_memory_say_what_was_lost, 2)
{
    const char *output = "run.txt,run.folded";
    setenv("STEPTRACE_INTERVAL", "animate=3", 1);
    run_host("lives_without_memory", LONG_MAX / 2, output);
    const char *whole_table = take_text("run.txt"), *whole_stacks = take_text("run.folded");
    assert_contains(whole_stacks, "animate;solve 3000");

    long trial = _i;
    for (bool failed = true; failed; trial += 2) {
        struct outcome outcome = run_host("lives_without_memory", trial, output);
        assert_status(outcome, 0);
        failed = strcmp(outcome.out, "1") == 0;
        const char *table = take_text("run.txt"), *stacks = take_text("run.folded");
        bool whole = strcmp(table, whole_table) == 0 && strcmp(stacks, whole_stacks) == 0;
        ck_assert_msg(whole || strstr(outcome.err, "memory") || strstr(table, "memory"),
                      "trial %ld lost something and does not say so", trial);
        ck_assert_int_eq(count_files(), 0);
    }
    ck_assert_int_gt(trial, 100);
}

static long most_bytes;

static bool within_the_limit(long number)
{
    (void)number;
    return spy.bytes < most_bytes;
}

/* Leaves room for so many tenths of a snapshot, which is mostly history.
 */
HOST(is_short_of_memory)
{
    use_scripted_clock();
    for (int i = 0; i < 60 * 200; i++) {
        const char loop[] = {(char)('A' + i % 60), 0};
        steptrace_iteration_begin(loop);
        script_step("solve", 1000 + i);
        steptrace_iteration_end(loop);
    }
    free(report_text("folded"));
    long held = spy.bytes;
    spy.peak_bytes = held;
    free(report_text("folded"));
    most_bytes = held + (spy.peak_bytes - held) * argument / 10;
    spy_ask_before_allocating(within_the_limit);
    return 0;
}

TEST_LOOP(the_figures_are_written_when_a_snapshot_or_its_printing_lacks_memory, 3)
{
    static const long tenths[] = {0, 9, 11};
    struct outcome outcome = run_host("is_short_of_memory", tenths[_i], "run.json");
    assert_status(outcome, 0);
    ck_assert_str_eq(outcome.err,
                     "steptrace: memory is short, so the report leaves out traces and history\n");
    assert_number(read_json("run.json"), "loops/Z/steps/solve/calls", 199);
    assert_contains(read_text("run.json"), "figures_only");
}
