#include <stdatomic.h>
#include <unistd.h>

#include "core/core.h"

struct job {
    steptrace_parent parent;
    uint64_t start, ns;
    pthread_barrier_t *gate;
};

static void *work(void *argument)
{
    const struct job *job = argument;
    script_now = job->start;
    steptrace_begin_under(job->parent, "kernel");
    script_step("inner", job->ns);
    STEPTRACE_ADD("cells", 5);
    STEPTRACE_END("kernel");
    return NULL;
}

TEST(workers_are_one_row_beneath_their_parent)
{
    script_start(1);
    ITERATIONS (i, "sim", 3) {
        script_step("before", 1);
        steptrace_begin("assemble");
        STEPTRACE_SET("cells", 0);
        struct job job = {.parent = steptrace_here(), .start = script_now};
        for (job.ns = 10; job.ns <= 30; job.ns += 10)
            run_thread(work, &job);
        work(&job);
        script_now += 2;
        steptrace_end("assemble");
    }
    const cJSON *loop = loop_json("sim");
    ck_assert_str_eq(rows_of(loop), "0:sim 1:before 1:assemble 2:kernel 3:inner");
    assert_number(loop, "steps/kernel/calls", 8);
    assert_number(loop, "steps/kernel/iteration_ns/mean", 100);
    assert_number(loop, "steps/kernel/threads/count", 4);
    ck_assert_double_eq_tol(json_number(loop, "steps/kernel/threads/imbalance"), 1.6, 1e-9);
    assert_number(loop, "steps/assemble/self_ns", 4);
    assert_number(loop, "values/cells/samples", 2);
    assert_number(loop, "values/cells/mean", 20);
    ck_assert_int_eq(json_count(loop, "traces/last/records"), 5 + 4 * 5);
    ck_assert_int_eq(json_count(script_json(), "loops"), 1);
}

static void *pooled_worker(void *argument)
{
    struct job *job = argument;
    for (int i = 0; i < 3; i++) {
        pthread_barrier_wait(job->gate);
        for (int item = 0; item < 3000; item++)
            work(&(struct job){.parent = job->parent, .start = script_now, .ns = 1});
        pthread_barrier_wait(job->gate);
    }
    pthread_barrier_wait(job->gate);
    return NULL;
}

TEST(a_pools_work_reaches_its_iteration_while_the_threads_live_on)
{
    pthread_barrier_t gate;
    pthread_t threads[2];
    struct job job = {.gate = &gate};
    pthread_barrier_init(&gate, NULL, 3);
    script_start(1);
    for (int k = 0; k < 2; k++)
        pthread_create(&threads[k], NULL, pooled_worker, &job);
    ITERATIONS (i, "sim", 3) {
        job.parent = steptrace_here();
        pthread_barrier_wait(&gate);
        pthread_barrier_wait(&gate);
    }
    const cJSON *row = json_at(loop_json("sim"), "steps/kernel");
    assert_number(row, "calls", 12000);
    assert_number(row, "iteration_ns/min", 6000);
    assert_number(row, "threads/imbalance", 1);
    pthread_barrier_wait(&gate);
    for (int k = 0; k < 2; k++)
        pthread_join(threads[k], NULL);
}

TEST(late_work_counts_in_calls_and_totals_only)
{
    struct job jobs[2] = {{.ns = 7}, {.ns = 7}};
    script_start(1);
    ITERATIONS (i, "sim", 2)
        jobs[i].parent = steptrace_here();
    run_thread(work, &jobs[0]);
    run_thread(work, &jobs[1]);
    const cJSON *loop = loop_json("sim");
    assert_number(loop, "steps/kernel/calls", 1);
    assert_number(loop, "steps/kernel/total_ns", 7);
    assert_number(loop, "steps/kernel/iterations", 0);
    assert_number(loop, "values/cells/total", 5);
}

TEST(a_stale_or_missing_parent_means_the_implicit_loop)
{
    struct job job = {.ns = 7};
    script_start(0);
    ITERATIONS (i, "sim", 1)
        job.parent = steptrace_here();
    steptrace_reset();
    run_thread(work, &job);
    job.parent = (steptrace_parent){0};
    run_thread(work, &job);
    job.parent = (steptrace_parent){0x0123456789abcdef, 77};
    run_thread(work, &job);
    const cJSON *loop = loop_json("program");
    ck_assert_str_eq(rows_of(loop), "0:program 1:kernel 2:inner");
    assert_number(loop, "steps/kernel/total_ns", 21);
    assert_number(loop, "steps/kernel/threads/count", 3);
    assert_number(loop, "values/cells/max", 15);
}

static void *iterate(void *count)
{
    ITERATIONS (i, "sim", *(int *)count) {
        script_step("solve", 10);
        STEPTRACE_SET("n", 1);
    }
    return NULL;
}

static void *report_until_done(void *done)
{
    while (!atomic_load((atomic_bool *)done)) {
        const cJSON *loop = json_find(script_json(), "loops/sim");
        if (loop && json_number(loop, "iterations") > 0) {
            assert_number(loop, "steps/solve/total_ns", 10 * json_number(loop, "iterations"));
            assert_number(loop, "values/n/samples", json_number(loop, "iterations"));
        }
        steptrace_flush();
        steptrace_last_ns("sim", "solve");
    }
    return NULL;
}

