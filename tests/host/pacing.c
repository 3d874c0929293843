/* A host whose first report is far slower than the rest of its run. */
#include "host/host.h"
#include "host/spy.h"
#include "host/workload.h"

static bool stall_once(size_t *size) /* NOLINT(readability-non-const-parameter): the spy's type */
{
    (void)size;
    spy.may_write = NULL;
    return usleep(500000) == 0;
}

HOST(has_a_slow_report)
{
    use_scripted_clock();
    spy.may_write = stall_once;
    plain_iterations(100);
    return 0;
}

static void assert_windows_and_one_message(const char *interval, int windows, const char *message)
{
    setenv("STEPTRACE_INTERVAL", interval, 1);
    struct outcome outcome = run_host("has_a_slow_report", 0, "run.jsonl,run.json");
    assert_status(outcome, 0);
    ck_assert_int_eq(count_occurrences(read_text("run.jsonl"), "\n"), windows);
    ck_assert_int_eq(count_occurrences(outcome.err, "\n"), 1);
    assert_contains(outcome.err, message);
    assert_number(read_json("run.json"), "loops/animate/iterations", 99);
}

TEST(timed_reports_back_off_and_say_so_once)
{
    assert_windows_and_one_message("0.01ms", 2, "less often than the interval asks");
}

TEST(an_interval_in_iterations_is_obeyed_with_one_warning)
{
    assert_windows_and_one_message("10", 10, "An interval in iterations is obeyed");
}
