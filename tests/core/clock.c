#include "record/clock.h"

#include "core/core.h"

/* No sleep and no tolerance in percent: the step lies between two readings of the system's clock,
 * and two others lie inside it. The slack is for reading both clocks at once. */
TEST(the_built_in_clock_agrees_with_the_systems)
{
    enum { SLACK_NS = 20000, SPAN_NS = 5000000 };
    steptrace_configure("output", "none");
    uint64_t before = steptrace_now_ns();
    STEPTRACE_ITERATION_BEGIN("sim");
    uint64_t start = steptrace_now_ns(), end = start;
    while (end - start < SPAN_NS)
        end = steptrace_now_ns();
    STEPTRACE_ITERATION_END("sim");
    uint64_t after = steptrace_now_ns();

    ck_assert_int_ge(steptrace_last_ns("sim", NULL), end - start - SLACK_NS);
    ck_assert_int_le(steptrace_last_ns("sim", NULL), after - before + SLACK_NS);
    assert_string(script_json(), "run/clock", st_counter_is_trusted() ? "counter" : "monotonic");
}

TEST(inline_records_add_up)
{
    steptrace_configure("output", "none");
    for (int i = 0; i < 1000; i++) {
        STEPTRACE_ITERATION_SCOPE("sim");
        for (int call = 0; call < (i == 500 ? 5000 : 3); call++) {
            STEPTRACE_BEGIN("a");
            STEPTRACE_NEXT("a", "b");
            STEPTRACE_ADD("n", 0.5);
            STEPTRACE_END("b");
        }
    }
    const cJSON *loop = loop_json("sim");
    assert_number(loop, "steps/b/calls", 998 * 3 + 5000);
    assert_number(loop, "values/n/total", (998 * 3 + 5000) * 0.5);
    assert_number(loop, "steps/0/total_ns",
                  json_number(loop, "steps/0/self_ns") + json_number(loop, "steps/a/total_ns") +
                      json_number(loop, "steps/b/total_ns"));
}
