#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "core/core.h"
#include "runtime/state.h"

static void three_iterations(void)
{
    ITERATIONS (i, "sim", 3)
        script_step("solve", 1000);
}

TEST(the_environment_overrides_code_and_the_command_line_both)
{
    setenv("STEPTRACE_WARMUP", "2", 1);
    script_start(0);
    three_iterations();
    assert_number(loop_json("sim"), "warmup_iterations", 2);

    char *argv[] = {"sim", "-v", "--steptrace-warmup=3", "mesh", "--", "--steptrace-level=2", NULL};
    int argc = 6;
    ck_assert_int_eq(steptrace_parse_args(&argc, argv), 0);
    ck_assert_int_eq(argc, 5);
    ck_assert_str_eq(argv[2], "mesh");
    ck_assert_str_eq(argv[4], "--steptrace-level=2");
    ck_assert_ptr_null(argv[5]);
    steptrace_reset();
    three_iterations();
    assert_number(loop_json("sim"), "warmup_iterations", 3);
}

static const char *const as_typed[][2] = {
    {" Warmup ", " 2\r"},
    {"WARMUP", "\"2\""},
    {"warmup", "2.0"},
    {"cpu-time", "Yes"},
    {"unit", " MS "},
    {"unit", "\u00b5s"},
    {"interval", "1e3"},
    {"interval", "2.5 min"},
    {"interval", " a = 10 , b=1, "},
    {"enable", "OFF"},
    {"output", " Table , TRACE: - ,"},
    {"clock", "Monotonic"},
};

TEST_LOOP(settings_are_taken_as_people_type_them, sizeof as_typed / sizeof *as_typed)
{
    enter_scratch_directory();
    errno = EDOM;
    ck_assert_msg(steptrace_configure(as_typed[_i][0], as_typed[_i][1]) == 0, "%s",
                  steptrace_error());
    ck_assert_int_eq(errno, EDOM);
    ck_assert_str_eq(file_text("stderr"), "");
}

static const char *const bad[][3] = {
    {"warmup", "-1", "whole number"},
    {"warmup", "3x", "\"3x\""},
    {"warmup", "1.5", "whole number"},
    {"warmup", "nan", "whole number"},
    {"warmup", "", "whole number"},
    {"warmup", NULL, "no value"},
    {"wamrup", "1", "enable, output"},
    {"unit", "weeks", "h-min-sec"},
    {"interval", "1,000", "30s"},
    {"interval", "0,5s", "30s"},
    {"interval", "a=", "30s"},
    {"echo", "maybe", "on or off"},
    {"output", "tabel", "table, trace"},
    {"output", "jsn:run.json", "\"jsn\""},
    {"output", "run.xml", ".json"},
    {"output", "+run.json", "jsonl"},
    {"output", "json:", "no file"},
    {"output", "a.json,csv:a.json", "both"},
    {"budget", "16.7", "16.7 needs a unit, as in 16.7ms for a time or 16.7Hz"},
    {"budget", "sim=60", "60 needs a unit"},
    {"budget", "16,7 ms", "decimal point"},
    {"budget", "0Hz", "60Hz"},
    {"budget", "-1ms", "16.7ms"},
    {"budget", "fast", "16.7ms"},
    {"waits", ",", "step names"},
    {"first_iteration", "-1", "whole number"},
    {"first_iteration", "1,000", "whole number"},
    {"meta", "mesh", "KEY=VALUE"},
    {"meta", "=fine", "KEY=VALUE"},
    {"meta", "mesh=fine,cells=64,64", "cells=\"64,64\""},
};

TEST_LOOP(a_bad_setting_gets_one_message_and_changes_nothing, sizeof bad / sizeof *bad)
{
    enter_scratch_directory();
    script_start(1);
    ck_assert_int_eq(steptrace_configure(bad[_i][0], bad[_i][1]), -1);
    ck_assert_int_eq(errno, EINVAL);
    assert_contains(steptrace_error(), bad[_i][0]);
    assert_contains(steptrace_error(), bad[_i][2]);
    ck_assert_int_eq(occurrences(file_text("stderr"), "\n"), 1);
    three_iterations();
    assert_number(loop_json("sim"), "warmup_iterations", 1);
    ck_assert_int_eq(json_count(script_json(), "run/meta"), 0);
}

