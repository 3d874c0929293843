/* Hosts that record before main, after it, or as they leave in a hurry. */
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include "host/host.h"
#include "host/spy.h"
#include "host/workload.h"

enum { HOST_STATUS = 7 };

static bool records_at_the_edges;

/* glibc gives constructors the arguments of main. */
__attribute__((constructor)) static void before_main(int argc, char **argv)
{
    records_at_the_edges = argc > 1 && strcmp(argv[1], "edges") == 0;
    if (records_at_the_edges)
        script_step("constructor", 0);
}

__attribute__((destructor)) static void after_main(void)
{
    if (records_at_the_edges)
        script_step("destructor", 0);
}

static void at_exit(void)
{
    script_step("atexit", 0);
}

HOST(edges)
{
    atexit(at_exit);
    return HOST_STATUS;
}

TEST(constructors_destructors_and_atexit_all_record)
{
    struct outcome outcome = run_host("edges", 0, "run.json");
    assert_status(outcome, HOST_STATUS);
    const cJSON *steps = json_at(read_json("run.json"), "loops/program/steps");
    assert_number(steps, "constructor/calls", 1);
    assert_number(steps, "atexit/calls", 1);
    assert_number(steps, "destructor/calls", 1);
}

static ssize_t record_while_flushing(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    plain_iterations(5000);
    script_step("a new name", 0);
    steptrace_flush();
    return write(STDOUT_FILENO, bytes, size);
}

/* The C library flushes its streams after the last destructor has run. */
HOST(records_after_the_report)
{
    plain_iterations(4);
    FILE *late = fopencookie(NULL, "w", (cookie_io_functions_t){.write = record_while_flushing});
    require(late && fputs("survived", late) >= 0);
    return HOST_STATUS;
}

TEST(records_after_the_report_do_no_harm)
{
    struct outcome outcome = run_host("records_after_the_report", 0, "run.json");
    assert_status(outcome, HOST_STATUS);
    ck_assert_str_eq(outcome.out, "survived");
    ck_assert(cJSON_IsTrue(json_at(read_json("run.json"), "run/complete")));
}

HOST(exits_in_an_iteration)
{
    use_scripted_clock();
    plain_iterations(4);
    STEPTRACE_ITERATION_BEGIN("animate");
    script_step("solve", 5000);
    STEPTRACE_BEGIN("solve");
    exit(HOST_STATUS);
}

TEST(an_unfinished_iteration_is_left_out_and_mentioned)
{
    struct outcome outcome = run_host("exits_in_an_iteration", 0, "table,run.json");
    assert_status(outcome, HOST_STATUS);
    assert_contains(outcome.err, "unfinished");
    const cJSON *loop = json_at(read_json("run.json"), "loops/animate");
    assert_number(loop, "iterations", 3);
    assert_number(loop, "steps/solve/total_ns", 3000);
}

static void exit_on_signal(int number)
{
    (void)number;
    exit(HOST_STATUS); /* NOLINT(bugprone-signal-handler): unsafe, and yet hosts do it */
}

HOST(exits_on_a_timer)
{
    plain_iterations(10000);
    signal(SIGVTALRM, exit_on_signal);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 1 + argument}, NULL);
    plain_iterations(LONG_MAX);
    return 0;
}

/* The signal may catch the library halfway through a change, and it must then say so. */
static void assert_reported_or_excused(struct outcome outcome)
{
    assert_status(outcome, HOST_STATUS);
    if (strncmp(outcome.err, "steptrace: ", strlen("steptrace: ")) != 0)
        assert_string(json_parse(outcome.out), "format", "steptrace");
}

TEST(exit_from_a_signal_handler_at_any_moment)
{
    for (int i = 0; i < 10; i++)
        assert_reported_or_excused(run_host("exits_on_a_timer", 300 * i, "json:-"));
}

static long fatal_allocation;

static bool signal_in_one_allocation(long number)
{
    if (number == fatal_allocation)
        raise(SIGTERM);
    return true;
}

HOST(exits_inside_the_library)
{
    plain_iterations(2);
    signal(SIGTERM, exit_on_signal);
    fatal_allocation = spy.allocations + argument;
    spy_ask_before_allocating(signal_in_one_allocation);
    for (int i = 0; spy.allocations < fatal_allocation; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        STEPTRACE_ITERATION_SCOPE("animate");
        script_step(name, 0);
        free(report_text("trace"));
    }
    return 0;
}

TEST(exit_from_a_signal_handler_while_the_library_holds_its_locks)
{
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1); /* the interrupted call cannot tidy up */
    for (int allocation = 1; allocation < 40; allocation++)
        assert_reported_or_excused(run_host("exits_inside_the_library", allocation, "json:-"));
}

static pthread_barrier_t under_way;

static void *record_for_ever(void *unused)
{
    plain_iterations(100);
    pthread_barrier_wait(&under_way);
    plain_iterations(LONG_MAX);
    return unused;
}

HOST(exits_while_threads_record)
{
    pthread_t thread;
    pthread_barrier_init(&under_way, NULL, 3);
    for (int i = 0; i < 2; i++)
        require(!pthread_create(&thread, NULL, record_for_ever, NULL) && !pthread_detach(thread));
    pthread_barrier_wait(&under_way);
    return 0;
}

TEST(exit_while_threads_record)
{
    const cJSON *loop = json_at(run_clean_host("exits_while_threads_record", 0), "loops/animate");
    ck_assert_double_ge(json_number(loop, "iterations"), 198);
    assert_number(loop, "steps/solve/calls", json_number(loop, "iterations"));
}
