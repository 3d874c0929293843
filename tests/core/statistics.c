#include <float.h>
#include <math.h>

#include "core/core.h"

TEST(warm_up_stays_out_of_the_statistics)
{
    script_start(2);
    ITERATIONS (i, "sim", 5) {
        script_step(i < 2 ? "compile" : "solve", 100 * (i + 1));
        STEPTRACE_SET("n", i);
    }
    const cJSON *loop = loop_json("sim");
    assert_number(loop, "iterations", 3);
    assert_number(loop, "warmup_iterations", 2);
    assert_number(loop, "warmup_ns", 300);
    ck_assert_str_eq(rows_of(loop), "0:sim 1:solve");
    assert_number(loop, "steps/solve/call_ns/min", 300);
    assert_number(loop, "values/n/total", 9);
    assert_number(loop, "traces/last/iteration", 4);
}

TEST(a_loop_in_warm_up_is_listed_with_its_trace)
{
    script_start(1);
    ITERATIONS (i, "sim", 1)
        script_step("solve", 7);
    const cJSON *loop = loop_json("sim");
    assert_number(loop, "iterations", 0);
    ck_assert(cJSON_IsNull(json_at(loop, "steps/0/call_ns/mean")));
    ck_assert_str_eq(records_of(json_at(loop, "traces/last")), ">solve <solve");
}

TEST(calls_and_iterations_are_two_distributions)
{
    script_start(0);
    ITERATIONS (i, "sim", 4) {
        script_now += 5;
        for (int call = 0; call < i; call++)
            script_step("solve", 10);
    }
    const cJSON *row = json_at(loop_json("sim"), "steps/solve");
    assert_number(row, "calls", 6);
    assert_number(row, "iterations", 3);
    assert_number(row, "call_ns/stddev", 0);
    assert_number(row, "iteration_ns/mean", 20);
    assert_number(row, "iteration_ns/max", 30);
    assert_number(row, "start_ns", 5);
}

TEST(macros_and_functions_record_alike)
{
    script_start(0);
    {
        STEPTRACE_ITERATION_SCOPE("sim");
        STEPTRACE_SCOPE("outer");
        STEPTRACE_BEGIN("a");
        script_now += 3;
        STEPTRACE_NEXT("a", "b");
        STEPTRACE_MARK("b");
        STEPTRACE_ADD("v", 1);
        steptrace_add("v", 2);
        STEPTRACE_BYTES(UINT64_C(1) << 40);
        steptrace_next("b", "c");
        steptrace_pop();
        steptrace_begin_on("a", "liver");
        STEPTRACE_END("a");
    }
    const cJSON *loop = loop_json("sim");
    ck_assert_str_eq(records_of(json_at(loop, "traces/last")),
                     ">outer >a <a >b .b +v +v <b >c <c >a <a <outer");
    assert_string(loop, "traces/last/records/11/object", "liver");
    assert_number(loop, "steps/a/calls", 2);
    assert_number(loop, "steps/b/bytes", 0x1p40);
    assert_number(loop, "values/v/samples", 1);
    ck_assert_str_eq(problems_of(loop), "");
}

TEST(siblings_come_in_order_of_first_counted_appearance)
{
    script_start(1);
    ITERATIONS (i, "sim", 2) {
        script_step(i ? "second" : "first", 1);
        script_step(i ? "first" : "second", 1);
    }
    ck_assert_str_eq(rows_of(loop_json("sim")), "0:sim 1:second 1:first");
}

TEST(added_time_takes_nothing_from_its_parent)
{
    script_start(0);
    ITERATIONS (i, "sim", 1) {
        steptrace_add_time("device", 900);
        script_now += 100;
    }
    const cJSON *loop = loop_json("sim");
    assert_number(loop, "steps/0/self_ns", 100);
    assert_number(loop, "steps/device/total_ns", 900);
}

TEST(values_keep_their_variance_and_count_the_non_finite)
{
    static const double samples[] = {1e9 + 4, 1e9 + 7, NAN, 1e9 + 13, INFINITY, 1e9 + 16};
    script_start(0);
    ITERATIONS (i, "sim", 6) {
        STEPTRACE_SET("energy", samples[i]);
        STEPTRACE_SET("huge", i % 2 ? DBL_MAX : -DBL_MAX);
        STEPTRACE_ADD("overflow", DBL_MAX);
        STEPTRACE_ADD("overflow", DBL_MAX);
    }
    const cJSON *values = json_at(loop_json("sim"), "values");
    assert_number(values, "energy/stddev", sqrt(22.5));
    assert_number(values, "energy/non_finite", 2);
    assert_number(values, "energy/first_non_finite_iteration", 2);
    assert_number(values, "huge/stddev", DBL_MAX);
    assert_number(values, "overflow/non_finite", 6);
    ck_assert(cJSON_IsNull(json_at(values, "overflow/mean")));
}

