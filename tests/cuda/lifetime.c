/* Threads, fork and exit. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/support.h"

enum { THREADS = 4, ITERATIONS = 500 };

static void *run_own_loop(void *device)
{
    fake_set_device(*(int *)device);
    for (int i = 0; i < ITERATIONS; i++) {
        gpu_iteration("kernel", CU_STREAM_PER_THREAD, 100);
        if (i % 3 == 0)
            fake_finish(CU_STREAM_PER_THREAD);
        if (i % 50 == 0)
            ck_assert_int_eq(steptrace_cuda_wait(), 0);
    }
    return NULL;
}

TEST(threads_launch_poll_and_wait_at_once)
{
    gpu_start(0);
    fake_allow_blocking(true);
    pthread_t threads[THREADS];
    int devices[THREADS] = {0, 0, 1, 1};
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_own_loop, &devices[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    assert_gpu("kernel", THREADS * ITERATIONS, 0, 0, 100 * THREADS * ITERATIONS);
}

static void *finish_one_on_own_stream(void *unused)
{
    fake_set_device(0);
    gpu_iteration("fast", CU_STREAM_PER_THREAD, 200);
    fake_finish(CU_STREAM_PER_THREAD);
    return unused;
}

TEST(each_threads_default_stream_is_its_own_and_outlives_it)
{
    gpu_start(0);
    gpu_iteration("slow", CU_STREAM_PER_THREAD, 1000);
    run_in_thread(finish_one_on_own_stream, NULL);
    assert_gpu("slow", 0, 1, 0, 0);
    assert_gpu("fast", 1, 0, 0, 200);
}

TEST(another_threads_poll_leaves_a_capture_whole)
{
    CUstream stream = gpu_start(0);
    gpu_iteration("older", stream, 1000);
    fake_begin_capture(stream);
    run_in_thread(finish_one_on_own_stream, NULL);
    ck_assert_int_eq(fake_end_capture(stream), 0);
    assert_gpu("fast", 1, 0, 0, 200);
}

static CUstream shared_stream;

static void *step_and_see_the_result(void *unused)
{
    gpu_iteration("meanwhile", shared_stream, 200);
    fake_finish(shared_stream);
    assert_gpu("meanwhile", 1, 0, 0, 200);
    for (int i = 0; i < 10; i++)
        gpu_iteration("unfinished", shared_stream, 200);
    return unused;
}

static void work_on_another_thread(void)
{
    run_in_thread(step_and_see_the_result, NULL);
}

/* A record blocks too, when the driver's launch queue is full. */
TEST_LOOP(a_thread_in_a_blocking_call_holds_up_no_other, 3)
{
    shared_stream = gpu_start(0);
    fake_allow_blocking(true);
    steptrace_configure("gpu_sync", _i == 1 ? "on" : "off");
    fake_interrupt(_i == 2 ? "cuEventRecord" : "cuEventSynchronize", work_on_another_thread);
    gpu_iteration("kernel", shared_stream, 1000);
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    assert_gpu("kernel", 1, 0, 0, 1000);
    assert_gpu("meanwhile", 1, 0, 0, 200);
    /* The wait's own event was collected meanwhile, and not reused for that later work. */
    if (_i == 0)
        assert_gpu("unfinished", 0, 10, 0, 0);
}

static void *work_under(void *parent)
{
    steptrace_begin_under(*(steptrace_parent *)parent, "worker");
    gpu_step("kernel", shared_stream, 400);
    steptrace_end("worker");
    return NULL;
}

TEST(a_workers_result_goes_beneath_its_parent)
{
    shared_stream = gpu_start(1);
    for (int i = 0; i < 3; i++) {
        STEPTRACE_ITERATION_SCOPE("sim");
        steptrace_parent parent = steptrace_here();
        run_in_thread(work_under, &parent);
    }
    fake_finish(shared_stream);
    assert_gpu("kernel", 2, 0, 0, 800);
    assert_number(script_json(), "loops/sim/steps/kernel/depth", 2);
}

static void *exit_inside_a_step(void *stream)
{
    gpu_step("kernel", stream, 0);
    fake_finish(stream);
    steptrace_cuda_begin("kernel", stream);
    return NULL;
}

TEST(a_thread_that_exits_inside_a_step_gives_its_events_back)
{
    CUstream stream = gpu_start(0);
    for (int i = 0; i < 20; i++) {
        run_in_thread(exit_inside_a_step, stream);
        assert_number(gpu_row("kernel"), "gpu/pending", 0);
    }
    assert_number(gpu_row("kernel"), "gpu/calls", 20);
    ck_assert_uint_le(fake_calls("cuEventCreate"), 6);
}

