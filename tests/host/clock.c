/* Hosts on machines whose counter cannot be trusted, or whose clock NTP is slewing. */
#include <time.h>

#include "host/host.h"
#include "host/spy.h"

static const char *const sources[] = {"kvm-clock\n", "hpet\n", "tsc-early\n", "", "tsc\n"};
enum { UNTRUSTED_SOURCES = 4, TSC = 4 };

static long long true_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Prints bounds on its step's time: the time spent inside it, and the time spent around it. */
HOST(has_a_clock_source)
{
    spy.clock_source = sources[argument];
    spy.slews = getenv("SLEW");
    long long inside = 0, start = true_ns();
    for (int i = 0; i < 20; i++) {
        STEPTRACE_SCOPE("spin");
        long long from = true_ns(), to;
        while ((to = true_ns()) < from + 1000000)
            continue;
        inside += to - from;
    }
    printf("[%lld, %lld]", inside, true_ns() - start);
    return 0;
}

static void assert_clock(int source, const char *clock)
{
    struct outcome outcome = run_host("has_a_clock_source", source, "run.json");
    assert_status(outcome, 0);
    const cJSON *json = read_json("run.json"), *bounds = json_parse(outcome.out);
    assert_string(json, "run/clock", clock);
    double total = json_number(json, "loops/program/steps/spin/total_ns");
    ck_assert_double_ge(total, 0.99 * json_number(bounds, "0"));
    ck_assert_double_le(total, 1.01 * json_number(bounds, "1"));
}

TEST(the_monotonic_clock_can_be_chosen)
{
    setenv("STEPTRACE_CLOCK", "monotonic", 1);
    assert_clock(TSC, "monotonic");
}

TEST(a_slew_does_not_stretch_the_monotonic_clock)
{
    setenv("SLEW", "yes", 1);
    assert_clock(0, "monotonic");
}

#ifdef __x86_64__
TEST(a_slew_does_not_stretch_the_counter)
{
    setenv("SLEW", "yes", 1);
    assert_clock(TSC, "counter");
}

TEST_LOOP(the_clock_falls_back_where_the_kernel_shuns_the_counter, UNTRUSTED_SOURCES)
{
    assert_clock(_i, "monotonic");
}

TEST(the_counter_is_used_where_the_kernel_uses_it)
{
    assert_clock(TSC, "counter");
}
#endif
