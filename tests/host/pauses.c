/* Our own work is in no step, on a real clock. That clock is held still here, but for the host's
 * steps and for our allocations, which take a second each. */
#include "host/host.h"
#include "host/spy.h"

enum { ITERATIONS = 40, ROUNDS = 1000, SECOND = 1000000000 };

static bool take_a_second(long number)
{
    (void)number;
    spy.held_raw_ns += SECOND;
    return true;
}

static void iterate(void)
{
    STEPTRACE_ITERATION_SCOPE("time");
    STEPTRACE_SCOPE("solve");
    for (int round = 0; round < ROUNDS; round++) {
        STEPTRACE_ITERATION_SCOPE("cg");
        STEPTRACE_BEGIN("multiply");
        spy.held_raw_ns += 10;
        STEPTRACE_NEXT("multiply", "reduce");
        spy.held_raw_ns += 20;
        STEPTRACE_END("reduce");
    }
}

/* The buffer fills within each iteration. An argument adds the inner loop's reports. */
HOST(has_slow_allocations)
{
    spy.held_raw_ns = SECOND;
    steptrace_configure("clock", "monotonic");
    iterate();
    steptrace_reset();
    if (argument)
        steptrace_configure("interval", "cg=7777");
    spy_ask_before_allocating(take_a_second);
    for (int i = 0; i < ITERATIONS; i++)
        iterate();
    spy_ask_before_allocating(NULL);
    return 0;
}

TEST_LOOP(processing_and_reports_are_in_no_step, 2)
{
    assert_status(run_host("has_slow_allocations", _i, "run.json"), 0);
    const cJSON *json = read_json("run.json");
    assert_number(json, "loops/time/steps/0/call_ns/max", 30 * ROUNDS);
    assert_number(json, "loops/time/steps/solve/self_ns", 0);
    assert_number(json, "loops/time/traces/last/duration_ns", 30 * ROUNDS);
    assert_number(json, "loops/cg/steps/multiply/call_ns/max", 10);
    assert_number(json, "loops/cg/steps/reduce/call_ns/max", 20);
    ck_assert_double_ge(json_number(json, "run/worst_pause_ns"), SECOND);
}