static void assert_child_succeeds(pid_t child)
{
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

TEST(the_child_of_a_fork_leaves_the_parents_driver_alone)
{
    CUstream stream = gpu_start(0);
    gpu_iteration("kernel", stream, 1000);
    steptrace_cuda_begin("open", stream);
    pid_t child = fork();
    if (child == 0) {
        steptrace_cuda_end("open", stream);
        gpu_iteration("kernel", stream, 0);
        exit(steptrace_cuda_wait());
    }
    assert_child_succeeds(child);
    fake_finish(stream);
    assert_gpu("kernel", 1, 0, 0, 1000);
}

TEST(a_child_may_start_cuda_if_its_parent_has_not)
{
    script_start(0);
    gpu_iteration("early", NULL, 0);
    pid_t child = fork();
    if (child == 0) {
        CUstream stream = gpu_start(0);
        gpu_iteration("kernel", stream, 1000);
        fake_finish(stream);
        exit(json_number(gpu_row("kernel"), "gpu/total_ns") != 1000);
    }
    assert_child_succeeds(child);
}

/* Runs `program` in a process that starts CUDA and exits, and gives what it printed. */
static const char *output_of(const char *format, void (*program)(CUstream))
{
    static char text[65536];
    FILE *file = tmpfile();
    ck_assert_ptr_nonnull(file);
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(file), STDERR_FILENO);
        CUstream stream = gpu_start(0);
        steptrace_configure("output", format);
        program(stream);
        exit(EXIT_SUCCESS);
    }
    assert_child_succeeds(child);
    rewind(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void finish_one_of_two(CUstream stream)
{
    gpu_iteration("kernel", stream, 1000);
    uint64_t position = fake_position(stream);
    gpu_iteration("kernel", stream, 1000);
    fake_finish_up_to(stream, position);
}

TEST(exit_collects_what_has_finished_and_waits_for_nothing)
{
    const cJSON *report = json_parse(output_of("json", finish_one_of_two));
    const cJSON *gpu = json_at(report, "loops/sim/steps/kernel/gpu");
    assert_number(gpu, "calls", 1);
    assert_number(gpu, "total_ns", 1000);
    assert_number(gpu, "pending", 1);
}

static void exit_now(void)
{
    exit(EXIT_SUCCESS);
}

static void exit_in_a_poll(CUstream stream)
{
    gpu_iteration("kernel", stream, 1000);
    fake_interrupt("cuEventQuery", exit_now);
    steptrace_cuda_wait();
}

TEST(exit_from_inside_the_driver_does_not_hang)
{
    fake_allow_blocking(true);
    assert_contains(output_of("json", exit_in_a_poll), "kernel");
}

static void finish_and_destroy(CUstream unused)
{
    (void)unused;
    CUcontext context = fake_create_context(false, NULL);
    gpu_iteration("kernel", NULL, 1000);
    fake_finish(NULL);
    fake_destroy_context(context);
}

TEST(exit_leaves_a_destroyed_context_alone)
{
    const cJSON *report = json_parse(output_of("json", finish_and_destroy));
    assert_number(report, "loops/sim/steps/kernel/gpu/pending", 1);
}

static void wait_after_destroying(CUstream stream)
{
    finish_and_destroy(stream);
    exit(steptrace_cuda_wait());
}

TEST(wait_says_what_it_cannot_reach)
{
    assert_contains(output_of("none", wait_after_destroying), "while it is current");
}

static void echo_and_wait(CUstream stream)
{
    steptrace_configure("echo", "on");
    steptrace_configure("unit", "ns");
    gpu_iteration("kernel", stream, 777);
    fputs("before the wait\n", stderr);
    fake_allow_blocking(true);
    steptrace_cuda_wait();
    fputs("after the wait\n", stderr);
}

TEST(echo_prints_a_gpu_time_when_it_arrives)
{
    const char *text = output_of("none", echo_and_wait), *time = strstr(text, "777");
    assert_contains(text, "777");
    assert_lacks(time, "before the wait");
    assert_contains(time, "after the wait");
}

static void copy_with_bytes(CUstream stream)
{
    STEPTRACE_ITERATION_SCOPE("sim");
    {
        STEPTRACE_CUDA_SCOPE("copy", stream);
        STEPTRACE_BYTES(777 * 25);
        fake_launch(stream, 777);
        script_now += 10;
    }
    fake_finish(stream);
}

TEST_LOOP(text_formats_show_the_gpu_time_and_its_bandwidth, 4)
{
    static const char *const formats[] = {"table", "markdown", "csv", "trace"};
    const char *text = output_of(formats[_i], copy_with_bytes);
    assert_contains(text, "777");
    if (_i < 3)
        assert_contains(text, "25");
}
