#include "core/core.h"

struct ending {
    steptrace_span span;
    uint64_t at;
};

static void *end_span(void *argument)
{
    const struct ending *ending = argument;
    script_now = ending->at;
    steptrace_span_end(ending->span);
    return NULL;
}

TEST(spans_overlap_beneath_the_step_in_which_they_began)
{
    script_start(1);
    ITERATIONS (i, "sim", 4) {
        steptrace_begin("post");
        steptrace_span send = steptrace_span_begin("send");
        script_now += 10;
        steptrace_span receive = steptrace_span_begin("receive");
        steptrace_end("post");
        script_step("compute", 100);
        steptrace_span_end(send);
        script_now += 5;
        steptrace_span_end(receive);
    }
    const cJSON *loop = loop_json("sim");
    ck_assert_str_eq(rows_of(loop), "0:sim 1:post 2:send 2:receive 1:compute");
    ck_assert_str_eq(problems_of(loop), "");
    assert_number(loop, "steps/send/calls", 3);
    assert_number(loop, "steps/send/iteration_ns/mean", 110);
    assert_number(loop, "steps/receive/call_ns/max", 105);
    assert_number(loop, "steps/post/self_ns", 30);
    assert_number(loop, "steps/sim/self_ns", 15);
}

TEST(a_span_ends_on_any_thread)
{
    script_start(1);
    ITERATIONS (i, "sim", 3) {
        for (uint64_t ns = 10; ns <= 30; ns += 10)
            run_thread(end_span, &(struct ending){steptrace_span_begin("task"), script_now + ns});
        script_now += 40;
    }
    const cJSON *loop = loop_json("sim");
    ck_assert_str_eq(problems_of(loop), "");
    assert_number(loop, "steps/task/calls", 6);
    assert_number(loop, "steps/task/iteration_ns/max", 60);
    assert_number(loop, "steps/task/call_ns/min", 10);
    ck_assert_ptr_null(json_find(loop, "steps/task/threads"));
    ck_assert_int_eq(json_count(script_json(), "loops"), 1);
}

static void *start_task(void *parent)
{
    static steptrace_span span;
    steptrace_begin_under(*(steptrace_parent *)parent, "tasks");
    span = steptrace_span_begin("task");
    steptrace_end("tasks");
    run_thread(end_span, &(struct ending){span, script_now + 7});
    return NULL;
}

/* The manual's recipe for task systems. */
TEST(a_worker_begins_a_span_under_a_parent)
{
    script_start(1);
    ITERATIONS (i, "sim", 3) {
        steptrace_parent parent = steptrace_here();
        run_thread(start_task, &parent);
    }
    ck_assert_str_eq(rows_of(loop_json("sim")), "0:sim 1:tasks 2:task");
    assert_number(loop_json("sim"), "steps/task/total_ns", 14);
}

TEST(a_span_that_outlasts_its_iteration_counts_in_calls_and_totals_only)
{
    steptrace_span span = {0};
    script_start(1);
    ITERATIONS (i, "sim", 4) {
        script_now += 10;
        steptrace_span_end(span);
        span = steptrace_span_begin("write");
        script_now += 1;
    }
    steptrace_span_end(span);
    const cJSON *loop = loop_json("sim");
    ck_assert_str_eq(problems_of(loop), "");
    assert_number(loop, "steps/write/calls", 3);
    assert_number(loop, "steps/write/total_ns", 11 + 11 + 1);
    assert_number(loop, "steps/write/iterations", 0);
    assert_number(loop, "steps/sim/self_ns", 33);
}

TEST(a_span_outside_loops_goes_to_the_implicit_loop)
{
    script_start(1);
    steptrace_span span = steptrace_span_begin("load");
    script_step("mesh", 20);
    run_thread(end_span, &(struct ending){span, 50});
    assert_number(loop_json("program"), "steps/load/total_ns", 50);
}

TEST(a_second_end_is_a_problem_and_no_call)
{
    script_start(0);
    ITERATIONS (i, "sim", 1) {
        steptrace_span span = steptrace_span_begin("task");
        steptrace_span_end(span);
        steptrace_span_end(span);
    }
    ck_assert_str_eq(problems_of(loop_json("sim")), "unmatched_end task x1 @0");
    assert_number(loop_json("sim"), "steps/task/calls", 1);
}

TEST(a_stale_or_made_up_span_records_nothing)
{
    script_start(0);
    steptrace_span stale = steptrace_span_begin("task");
    steptrace_reset();
    ITERATIONS (i, "sim", 1) {
        steptrace_span_end(stale);
        steptrace_span_end((steptrace_span){0});
        steptrace_span_end((steptrace_span){0x0123456789abcdef, 77, 5});
    }
    ck_assert_str_eq(rows_of(loop_json("sim")), "0:sim");
    ck_assert_int_eq(json_count(script_json(), "loops"), 1);
}

static void forget_a_span(void)
{
    script_start(0);
    steptrace_configure("output", "run.json,table");
    ITERATIONS (i, "sim", 5) {
        steptrace_span span = steptrace_span_begin("task");
        if (i != 2)
            steptrace_span_end(span);
    }
}

TEST(a_span_that_never_ends_is_reported_at_exit)
{
    enter_scratch_directory();
    run_to_exit(forget_a_span);
    const cJSON *loop = json_at(json_parse(file_text("run.json")), "loops/sim");
    ck_assert_str_eq(problems_of(loop), "unclosed task x1 @2");
    assert_string(loop, "problems/0/cause", "span_never_ended");
    assert_number(loop, "steps/task/calls", 4);
    assert_contains(file_text("stderr"), "iteration 2 or later");
}
