#include <stdlib.h>
#include <steptrace/profile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "core/core.h"
#include "runtime/pacing.h"
#include "runtime/private.h"

static void simulate(void)
{
    script_start(1);
    ITERATIONS (i, "sim", 25) {
        script_step("solve", 1000000 * (1 + i % 7));
        STEPTRACE_SET("residual", 1.0 / (i + 3));
    }
}

static void run_with(const char *output, const char *interval, void (*program)(void))
{
    setenv("STEPTRACE_OUTPUT", output, 1);
    setenv("STEPTRACE_INTERVAL", interval, 1);
    run_to_exit(program);
}

/* Each line of a jsonl file as its loops' "name:iterations", with a bar after it. */
static const char *windows_in(const char *path)
{
    static char text[512];
    FILE *out = fmemopen(text, sizeof text, "w");
    char *lines = strdup(file_text(path)), *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        for (const cJSON *loop = json_at(json_parse(line), "loops")->child; loop; loop = loop->next)
            fprintf(out, "%s:%.0f", json_string(loop, "name"), json_number(loop, "iterations"));
        fputc('|', out);
    }
    free(lines);
    fclose(out);
    return text;
}

TEST(the_default_is_one_table_on_standard_error)
{
    enter_scratch_directory();
    run_with("table", "", simulate);
    ck_assert_int_eq(occurrences(file_text("stderr"), "sim: 24 iterations"), 1);
}

TEST(windows_come_at_the_interval_and_the_table_adds_the_whole_run)
{
    enter_scratch_directory();
    run_with("run.jsonl,run.txt,sofa-ljson:sofa.json", "10", simulate);
    ck_assert_str_eq(windows_in("run.jsonl"), "sim:9|sim:10|sim:5|");
    assert_contains(file_text("run.txt"), "sim: 5 iterations");
    assert_contains(file_text("run.txt"), "sim: 24 iterations");
    const cJSON *sofa = json_parse(file_text("sofa.json"));
    ck_assert_int_eq(cJSON_GetArraySize(sofa), 3);
    assert_number(sofa, "25/TOTAL/Values/Num", 5);
}

TEST(no_empty_window_follows_the_last_full_one)
{
    enter_scratch_directory();
    run_with("run.jsonl", "25", simulate);
    ck_assert_str_eq(windows_in("run.jsonl"), "sim:24|");
}

TEST(the_whole_run_is_the_same_with_and_without_an_interval)
{
    enter_scratch_directory();
    run_with("plain.json", "", simulate);
    run_with("windows.json", "3", simulate);
    const cJSON *plain = json_parse(file_text("plain.json")),
                *windows = json_parse(file_text("windows.json"));
    ck_assert(cJSON_IsTrue(json_at(windows, "run/complete")));
    ck_assert(cJSON_Compare(json_at(plain, "loops"), json_at(windows, "loops"), 1));
    assert_number(windows, "loops/sim/values/0/stddev",
                  json_number(plain, "loops/sim/values/0/stddev"));
}

static void two_loops(void)
{
    script_start(0);
    for (int turn = 0; turn < 5; turn++) {
        ITERATIONS (j, "a", 1) {
        }
        ITERATIONS (j, "b", 1) {
        }
    }
}

TEST(an_interval_by_loop_closes_that_loops_window_alone)
{
    enter_scratch_directory();
    run_with("run.jsonl", "a=2", two_loops);
    ck_assert_str_eq(windows_in("run.jsonl"), "a:2|a:2|a:1b:5|");
}

static void only_begins(void)
{
    script_start(0);
    for (int i = 0; i < 5; i++)
        steptrace_iteration_begin("sim");
}

TEST(a_loop_that_only_begins_iterations_keeps_its_interval)
{
    enter_scratch_directory();
    run_with("run.jsonl", "2", only_begins);
    ck_assert_str_eq(windows_in("run.jsonl"), "sim:2|sim:2|sim:0|");
}

static void print_around_a_flush(void)
{
    fputs("before\n", stderr);
    simulate();
    steptrace_flush();
    fputs("after\n", stderr);
}