static const struct {
    const char *text;
    uint64_t ns;
} budgets[] = {
    {"16.7ms", 16700000},         {" 16.7 ms\r", 16700000}, {"'16.7 MS'", 16700000},
    {"60Hz", 16666667},           {"\"60 fps\"", 16666667}, {"1 kHz", 1000000},
    {"250 \u00b5s", 250000},      {"2 msec", 2000000},      {"1s, sim = \"50 FPS\"", 20000000},
    {"1s,other=1ms", 1000000000}, {"1s,sim=none", 0},       {"0", 0},
};

TEST_LOOP(a_budget_is_a_time_or_a_rate, ST_COUNT(budgets))
{
    enter_scratch_directory();
    ck_assert_int_eq(steptrace_configure("budget", budgets[_i].text), 0);
    ck_assert_uint_eq(st_by_loop_meet(&st_runtime.settings.budget, "sim"), budgets[_i].ns);
}

TEST_LOOP(the_first_iteration_may_have_any_number, 3)
{
    setenv("STEPTRACE_FIRST_ITERATION", (char *[]){"1000", " '1e3' ", "7, sim = 1000"}[_i], 1);
    script_start(1);
    three_iterations();
    assert_number(loop_json("sim"), "traces/last/iteration", 1002);
    assert_number(loop_json("sim"), "warmup_iterations", 1);
}

TEST_LOOP(waits_are_listed_with_or_without_quotes, 3)
{
    const char *texts[] = {" halo ,'copy<a, b>',", "\"halo\", \"copy<a, b>\"",
                           "\"halo,'copy<a, b>'\""};
    enter_scratch_directory();
    ck_assert_int_eq(steptrace_configure("waits", texts[_i]), 0);
    ck_assert_uint_eq(st_runtime.settings.waits.count, 2);
    ck_assert_str_eq(st_runtime.settings.waits.items[0].name, "halo");
    ck_assert_str_eq(st_runtime.settings.waits.items[1].name, "copy<a, b>");
}

TEST(meta_adds_up_and_the_later_source_wins_key_by_key)
{
    setenv("STEPTRACE_META", " mesh = very fine, cells=\"64,64\", flags=-DN=3, note=, who=it's me,",
           1);
    script_start(1);
    steptrace_meta("mesh", "coarse");
    steptrace_meta("cells", NULL);
    steptrace_meta("commit", "abc");
    ck_assert_int_eq(steptrace_configure("meta", "'solver=cg'"), 0);
    char *argv[] = {"sim", "--steptrace-meta=who=you", "--steptrace-meta=run=2", NULL};
    ck_assert_int_eq(steptrace_parse_args(&(int){3}, argv), 0);
    char *meta = cJSON_PrintUnformatted(json_at(script_json(), "run/meta"));
    ck_assert_str_eq(
        meta, "{\"cells\":\"64,64\",\"commit\":\"abc\",\"flags\":\"-DN=3\",\"mesh\":\"very fine\","
              "\"note\":\"\",\"run\":\"2\",\"solver\":\"cg\",\"who\":\"you\"}");
    cJSON_free(meta);
}

static void wait_in_warm_up_and_outside_loops(void)
{
    script_start(1);
    ITERATIONS (i, "sim", 3)
        script_step(i ? "solve" : "barrier", 1000);
    script_step("gather", 1000);
}

TEST(a_waiting_step_that_never_ran_is_named_at_exit)
{
    enter_scratch_directory();
    setenv("STEPTRACE_WAITS", "barrier,vsinc,gather", 1);
    run_to_exit(wait_in_warm_up_and_outside_loops);
    assert_contains(file_text("stderr"), "steptrace: the setting waits names \"vsinc\", but no "
                                         "step of that name ran; the steps seen are ");
    assert_contains(file_text("stderr"), "\"solve\"");
    ck_assert_int_eq(occurrences(file_text("stderr"), "\n"), 1);
}

