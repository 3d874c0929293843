/* Problems that name their cause: steps that change threads, overlap or re-enter, and lost work. */
#include "core/core.h"

static steptrace_parent parent;

static void begin_task(void)
{
    steptrace_begin_under(parent, "task");
}

static void end_task(void)
{
    steptrace_end("task");
}

TEST(a_step_that_changes_threads_gets_no_impossible_time)
{
    script_start(0);
    start_pool();
    ITERATIONS (i, "sim", 20) {
        parent = steptrace_here();
        /* The late end on the pool must not pair with a begin that it made iterations ago. */
        if (i % 10 == 2)
            on_pool(begin_task);
        else
            begin_task();
        script_now += 10;
        if (i % 10 == 8)
            on_pool(end_task);
        else
            end_task();
        script_now += 10;
    }
    on_pool(NULL);
    const cJSON *loop = loop_json("sim");
    ck_assert_double_le(json_number(loop, "steps/task/call_ns/max"), 20);
    assert_string(loop, "problems/0/cause", "other_thread");
    assert_contains(script_report("table"), "Use a span");
}

TEST(fibers_that_yield_in_a_step_are_told_to_use_spans)
{
    script_start(0);
    ITERATIONS (i, "sim", 3) {
        steptrace_begin("fiber a");
        steptrace_begin("fiber b");
        steptrace_end("fiber a");
        steptrace_end("fiber b");
    }
    assert_string(loop_json("sim"), "problems/0/cause", "overlap");
    assert_contains(script_report("table"), "Use a span");
}

TEST(a_forgotten_or_misspelt_end_is_given_no_cause)
{
    script_start(0);
    ITERATIONS (i, "sim", 3) {
        steptrace_begin("solve");
        steptrace_end("slove");
    }
    assert_lacks(script_report("json"), "\"cause\"");
    assert_lacks(script_report("table"), "span");
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void advance(int level)
{
    STEPTRACE_ITERATION_SCOPE("time");
    script_step("solve", 3);
    if (!level) {
        STEPTRACE_SCOPE("sub-model");
        advance(1);
        advance(1);
    }
}

TEST(a_loop_that_is_entered_again_is_told_to_take_another_name)
{
    script_start(1);
    for (int i = 0; i < 5; i++)
        advance(0);
    ck_assert_str_eq(problems_of(loop_json("time")),
                     "unclosed sub-model x5 @0 unclosed time x5 @0");
    assert_string(loop_json("time"), "problems/sub-model/cause", "reentered");
    assert_string(loop_json("time"), "problems/time/cause", "reentered");
    const char *table = script_report("table");
    assert_contains(table, "give the inner one another name");
    assert_lacks(table, "left open");
    assert_lacks(table, "while not open");
}

static void do_item(void)
{
    script_step("item", 1);
}

static void do_task(void)
{
    begin_task();
    end_task();
}

/* The pool keeps a step open for its life, or keeps the parent. */
TEST_LOOP(work_under_a_parent_from_warmup_is_not_lost_in_silence, 2)
{
    script_start(1);
    start_pool();
    ITERATIONS (i, "sim", 10) {
        script_now += 10;
        if (!i)
            parent = steptrace_here();
        if (!i && _i)
            on_pool(begin_task);
        on_pool(_i ? do_item : do_task);
        script_now += 10;
    }
    if (_i)
        on_pool(end_task);
    on_pool(NULL);
    ck_assert_str_eq(problems_of(loop_json("sim")), "limit null x9 @0");
    assert_string(loop_json("sim"), "problems/0/cause", "warmup_parent");
    assert_contains(script_report("table"), "a fresh steptrace_here()");
    assert_contains(script_report("prometheus"), "cause=\"warmup_parent\"");
}

TEST(work_within_warmup_is_no_problem)
{
    script_start(2);
    start_pool();
    ITERATIONS (i, "sim", 4) {
        parent = steptrace_here();
        on_pool(do_task);
    }
    on_pool(NULL);
    ck_assert_str_eq(problems_of(loop_json("sim")), "");
    assert_number(loop_json("sim"), "steps/task/calls", 2);
}