TEST(a_descriptors_name_writes_in_turn_with_the_host)
{
    enter_scratch_directory();
    run_with("sofa:/dev/stderr", "", print_around_a_flush);
    assert_contains(file_text("stderr"), "before\n==== sim ====");
    assert_contains(file_text("stderr"), "==== END ====\n\nafter\n");
}

static void ten_seconds(void)
{
    script_start(0);
    ITERATIONS (i, "sim", 10)
        script_step("solve", 1000000000);
}

static void no_loop(void)
{
    script_start(0);
    for (int i = 0; i < 10; i++)
        script_step("solve", 1000000000);
}

TEST(a_timed_interval_follows_the_recorders_clock)
{
    enter_scratch_directory();
    run_with("run.jsonl", "4s", ten_seconds);
    ck_assert_str_eq(windows_in("run.jsonl"), "sim:4|sim:4|sim:2|");
    run_with("run.jsonl", "4s", no_loop);
    ck_assert_str_eq(windows_in("run.jsonl"), "program:1|program:1|program:1|");
}

TEST(timed_reports_keep_to_their_share_of_the_run)
{
    struct st_pacing pacing = {.start_ns = 7000};
    /* The first is twice its share, so the second ends when both together are 5%. */
    ck_assert_uint_eq(st_pacing_add_timed(&pacing, 100, 8000, false), 7000 + 20 * 200 - 100);
    ck_assert_uint_eq(st_pacing_add_timed(&pacing, 100, 11000, false), 11000 + 1900);
    ck_assert_uint_eq(st_pacing_add_timed(&pacing, 100, 900000, false), 900000 + 1900);
    ck_assert_uint_eq(st_pacing_add_timed(&pacing, 100, 900100, true), 0);
}

TEST(an_interval_in_iterations_is_warned_of_once_it_passes_its_share)
{
    const uint64_t second = 1000000000;
    struct st_pacing pacing = {0};
    ck_assert(!st_pacing_add_counted(&pacing, second / 10, second / 5));
    ck_assert(!st_pacing_add_counted(&pacing, second - second / 10, 20 * second));
    ck_assert(st_pacing_add_counted(&pacing, second, 39 * second));
    ck_assert(!st_pacing_add_counted(&pacing, second, 40 * second));
}

TEST(flush_leaves_complete_files_of_an_incomplete_run)
{
    enter_scratch_directory();
    simulate();
    steptrace_configure("output", "run.json,sofa-ljson:sofa.json");
    ck_assert_int_eq(steptrace_flush(), 0);
    ck_assert(cJSON_IsFalse(json_at(json_parse(file_text("run.json")), "run/complete")));
    ck_assert_int_eq(cJSON_GetArraySize(json_parse(file_text("sofa.json"))), 1);
}

TEST(later_runs_append_under_one_header)
{
    enter_scratch_directory();
    run_with("+runs.csv", "", simulate);
    char *header = strndup(file_text("runs.csv"), 20);
    struct stat status;
    ck_assert(stat("runs.csv", &status) == 0 && truncate("runs.csv", status.st_size - 1) == 0);
    run_with("csv:+runs.csv", "", simulate);
    ck_assert_int_eq(occurrences(file_text("runs.csv"), header), 1);
    ck_assert_int_eq(occurrences(file_text("runs.csv"), "\n"), 5);
    run_with("runs.csv", "", simulate);
    ck_assert_int_eq(occurrences(file_text("runs.csv"), "\n"), 3);
    free(header);
}

TEST(an_unwritable_path_is_told_once_and_the_figures_are_not_lost)
{
    enter_scratch_directory();
    run_with("missing/run.json", "5", simulate);
    const char *said = file_text("stderr");
    ck_assert_int_eq(occurrences(said, "missing/run.json: No such file"), 1);
    assert_contains(said, "sim: 24 iterations");
}

TEST(a_link_is_written_through)
{
    enter_scratch_directory();
    run_with("real.json", "", no_loop);
    ck_assert_int_eq(symlink("real.json", "link.json"), 0);
    run_with("link.json", "", simulate);
    assert_contains(file_text("real.json"), "residual");
}