TEST_LOOP(a_step_reads_the_same_across_a_power_of_two, 4)
{
    static const int powers[] = {32, 47, 53, 63};
    script_start(0);
    script_now = (UINT64_C(1) << powers[_i]) - 2050;
    ITERATIONS (i, "sim", 40)
        script_step("step", 100);
    const cJSON *row = json_at(loop_json("sim"), "steps/step");
    assert_number(row, "call_ns/min", 100);
    assert_number(row, "call_ns/max", 100);
}

TEST(an_inner_loop_is_a_row_of_the_outer_and_a_loop_of_its_own)
{
    script_start(1);
    ITERATIONS (i, "outer", 3)
        ITERATIONS (j, "newton", 4)
            script_step("solve", 10);
    ck_assert_str_eq(rows_of(loop_json("outer")), "0:outer 1:newton");
    assert_string(loop_json("outer"), "steps/1/kind", "loop");
    assert_number(loop_json("outer"), "steps/1/calls", 8);
    assert_number(loop_json("newton"), "iterations", 11);
    ck_assert_int_eq(json_count(script_json(), "loops"), 2);
}

TEST(work_outside_iterations_goes_to_the_implicit_loop)
{
    script_start(1);
    script_now = 1000;
    script_step("set up", 50);
    ITERATIONS (i, "program", 3)
        script_now += 10;
    STEPTRACE_ADD("bytes read", 5);
    script_json();
    STEPTRACE_ADD("bytes read", 6);

    const cJSON *loop = json_at(script_json(), "loops/1");
    ck_assert(cJSON_IsTrue(json_at(loop, "implicit")));
    ck_assert_str_eq(rows_of(loop), "0:program 1:set up 1:program");
    assert_number(loop, "iterations", 1);
    assert_number(loop, "steps/0/total_ns", 80);
    assert_number(loop, "steps/2/calls", 3);
    assert_number(loop, "values/0/max", 11);
}

TEST(the_five_slowest_traces_are_kept)
{
    script_start(1);
    ITERATIONS (i, "sim", 200) {
        script_step("solve", i == 0 ? 9999 : i % 37 == 5 ? 100 + i : 10);
        STEPTRACE_SET("i", i);
    }
    const cJSON *slowest = json_at(loop_json("sim"), "traces/slowest");
    ck_assert_int_eq(cJSON_GetArraySize(slowest), 5);
    assert_number(slowest, "0/iteration", 190);
    assert_number(slowest, "4/iteration", 42);
    assert_number(slowest, "4/records/1/t_ns", 142);
    assert_number(slowest, "4/records/2/value", 42);
}

TEST(last_ns_sums_a_name_and_counts_a_recursion_once)
{
    script_start(1);
    ck_assert_int_eq(steptrace_last_ns("sim", NULL), -1);
    for (int i = 0; i < 40; i++) {
        steptrace_iteration_begin("sim");
        steptrace_begin("cycle");
        script_step("cycle", i);
        steptrace_end("cycle");
        script_step(i == 20 ? "save" : "cycle", 100);
        steptrace_iteration_end("sim");
        ck_assert_int_eq(steptrace_last_ns("sim", "cycle"), i == 20 ? i : i + 100);
        ck_assert_int_eq(steptrace_last_ns("sim", "save"), i == 20 ? 100 : -1);
        ck_assert_int_eq(steptrace_last_ns("sim", NULL), i + 100);
    }
    ck_assert_int_eq(steptrace_last_ns("other", "cycle"), -1);
}

TEST(a_report_leaves_out_the_open_iteration_however_large)
{
    script_start(0);
    ITERATIONS (i, "sim", 2) {
        for (int call = 0; call < 10000; call++)
            script_step("cell", 1);
        if (i == 1)
            assert_number(loop_json("sim"), "steps/cell/calls", 10000);
    }
    assert_number(loop_json("sim"), "steps/cell/calls", 20000);
}

TEST(reset_forgets_open_iterations_and_warms_up_again)
{
    script_start(1);
    steptrace_meta("mesh", "fine");
    ITERATIONS (i, "old", 3)
        script_step("a", 1);
    steptrace_iteration_begin("sim");
    steptrace_reset();
    ITERATIONS (i, "sim", 3)
        script_step("b", 1);
    const cJSON *json = script_json();
    ck_assert_int_eq(json_count(json, "loops"), 1);
    assert_number(json, "loops/sim/iterations", 2);
    ck_assert_str_eq(problems_of(json_at(json, "loops/sim")), "");
    assert_string(json, "run/meta/mesh", "fine");
}

TEST(meta_is_replaced_and_removed)
{
    script_start(0);
    steptrace_meta("a", "1");
    steptrace_meta("b", "2");
    steptrace_meta("b", "3");
    steptrace_meta("a", NULL);
    steptrace_meta("never set", NULL);
    ck_assert_int_eq(json_count(script_json(), "run/meta"), 1);
    assert_string(script_json(), "run/meta/b", "3");
}