TEST(one_loop_on_several_threads_is_one_loop_whenever_it_is_reported)
{
    int count = 20000;
    atomic_bool done = false;
    pthread_t threads[3], reporter;
    script_start(1);
    steptrace_configure("output", "jsonl:/dev/null");
    pthread_create(&reporter, NULL, report_until_done, &done);
    for (int k = 0; k < 3; k++)
        pthread_create(&threads[k], NULL, iterate, &count);
    for (int k = 0; k < 3; k++)
        pthread_join(threads[k], NULL);
    done = true;
    pthread_join(reporter, NULL);
    assert_number(loop_json("sim"), "iterations", 3 * count - 1);
    assert_number(loop_json("sim"), "warmup_iterations", 1);
}

static void *record_inline(void *done)
{
    while (!atomic_load((atomic_bool *)done)) {
        STEPTRACE_ITERATION_SCOPE("sim");
        steptrace_parent parent = steptrace_here();
        STEPTRACE_SCOPE("outer");
        steptrace_begin_under(parent, "inner");
        STEPTRACE_END("inner");
    }
    return NULL;
}

TEST(settings_change_and_runs_restart_while_threads_record_inline)
{
    atomic_bool done = false;
    pthread_t threads[2];
    steptrace_configure("output", "none");
    for (int k = 0; k < 2; k++)
        pthread_create(&threads[k], NULL, record_inline, &done);
    for (int round = 0; round < 60; round++) {
        steptrace_configure("enable", round % 5 ? "on" : "off");
        steptrace_configure("cpu_time", round % 3 ? "off" : "on");
        script_report("folded");
        if (round % 4 == 0)
            steptrace_reset();
    }
    done = true;
    for (int k = 0; k < 2; k++)
        pthread_join(threads[k], NULL);
    steptrace_reset();
    ITERATIONS (i, "sim", 3) {
    }
    assert_number(loop_json("sim"), "iterations", 2);
}

TEST(workers_in_an_iteration_that_never_ends_are_left_out_with_it)
{
    script_start(0);
    ITERATIONS (i, "sim", 3) {
        run_thread(work, &(struct job){.parent = steptrace_here(), .ns = 5});
        if (i == 2)
            steptrace_configure("enable", "off");
    }
    assert_number(loop_json("sim"), "steps/kernel/calls", 2);
    assert_number(loop_json("sim"), "values/cells/samples", 2);
}

TEST(a_late_task_between_two_others_is_no_second_thread)
{
    struct job jobs[2] = {{.ns = 7}, {.ns = 7}};
    script_start(0);
    ITERATIONS (i, "sim", 2) {
        jobs[i].parent = steptrace_here();
        for (int task = 0; i == 1 && task < 3; task++)
            work(&(struct job){.parent = jobs[task != 1].parent, .start = script_now, .ns = 7});
    }
    assert_number(loop_json("sim"), "steps/kernel/calls", 3);
    assert_number(loop_json("sim"), "steps/kernel/threads/count", 1);
    assert_number(loop_json("sim"), "steps/kernel/iteration_ns/max", 14);
}

static void *forget_ends(void *argument)
{
    struct job *job = argument;
    for (int i = 0; i < 3000; i++) {
        pthread_barrier_wait(job->gate);
        work(job);
        steptrace_begin_under(job->parent, "io");
        pthread_barrier_wait(job->gate);
    }
    return NULL;
}

TEST(ends_that_a_pools_thread_forgets_are_shown_and_spoil_nothing_else)
{
    pthread_barrier_t gate;
    pthread_t thread;
    struct job job = {.gate = &gate, .ns = 2};
    pthread_barrier_init(&gate, NULL, 2);
    script_start(0);
    pthread_create(&thread, NULL, forget_ends, &job);
    ITERATIONS (i, "sim", 3000) {
        job.parent = steptrace_here();
        job.start = 10 * i;
        pthread_barrier_wait(&gate);
        pthread_barrier_wait(&gate);
    }
    pthread_join(thread, NULL);
    assert_number(loop_json("sim"), "steps/kernel/total_ns", 6000);
    ck_assert_str_eq(problems_of(loop_json("sim")), "unclosed io x3000 @0");
}

TEST(siblings_from_several_threads_come_in_order_of_time)
{
    script_start(0);
    script_step("set up", 10);
    run_thread(work, &(struct job){.start = 10, .ns = 5});
    ck_assert_str_eq(rows_of(loop_json("program")), "0:program 1:set up 1:kernel 2:inner");
}

static pthread_mutex_t hosts_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t started;

static void take_hosts_lock(void)
{
    pthread_mutex_lock(&hosts_lock);
}

static void release_hosts_lock(void)
{
    pthread_mutex_unlock(&hosts_lock);
}

static void *iterate_under_lock(void *done)
{
    pthread_barrier_wait(&started);
    while (!atomic_load((atomic_bool *)done)) {
        take_hosts_lock();
        iterate(&(int){20});
        release_hosts_lock();
        sched_yield();
    }
    return NULL;
}

static void record_afresh(void)
{
    iterate(&(int){3});
    _exit(json_number(loop_json("sim"), "iterations") != 3);
}

TEST(a_fork_waits_for_no_thread_that_the_hosts_own_handlers_wait_for)
{
    atomic_bool done = false;
    pthread_t thread;
    pthread_atfork(take_hosts_lock, release_hosts_lock, release_hosts_lock);
    script_start(0);
    pthread_barrier_init(&started, NULL, 2);
    pthread_create(&thread, NULL, iterate_under_lock, &done);
    /* A sanitizer allocates as a thread starts, and a fork then leaves its allocator locked. */
    pthread_barrier_wait(&started);
    for (int child = 0; child < 20; child++)
        run_to_exit(record_afresh);
    done = true;
    pthread_join(thread, NULL);
}
