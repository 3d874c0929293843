/* Memory stays flat however long a host runs, measured as the peak of the bytes on its heap. */
#include "host/host.h"
#include "host/spy.h"
#include "host/workload.h"

/* The allocator rounds sizes as it finds room. */
enum { SLACK_BYTES = 512 };

/* Does a tenth of the work, and then the rest within the peak that the tenth reached. */
static void require_flat(void (*work)(long count), long count)
{
    use_scripted_clock();
    work(count / 10);
    long peak = spy.peak_bytes;
    work(count - count / 10);
    require(peak > 0 && spy.peak_bytes <= peak + SLACK_BYTES);
}

HOST(runs_for_long)
{
    require_flat(plain_iterations, argument);
    return 0;
}

TEST(a_million_iterations_take_no_more_memory)
{
    const cJSON *solve =
        json_at(run_clean_host("runs_for_long", 1000001), "loops/animate/steps/solve");
    assert_number(solve, "calls", 1e6);
    assert_number(solve, "total_ns", 1e9);
    assert_number(solve, "call_ns/stddev", 0);
}

HOST(reports_for_long)
{
    use_scripted_clock();
    fill_the_programs_trace();
    plain_iterations(1000);
    long held = spy.bytes;
    plain_iterations(9000);
    require(spy.bytes <= held + SLACK_BYTES);
    return 0;
}

TEST(windows_take_no_more_memory)
{
    setenv("STEPTRACE_INTERVAL", "10", 1);
    struct outcome outcome = run_host("reports_for_long", 0, "run.jsonl");
    assert_status(outcome, 0);
    ck_assert_int_ge(count_occurrences(read_text("run.jsonl"), "\n"), 999);
}

static void calls(long count)
{
    for (long i = 0; i < count; i++) {
        STEPTRACE_SCOPE("particle");
        script_now += 10;
    }
}

static void calls_in_one_iteration(long count)
{
    static bool begun;
    if (!begun)
        STEPTRACE_ITERATION_BEGIN("animate");
    begun = true;
    calls(count);
}

HOST(has_one_huge_iteration)
{
    require_flat(calls_in_one_iteration, 1000000);
    STEPTRACE_ITERATION_END("animate");
    return 0;
}

TEST(a_million_calls_in_one_iteration_take_no_more_memory)
{
    setenv("STEPTRACE_WARMUP", "0", 1);
    const cJSON *loop = json_at(run_clean_host("has_one_huge_iteration", 0), "loops/animate");
    assert_number(loop, "steps/particle/calls", 1e6);
    assert_number(loop, "steps/particle/total_ns", 1e7);
    assert_number(loop, "traces/last/dropped", 2e6 - json_count(loop, "traces/last/records"));
}

HOST(has_no_loop)
{
    require_flat(calls, 1000000);
    return 0;
}

TEST(a_million_calls_outside_any_loop_take_no_more_memory)
{
    assert_number(run_clean_host("has_no_loop", 0), "loops/program/steps/particle/calls", 1e6);
}

static void iterations_with_new_names(long count)
{
    static long serial;
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %ld", serial++);
        STEPTRACE_ITERATION_SCOPE("animate");
        script_step("solve", 1000);
        script_step(name, 10);
    }
}

/* The first tenth passes the limit on names. */
HOST(invents_names)
{
    require_flat(iterations_with_new_names, 700001);
    return 0;
}

TEST(a_new_name_in_each_iteration_takes_no_more_memory)
{
    const cJSON *loop = json_at(run_clean_host("invents_names", 0), "loops/animate");
    assert_number(loop, "steps/solve/total_ns", 7e8);
    assert_number(loop, "steps/animate/total_ns", 7.07e8);
    ck_assert_int_le(json_count(loop, "steps"), 16384);
    assert_string(loop, "problems/0/kind", "limit");
}

static void runs_with_resets(long count)
{
    for (long i = 0; i < count; i++) {
        plain_iterations(3);
        steptrace_begin("left open");
        steptrace_reset();
    }
}

HOST(resets_often)
{
    require_flat(runs_with_resets, 2000);
    plain_iterations(3);
    return 0;
}

TEST(resets_take_no_more_memory)
{
    assert_number(run_clean_host("resets_often", 0), "loops/animate/iterations", 2);
}
