#include "core/core.h"

TEST(an_early_return_spoils_only_its_iteration)
{
    script_start(1);
    ITERATIONS (i, "sim", 100) {
        steptrace_begin("io");
        script_now += 10;
        if (i != 3)
            steptrace_end("io");
        script_step("solve", 20);
    }
    const cJSON *loop = loop_json("sim");
    ck_assert_str_eq(problems_of(loop), "unclosed io x1 @3");
    ck_assert_str_eq(rows_of(loop), "0:sim 1:io 2:solve 1:solve");
    assert_number(loop, "steps/io/total_ns", 99 * 10 + 20);
    assert_number(loop, "steps/io/self_ns", 99 * 10);
    assert_number(loop, "steps/3/calls", 98);
}

TEST(crossed_ends_close_the_inner_step_and_ignore_the_late_end)
{
    script_start(0);
    ITERATIONS (i, "sim", 2) {
        steptrace_begin("A");
        steptrace_begin("B");
        script_now += 5;
        steptrace_end("A");
        script_now += 5;
        steptrace_end("B");
        script_step("C", 1);
    }
    const cJSON *loop = loop_json("sim");
    ck_assert_str_eq(problems_of(loop), "unclosed B x2 @0 unmatched_end B x2 @0");
    assert_number(loop, "steps/B/total_ns", 10);
    ck_assert_str_eq(records_of(json_at(loop, "traces/last")), ">A >B <B <A >C <C");
}

TEST(an_end_does_not_reach_out_of_its_iteration)
{
    script_start(0);
    ITERATIONS (i, "outer", 1) {
        steptrace_begin("A");
        ITERATIONS (j, "inner", 1) {
            steptrace_end("A");
            steptrace_pop();
        }
        steptrace_end("A");
    }
    ck_assert_str_eq(problems_of(loop_json("inner")),
                     "unmatched_end A x1 @0 unmatched_end null x1 @0");
    ck_assert_str_eq(problems_of(loop_json("outer")), "");
}

TEST(a_begin_ends_the_loops_open_iteration)
{
    script_start(0);
    for (int i = 0; i < 3; i++) {
        steptrace_iteration_begin("sim");
        steptrace_iteration_begin("inner");
        script_now += 10;
    }
    steptrace_iteration_end("sim");
    ck_assert_str_eq(problems_of(loop_json("sim")), "unclosed inner x3 @0 unclosed sim x2 @0");
    assert_number(loop_json("sim"), "steps/0/total_ns", 30);
    assert_number(loop_json("inner"), "iterations", 3);
}

TEST(a_mistake_outside_all_loops_is_shown_without_an_implicit_loop)
{
    script_start(0);
    steptrace_iteration_end("sim");
    ck_assert_int_eq(json_count(script_json(), "loops"), 0);
    ck_assert_str_eq(problems_of(script_json()), "unmatched_end sim x1 @0");
}

TEST(time_holds_still_while_the_clock_is_behind)
{
    script_start(0);
    script_now = 1000;
    ITERATIONS (i, "sim", 30) {
        steptrace_begin("step");
        script_now += i == 20 ? -150 : 100;
        steptrace_end("step");
    }
    const cJSON *loop = loop_json("sim");
    ck_assert_str_eq(problems_of(loop), "clock_backwards null x1 @20");
    assert_number(loop, "steps/step/total_ns", 29 * 100 - 150);
    assert_number(loop, "steps/step/call_ns/min", 0);
}
