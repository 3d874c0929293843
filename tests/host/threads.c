/* Hosts whose threads are many, small or cut short. */
#include <pthread.h>

#include "host/host.h"
#include "host/spy.h"
#include "host/workload.h"

static void *record_once(void *parent)
{
    steptrace_begin_under(*(steptrace_parent *)parent, "task");
    steptrace_end("task");
    return NULL;
}

static void short_lived_threads(int count, bool in_loop)
{
    steptrace_parent parent = {0};
    for (int i = 0; i < count; i++) {
        if (in_loop) {
            steptrace_iteration_begin("animate");
            parent = steptrace_here();
        }
        on_thread(record_once, &parent);
        if (in_loop)
            steptrace_iteration_end("animate");
    }
}

HOST(starts_many_threads)
{
    fill_the_programs_trace();
    short_lived_threads(1000, argument);
    long early = spy.bytes;
    short_lived_threads(9000, argument);
    /* Histograms widen a little with the range of real times; a leak is 16 bytes a thread or more.
     */
    require(spy.bytes - early < 9000 * 8);
    return 0;
}

TEST(ten_thousand_threads_lose_nothing_and_leave_nothing)
{
    assert_number(run_clean_host("starts_many_threads", false), "loops/program/steps/task/calls",
                  10000);
}

TEST(ten_thousand_threads_under_a_parent_lose_nothing_and_leave_nothing)
{
    setenv("STEPTRACE_WARMUP", "0", 1);
    assert_number(run_clean_host("starts_many_threads", true), "loops/animate/steps/task/calls",
                  10000);
}

static void *record_while_cancelled(void *finished)
{
    pthread_cancel(pthread_self());
    plain_iterations(10);
    require(steptrace_flush() == 0);
    *(bool *)finished = true;
    steptrace_begin("interrupted");
    pthread_testcancel();
    return NULL;
}

HOST(cancels_a_thread)
{
    bool finished = false;
    on_thread(record_while_cancelled, &finished);
    require(finished);
    plain_iterations(10);
    return 0;
}

TEST(a_thread_is_never_cancelled_inside_the_library)
{
    setenv("STEPTRACE_INTERVAL", "2", 1);
    setenv("STEPTRACE_ECHO", "on", 1);
    setenv("STEPTRACE_WARMUP", "0", 1);
    struct outcome outcome = run_host("cancels_a_thread", 0, "run.csv,run.json");
    assert_status(outcome, 0);
    assert_number(read_json("run.json"), "loops/animate/iterations", 20);
}

static void record_in_destructor(void *unused)
{
    (void)unused;
    STEPTRACE_SCOPE("clean-up");
}

static void *leave_work_for_later(void *key)
{
    STEPTRACE_SCOPE("work");
    pthread_setspecific(*(pthread_key_t *)key, key);
    return NULL;
}

/* Destructors run in the order of their keys, so the host's comes after the library's. */
HOST(records_as_a_thread_ends)
{
    plain_iterations(1);
    pthread_key_t key;
    require(pthread_key_create(&key, record_in_destructor) == 0);
    for (int i = 0; i < 5; i++)
        on_thread(leave_work_for_later, &key);
    return 0;
}

TEST(a_threads_destructors_record)
{
    const cJSON *steps =
        json_at(run_clean_host("records_as_a_thread_ends", 0), "loops/program/steps");
    assert_number(steps, "work/calls", 5);
    assert_number(steps, "clean-up/calls", 5);
}

static void *record_deeply(void *unused)
{
    varied_iterations(20);
    for (int i = 0; i < 2; i++) {
        STEPTRACE_ITERATION_SCOPE("deep");
        for (int depth = 0; depth < 300; depth++)
            STEPTRACE_BEGIN("vcycle");
    }
    require(steptrace_flush() == 0);
    return unused;
}

HOST(has_a_small_stack)
{
    use_scripted_clock();
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    require(pthread_attr_setstacksize(&small, 128 << 10) == 0);
    require(!pthread_create(&thread, &small, record_deeply, NULL) && !pthread_join(thread, NULL));
    return 0;
}

TEST(a_thread_with_a_small_stack_writes_every_format)
{
    struct outcome outcome = run_host("has_a_small_stack", 0, every_output());
    assert_status(outcome, 0);
    ck_assert_int_eq(count_files(), FORMAT_COUNT);
}