TEST(a_misspelt_variable_is_named_and_an_empty_one_is_unset)
{
    enter_scratch_directory();
    setenv("STEPTRACE_OUPUT", "json", 1);
    setenv("STEPTRACE_LEVEL", "", 1);
    setenv("STEPTRACE_ROOT", "/opt", 1);
    script_start(1);
    assert_contains(file_text("stderr"), "STEPTRACE_OUPUT");
    ck_assert_int_eq(occurrences(file_text("stderr"), "\n"), 1);
}

TEST_LOOP(every_setting_has_help_and_takes_its_default_as_an_option, ST_SETTINGS)
{
    const struct st_setting *setting = &st_setting_table[_i];
    char option[128];
    snprintf(option, sizeof option, "--steptrace-%s=", setting->key);
    assert_contains(steptrace_help(), option);
    assert_contains(steptrace_help(), " prometheus\n");

    enter_scratch_directory();
    st_append_text(option, sizeof option, "%s", setting->default_text);
    ck_assert_int_eq(steptrace_parse_args(&(int){2}, (char *[]){"sim", option, NULL}), 0);
    ck_assert_int_eq(st_runtime.settings.sources[_i], ST_FROM_COMMAND_LINE);
}

TEST(a_loop_has_its_last_named_value_or_else_the_plain_one)
{
    struct st_by_loop setting = {0};
    st_parser *count = st_count_setting.parse;
    char text[] = "7, a=1, x=y = 2, a=3";
    ck_assert(st_by_loop_parse(text, &setting, count, count, &(struct st_error){0}));
    ck_assert_uint_eq(st_by_loop_meet(&setting, "a"), 3);
    ck_assert_uint_eq(st_by_loop_meet(&setting, "x=y"), 2);
    ck_assert_uint_eq(st_by_loop_meet(&setting, "b"), 7);
    st_by_loop_release(&setting);
}

TEST_LOOP(steps_are_recorded_up_to_the_level, 3)
{
    static const char *const rows[] = {"0:sim", "0:sim 1:plain", "0:sim 1:plain 2:fine"};
    setenv("STEPTRACE_LEVEL", (char[]){(char)('0' + _i), 0}, 1);
    /* The very first call, which is what reads the level. */
    STEPTRACE_SCOPE_AT(3, "never");
    script_start(0);
    ITERATIONS (i, "sim", 1) {
        STEPTRACE_SCOPE("plain");
        STEPTRACE_BEGIN_AT(2, "fine");
        steptrace_end_at(2, "fine");
    }
    ck_assert_str_eq(rows_of(loop_json("sim")), rows[_i]);
    ck_assert_str_eq(problems_of(loop_json("sim")), "");
}

TEST(a_loop_that_is_left_out_records_nothing)
{
    script_start(0);
    steptrace_configure("enable", "inner, sim");
    script_step("set up", 1);
    ITERATIONS (i, "sim", 1) {
        ck_assert(steptrace_active());
        ITERATIONS (j, "other", 1) {
            ck_assert(!steptrace_active());
            STEPTRACE_SET("hidden", 1);
            steptrace_end("stray");
            ITERATIONS (k, "inner", 1)
                script_step("solve", 5);
        }
    }
    ck_assert_int_eq(json_count(script_json(), "loops"), 2);
    ck_assert_str_eq(rows_of(loop_json("sim")), "0:sim");
    ck_assert_str_eq(problems_of(loop_json("sim")), "");
    assert_number(loop_json("inner"), "steps/solve/total_ns", 5);
}

TEST(switching_off_in_an_iteration_does_not_stretch_it)
{
    script_start(0);
    ITERATIONS (i, "sim", 1)
        steptrace_configure("enable", "off");
    int evaluated = 0;
    STEPTRACE_SET("value", ++evaluated);
    ck_assert_int_eq(evaluated, 1);
    ck_assert(!steptrace_active());
    script_now += 1000000;
    steptrace_configure("enable", "on");
    three_iterations();
    assert_number(loop_json("sim"), "steps/0/total_ns", 3000);
    assert_number(loop_json("sim"), "unfinished_iterations", 1);
}

