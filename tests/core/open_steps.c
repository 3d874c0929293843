/* Reports while steps and iterations are open. */
#include <stdlib.h>

#include "core/core.h"

/* 1,000 ns so far: 50 in main itself, 400 of setup, five iterations of 100, and half of a sixth. */
static void run_into_an_iteration(void)
{
    script_start(1);
    steptrace_begin("main");
    script_now += 50;
    script_step("setup", 400);
    ITERATIONS (i, "sim", 5)
        script_step("solve", 100);
    steptrace_iteration_begin("sim");
    script_step("solve", 50);
}

TEST(open_steps_count_so_far)
{
    run_into_an_iteration();
    const cJSON *program = loop_json("program");
    assert_number(program, "steps/main/calls", 1);
    assert_number(program, "steps/main/open_calls", 1);
    assert_number(program, "steps/main/total_ns", 1000);
    assert_number(program, "steps/main/self_ns", 50);
    assert_number(program, "steps/sim/total_ns", 550);
    assert_number(program, "steps/program/self_ns", 0);
    ck_assert_ptr_null(json_find(program, "steps/setup/open_calls"));
    ck_assert_str_eq(problems_of(program), "");
    assert_number(loop_json("sim"), "iterations", 4);
    assert_number(loop_json("sim"), "unfinished_iterations", 1);
}

TEST_LOOP(a_report_leaves_no_trace_in_later_ones, 2)
{
    run_into_an_iteration();
    script_json();
    if (_i)
        steptrace_flush();
    script_now += 50;
    steptrace_iteration_end("sim");
    steptrace_end("main");
    const cJSON *program = loop_json("program");
    assert_number(program, "steps/main/calls", 1);
    assert_number(program, "steps/main/call_ns/min", 1050);
    assert_number(program, "steps/main/self_ns", 50);
    assert_number(program, "steps/sim/calls", 6);
    ck_assert_ptr_null(json_find(program, "steps/main/open_calls"));
    assert_number(loop_json("sim"), "unfinished_iterations", 0);
}

static double sum_of_stacks(const char *text)
{
    double sum = 0;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        sum += strtod(memrchr(text, ' ', end - text), NULL);
    return sum;
}

TEST(self_times_add_up_to_the_whole)
{
    run_into_an_iteration();
    ck_assert_double_eq(sum_of_stacks(script_report("folded")), 1000);
    steptrace_configure("unit", "ns");
    const char *flat = script_report("flat");
    assert_contains(flat, "so far: 1000 ns\n");
    double sum = 0;
    for (const char *line = strstr(flat, "per call\n"); (line = strchr(line, '\n'));) {
        const char *percent = strchr(++line, '%');
        if (percent)
            sum += strtod(memrchr(line, ' ', percent - line), NULL);
    }
    ck_assert_double_eq(sum, 100);
}

TEST(a_loop_in_warmup_is_in_the_stacks_once)
{
    script_start(9);
    steptrace_begin("main");
    ITERATIONS (i, "sim", 3)
        script_step("solve", 100);
    ck_assert_str_eq(script_report("folded"), "program;main [open];sim [loop] 300\n");
}

TEST(the_formats_mark_what_is_open)
{
    run_into_an_iteration();
    const char *table = script_report("table");
    assert_contains(table, "  main (open) ");
    assert_contains(table, "    sim (loop, open) ");
    assert_contains(table, "2 calls are still open, and count so far.");
    assert_contains(table, "1 unfinished iteration is left out.");
    assert_contains(script_report("flat"), "step, open");
    assert_contains(script_report("markdown"), "main | step, open |");
    assert_contains(script_report("csv"), "/main/open_calls\",\"open_calls\",quantity,2,1,1,1,");
    assert_contains(script_report("folded"),
                    "program;main [open] 50\nprogram;main [open];setup 400\n");
    assert_contains(script_report("prometheus"), "steptrace_step_open_calls{");
}

TEST(each_window_has_its_part_of_a_long_call)
{
    enter_scratch_directory();
    script_start(0);
    steptrace_configure("output", "windows.jsonl");
    steptrace_begin("main");
    for (uint64_t window = 1; window <= 3; window++) {
        script_now += window;
        script_step("work", 10 * window);
        if (window == 3)
            steptrace_end("main");
        steptrace_flush();
    }
    char *lines = strdup(file_text("windows.jsonl")), *rest = lines;
    for (int window = 1; window <= 3; window++) {
        const cJSON *program = json_at(json_parse(strsep(&rest, "\n")), "loops/program");
        assert_number(program, "steps/program/total_ns", 11 * window);
        assert_number(program, "steps/main/total_ns", 11 * window);
        assert_number(program, "steps/main/self_ns", window);
        ck_assert_int_eq(json_find(program, "steps/main/open_calls") != NULL, window < 3);
    }
    free(lines);
    assert_number(loop_json("program"), "steps/main/calls", 1);
    assert_number(loop_json("program"), "steps/main/total_ns", 66);
}

static void *report_from_elsewhere(void *unused)
{
    assert_number(loop_json("program"), "steps/main/total_ns", 1000);
    assert_number(loop_json("sim"), "unfinished_iterations", 1);
    return unused;
}

TEST(another_threads_report_has_them_too)
{
    run_into_an_iteration();
    run_thread(report_from_elsewhere, NULL);
}