TEST(a_link_to_a_file_that_is_not_there_yet_is_written_through)
{
    enter_scratch_directory();
    ck_assert(mkdir("in", 0700) == 0 && symlink("in/next", "link.json") == 0 &&
              symlink("real.json", "in/next") == 0 && symlink("loop.json", "loop.json") == 0);
    run_with("link.json,loop.json", "", simulate);
    assert_contains(file_text("in/real.json"), "residual");
    assert_contains(file_text("stderr"), "loop.json: Too many levels");
}

static void print_many_lines(struct st_buffer *out, const void *line)
{
    for (int i = 0; i < 100000; i++)
        st_put(out, line);
    ck_assert_uint_lt(out->capacity, 20000);
}

TEST(a_file_can_be_printed_without_holding_its_text)
{
    struct st_claims claims = {0};
    struct st_error error;
    struct st_file_text text = {.print = print_many_lines, .argument = "line\n"};
    enter_scratch_directory();
    ck_assert_int_eq(st_file_write(&claims, "lines", ST_FILE_REPLACE, text, &error), 0);
    ck_assert_uint_eq(strlen(file_text("lines")), 500000);
    st_map_free(&claims.files);
}

TEST(a_path_can_name_the_host)
{
    char path[256] = "";
    enter_scratch_directory();
    run_with("json:%h", "", simulate);
    ck_assert_int_eq(gethostname(path, sizeof path - 1), 0);
    assert_string(json_parse(file_text(path)), "run/host", path);
}

TEST(rank_0_says_that_the_others_print_nothing_and_a_setting_lets_them)
{
    enter_scratch_directory();
    setenv("PMI_RANK", "0", 1);
    run_with("table", "", simulate);
    setenv("PMI_RANK", "1", 1);
    setenv("STEPTRACE_RANK", "None", 1);
    run_with("table", "", simulate);
    ck_assert_int_eq(occurrences(file_text("stderr"), "STEPTRACE_RANK=none"), 1);
    ck_assert_int_eq(occurrences(file_text("stderr"), "sim: 24 iterations"), 2);
}

TEST(ranks_get_a_file_each_and_only_the_first_prints)
{
    enter_scratch_directory();
    setenv("PMI_RANK", "3", 1);
    setenv("PMI_SIZE", "4", 1);
    run_with("table,run.trace.json,r%r-100%%.json", "", simulate);
    ck_assert_str_eq(file_text("stderr"), "");
    ck_assert_ptr_nonnull(file_text("run.rank3.trace.json"));
    ck_assert_ptr_nonnull(file_text("r3-100%.json"));
}

static void report_for_a_group(void)
{
    simulate();
    steptrace_configure("output", "named.json");
    steptrace_profile *profile = steptrace_profile_snapshot();
    steptrace_private_write_merged(profile, false);
    steptrace_private_mark_reported(true);
    steptrace_profile_free(profile);
}

TEST(a_group_of_ranks_adds_its_rank_only_to_a_name_from_the_launcher)
{
    enter_scratch_directory();
    setenv("PMI_RANK", "3", 1);
    run_with("shared.json", "", report_for_a_group);
    run_with("", "", report_for_a_group);
    ck_assert_ptr_nonnull(file_text("shared.rank3.json"));
    ck_assert_ptr_nonnull(file_text("named.json"));
}

static void stop_in_mid_iteration(void)
{
    script_start(0);
    steptrace_begin("main");
    ITERATIONS (i, "sim", 3) {
        script_step("solve", 10);
        if (i == 2)
            return;
    }
}

TEST(an_unfinished_iteration_is_left_out_and_counted)
{
    enter_scratch_directory();
    run_with("run.json", "", stop_in_mid_iteration);
    const cJSON *loops = json_at(json_parse(file_text("run.json")), "loops");
    assert_number(loops, "sim/steps/solve/calls", 2);
    assert_number(loops, "sim/unfinished_iterations", 1);
    ck_assert_str_eq(problems_of(json_at(loops, "program")), "unclosed main x1 @0");
}

TEST(switched_off_it_writes_nothing)
{
    enter_scratch_directory();
    setenv("STEPTRACE_ENABLE", "off", 1);
    run_with("table,run.json", "", simulate);
    ck_assert_ptr_null(file_text("run.json"));
    ck_assert_str_eq(file_text("stderr"), "");
}