TEST(echo_prints_each_step_as_it_ends)
{
    enter_scratch_directory();
    script_start(0);
    steptrace_configure("echo", "on");
    steptrace_configure("unit", "us");
    ITERATIONS (i, "sim", 1) {
        script_step("red\033[31m", 2000);
        ck_assert_str_eq(file_text("stderr"), "steptrace:   red\\x1B[31m: 2.000 us\n");
    }
    assert_contains(file_text("stderr"), "sim, iteration 0: 2.000 us\n");
}

TEST(cpu_time_is_there_only_when_asked_for)
{
    script_start(0);
    three_iterations();
    ck_assert_ptr_null(json_find(loop_json("sim"), "steps/solve/cpu_ns"));
    steptrace_configure("cpu_time", "on");
    three_iterations();
    ck_assert_double_le(json_number(loop_json("sim"), "steps/solve/cpu_ns"),
                        json_number(loop_json("sim"), "steps/0/cpu_ns"));
}

TEST(cpu_time_holds_what_a_step_has_used)
{
    script_start(0);
    steptrace_configure("cpu_time", "on");
    steptrace_iteration_begin("sim");
    steptrace_begin("solve");
    for (clock_t start = clock(); clock() - start <= CLOCKS_PER_SEC / 500;)
        continue;
    steptrace_end("solve");
    steptrace_iteration_end("sim");
    ck_assert_double_ge(json_number(loop_json("sim"), "steps/solve/cpu_ns"), 2e6);
}

TEST(the_clock_changes_only_before_the_first_record)
{
    enter_scratch_directory();
    ck_assert_int_eq(steptrace_configure("clock", "monotonic"), 0);
    STEPTRACE_MARK("started");
    script_start(0);
    assert_contains(file_text("stderr"), "before the first record");
    assert_string(script_json(), "run/clock", "monotonic");
    steptrace_reset();
    script_start(0);
    script_now = 42;
    assert_string(script_json(), "run/clock", "caller");
    ck_assert_uint_eq(steptrace_now_ns(), 42);
}

static void two_loops_and_a_reset(void)
{
    script_start(0);
    ITERATIONS (i, "early", 1) {
    }
    steptrace_reset();
    three_iterations();
    ITERATIONS (i, "render", 1) {
    }
}

TEST(a_loop_that_a_setting_names_and_that_never_runs_is_named_at_exit)
{
    enter_scratch_directory();
    setenv("STEPTRACE_ENABLE", "simm,render,early,program", 1);
    setenv("STEPTRACE_INTERVAL", "solve=2,render=5", 1);
    run_to_exit(two_loops_and_a_reset);
    ck_assert_str_eq(file_text("stderr"),
                     "steptrace: the setting enable names \"simm\", but no loop of that name ran; "
                     "the loops seen are \"sim\", \"render\"\n"
                     "steptrace: the setting interval names \"solve\", but no loop of that name "
                     "ran; the loops seen are \"sim\", \"render\"\n");
}

static uint64_t read_argument(void *argument)
{
    return *(const uint64_t *)argument;
}

/* The thread had seen that the clock was the caller's just before another took that away. */
TEST(a_thread_that_is_late_for_a_change_of_clock_calls_a_whole_one)
{
    static uint64_t first = 1, second = 2;
    steptrace_set_clock(read_argument, &first);
    steptrace_set_clock(read_argument, &second);
    steptrace_set_clock(NULL, NULL);
    ck_assert_uint_eq(st_runtime.clock.caller_now(st_runtime.clock.caller_argument), 2);
}

TEST(a_list_that_outgrows_its_array_is_cut)
{
    char list[8] = "";
    for (int i = 0; i < 3; i++)
        st_append_text(list, sizeof list, "%s", "abcde");
    ck_assert_str_eq(list, "abcdeab");
}
