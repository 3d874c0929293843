#include <stdlib.h>

#include "core/core.h"

TEST(ends_pair_up_past_the_depth_limit)
{
    enum { DEPTH = 100000 };
    script_start(0);
    ITERATIONS (i, "sim", 1) {
        for (int depth = 0; depth < DEPTH; depth++, script_now++)
            STEPTRACE_BEGIN("vcycle");
        for (int depth = 0; depth < DEPTH; depth++)
            STEPTRACE_END("vcycle");
        script_step("after", 5);
    }
    const cJSON *loop = loop_json("sim");
    ck_assert_str_eq(problems_of(loop), "limit null x99744 @0");
    assert_number(loop, "steps/256/self_ns", DEPTH - 255);
    assert_number(loop, "steps/after/depth", 1);
}

TEST(a_loop_records_on_top_of_any_number_of_leaked_steps)
{
    script_start(0);
    for (int leak = 0; leak < 5000; leak++)
        STEPTRACE_BEGIN("leaked");
    ITERATIONS (i, "sim", 3)
        script_step("solve", 5);
    assert_number(loop_json("sim"), "steps/solve/total_ns", 15);
}

TEST(a_trace_nests_within_the_limit_though_parents_start_anew)
{
    script_start(0);
    for (int depth = 0; depth < 300; depth++)
        steptrace_begin_under((steptrace_parent){0}, "task");
    for (int depth = 0; depth < 300; depth++)
        steptrace_pop();
    assert_number(loop_json("program"), "steps/task/calls", 300);
    assert_number(loop_json("program"), "traces/last/dropped", 2 * 44);
}

TEST(null_names_are_dropped_and_nesting_stays_right)
{
    script_start(0);
    ITERATIONS (i, "sim", 1) {
        steptrace_begin("outer");
        steptrace_begin(NULL);
        script_step("inside", 3);
        steptrace_end(NULL);
        steptrace_mark(NULL);
        steptrace_set(NULL, 1);
        steptrace_begin_on("kept", NULL);
        steptrace_end("kept");
        steptrace_iteration_begin(NULL);
        steptrace_iteration_end(NULL);
        steptrace_end("outer");
    }
    const cJSON *loop = loop_json("sim");
    ck_assert_str_eq(rows_of(loop), "0:sim 1:outer 2:kept");
    ck_assert_str_eq(problems_of(loop), "limit null x5 @0");
    assert_number(loop, "steps/outer/self_ns", 3);
}

TEST(names_are_copied_and_compared_whole)
{
    enum { LONGEST = 65536 };
    char *name = calloc(1, LONGEST + 2);
    memset(name, 'x', LONGEST);
    script_start(0);
    ITERATIONS (i, "sim", 1) {
        script_step(name, 1);
        name[LONGEST - 1] = 'y';
        script_step(name, 2);
        name[LONGEST] = 'z';
        script_step(name, 4);
    }
    free(name);
    const cJSON *loop = loop_json("sim");
    ck_assert_int_eq(json_count(loop, "steps"), 3);
    ck_assert_str_eq(json_string(loop, "steps/2/name") + LONGEST - 2, "xy");
    ck_assert_str_eq(problems_of(loop), "limit null x1 @0");
}

TEST(no_name_is_special)
{
    script_start(0);
    ITERATIONS (i, "sim", 1) {
        script_step("a/b", 1);
        steptrace_begin("a");
        script_step("b", 1);
        steptrace_end("a");
        steptrace_mark("a");
        script_step("", 1);
        script_step("\xff", 1);
        script_step("\xfe", 1);
    }
    ck_assert_str_eq(rows_of(loop_json("sim")), "0:sim 1:a/b 1:a 2:b 1:a 1: 1:\\xFF 1:\\xFE");
}

TEST(a_new_name_in_each_iteration_leaves_known_rows_exact)
{
    enum { COUNT = 70000 };
    script_start(0);
    ITERATIONS (i, "sim", COUNT) {
        char name[32];
        snprintf(name, sizeof name, "step %d", i);
        script_step("solve", 10);
        script_step(name, 1);
    }
    const cJSON *loop = loop_json("sim");
    ck_assert_int_eq(json_count(loop, "steps"), 16384);
    assert_number(loop, "steps/solve/total_ns", COUNT * 10);
    ck_assert_str_eq(problems_of(loop), "limit null x53618 @16382");
}

TEST(objects_do_not_use_up_the_names)
{
    script_start(0);
    ITERATIONS (i, "sim", 70000) {
        char object[32];
        snprintf(object, sizeof object, "body %d", i);
        steptrace_begin_on("solve", object);
        steptrace_end("solve");
    }
    ITERATIONS (i, "sim", 1)
        script_step("late", 1);
    ck_assert_str_eq(rows_of(loop_json("sim")), "0:sim 1:solve 1:late");
    assert_number(loop_json("sim"), "steps/solve/calls", 70000);
}

TEST(a_huge_iteration_drops_trace_records_and_no_statistics)
{
    script_start(1);
    ITERATIONS (i, "sim", 2)
        for (int call = 0; call < (i ? 100000 : 1); call++)
            script_step("cell", 1 + call % 3);
    const cJSON *loop = loop_json("sim");
    assert_number(loop, "steps/cell/calls", 100000);
    assert_number(loop, "steps/cell/total_ns", 199999);
    assert_number(loop, "steps/cell/call_ns/p50", 2);
    assert_number(loop, "traces/last/dropped", 200000 - 65536);
    ck_assert_int_eq(steptrace_last_ns("sim", "cell"), 199999);
}
