/* Results that come late, and where they go. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cuda/pool.h"
#include "cuda/queues.h"
#include "cuda/support.h"

TEST(host_and_gpu_times_are_separate)
{
    CUstream stream = gpu_start(0);
    gpu_iteration("kernel", stream, 1000);
    gpu_iteration("kernel", stream, 3000);
    fake_finish(stream);
    const cJSON *row = gpu_row("kernel");
    assert_number(row, "total_ns", 20);
    assert_number(row, "gpu/total_ns", 4000);
    assert_number(row, "gpu/call_ns/min", 1000);
    assert_number(row, "gpu/call_ns/max", 3000);
    assert_number(row, "gpu/call_ns/mean", 2000);
    assert_number(row, "gpu/call_ns/stddev", 1000);
}

TEST(a_late_result_is_pending_and_not_zero)
{
    gpu_iteration("kernel", gpu_start(0), 1000);
    assert_gpu("kernel", 0, 1, 0, 0);
    ck_assert(cJSON_IsNull(json_at(gpu_row("kernel"), "gpu/call_ns/min")));
}

TEST(the_host_runs_three_iterations_ahead_on_two_streams)
{
    CUstream streams[] = {gpu_start(1), fake_create_stream()};
    uint64_t positions[20];
    for (int i = 0; i < 20; i++) {
        steptrace_iteration_begin("sim");
        gpu_step("kernel", streams[0], i ? 1000 * i : 9000000);
        gpu_step("copy", streams[1], i ? 500 : 9000000);
        positions[i] = fake_position(streams[0]);
        for (int s = 0; s < 2 && i >= 3; s++)
            fake_finish_up_to(streams[s], positions[i - 3]);
        steptrace_iteration_end("sim");
    }
    assert_gpu("kernel", 16, 3, 0, 136000); /* 1 + ... + 16 us */
    assert_gpu("copy", 16, 3, 0, 500 * 16);
    ck_assert_uint_le(fake_calls("cuEventCreate"), 2 * (2 * 4 + 1));
}

TEST(a_late_result_goes_to_the_trace_that_launched_it)
{
    CUstream stream = gpu_start(0);
    for (int i = 0; i < 3; i++) {
        steptrace_iteration_begin("sim");
        gpu_step("kernel", stream, 1000 + i);
        script_now += i == 1 ? 500 : 0;
        steptrace_iteration_end("sim");
    }
    fake_finish(stream);
    const cJSON *traces = json_at(script_json(), "loops/sim/traces");
    assert_number(traces, "slowest/0/records/0/gpu/duration_ns", 1001);
    assert_number(traces, "last/records/0/gpu/duration_ns", 1002);
}

static void assert_next_window(FILE *windows, int measured, int pending)
{
    static char line[16384];
    ck_assert_ptr_nonnull(fgets(line, sizeof line, windows));
    const cJSON *gpu = json_at(json_parse(line), "loops/sim/steps/kernel/gpu");
    assert_number(gpu, "calls", measured);
    assert_number(gpu, "pending", pending);
}

TEST(a_result_counts_in_the_window_in_which_it_arrives)
{
    CUstream stream = gpu_start(0);
    char output[] = "jsonl:/tmp/steptrace-cuda-XXXXXX", *path = strchr(output, '/');
    close(mkstemp(path));
    ck_assert_int_eq(steptrace_configure("output", output), 0);
    gpu_iteration("kernel", stream, 1000);
    steptrace_flush();
    fake_finish(stream);
    steptrace_flush();
    steptrace_configure("output", "none");
    FILE *windows = fopen(path, "r");
    remove(path);
    assert_next_window(windows, 0, 1);
    assert_next_window(windows, 1, 0);
    fclose(windows);
}

TEST(a_trace_shows_when_queued_work_started)
{
    CUstream streams[] = {gpu_start(0), fake_create_stream()};
    steptrace_iteration_begin("sim");
    for (int i = 0; i < 3; i++) {
        fake_now_ns = script_now;
        gpu_step("kernel", streams[i / 2], 1000);
        fake_launch(streams[0], 500); /* not timed */
    }
    steptrace_iteration_end("sim");
    fake_now_ns = 5000;
    fake_finish(streams[0]);
    fake_finish(streams[1]);
    const cJSON *records = json_at(script_json(), "loops/sim/traces/last/records");
    assert_number(records, "0/gpu/start_ns", 0);
    assert_number(records, "2/gpu/start_ns", 1500);
    assert_number(records, "2/gpu/stream", 0);
    assert_number(records, "4/gpu/start_ns", 20);
    assert_number(records, "4/gpu/stream", 1);
}

TEST(a_slow_stream_holds_up_no_other)
{
    CUstream slow = gpu_start(0), fast = fake_create_stream();
    gpu_iteration("slow", slow, 1000);
    gpu_iteration("fast", fast, 200);
    fake_finish(fast);
    assert_gpu("slow", 0, 1, 0, 0);
    assert_gpu("fast", 1, 0, 0, 200);
}

TEST(a_poll_asks_once_about_a_stream_that_is_behind)
{
    CUstream stream = gpu_start(0);
    gpu_iteration("kernel", stream, 1000);
    uint64_t before = fake_calls("cuEventQuery");
    for (int i = 0; i < 100; i++)
        gpu_iteration("kernel", stream, 1000);
    ck_assert_uint_eq(fake_calls("cuEventQuery") - before, 100);
}

TEST(steps_nest_and_recurse)
{
    CUstream stream = gpu_start(0);
    {
        STEPTRACE_CUDA_SCOPE("solve", stream);
        gpu_step("dot", stream, 100);
        STEPTRACE_CUDA_BEGIN("solve", stream);
        fake_launch(stream, 20);
        STEPTRACE_CUDA_END("solve", stream);
        fake_launch(stream, 3);
    }
    fake_finish(stream);
    assert_gpu("solve", 1, 0, 0, 123);
    assert_gpu("dot", 1, 0, 0, 100);
    assert_number(script_json(), "loops/0/steps/3/gpu/total_ns", 20);
}

TEST(ends_pair_up_past_the_depth_limit)
{
    CUstream stream = gpu_start(0);
    steptrace_iteration_begin("sim");
    for (int i = 0; i < 1000; i++)
        steptrace_cuda_begin("descend", stream);
    for (int i = 0; i < 1000; i++) {
        fake_launch(stream, 1);
        steptrace_cuda_end("descend", stream);
    }
    steptrace_iteration_end("sim");
    fake_finish(stream);
    assert_gpu("descend", 1, 0, 0, 1000);
}

TEST(a_step_may_end_on_another_stream)
{
    CUstream first = gpu_start(0), second = fake_create_stream();
    steptrace_cuda_begin("both", first);
    fake_launch(second, 700);
    steptrace_cuda_end("both", second);
    fake_finish(second);
    assert_gpu("both", 0, 1, 0, 0);
    fake_finish(first);
    assert_gpu("both", 1, 0, 0, 700);
}

TEST(null_is_the_legacy_stream)
{
    gpu_start(0);
    steptrace_cuda_begin("kernel", NULL);
    fake_launch(CU_STREAM_LEGACY, 300);
    steptrace_cuda_end("kernel", CU_STREAM_LEGACY);
    fake_finish(CU_STREAM_LEGACY);
    assert_gpu("kernel", 1, 0, 0, 300);
}

TEST(a_stream_of_another_device_is_timed_there)
{
    CUstream first = gpu_start(0);
    fake_set_device(3);
    CUstream second = fake_create_stream();
    steptrace_iteration_begin("sim");
    gpu_step("first", first, 100);
    fake_set_device(0);
    gpu_step("second", second, 200);
    steptrace_iteration_end("sim");
    fake_finish(first);
    fake_finish(second);
    assert_gpu("first", 1, 0, 0, 100);
    assert_gpu("second", 1, 0, 0, 200);
    assert_number(script_json(), "loops/sim/traces/last/records/2/gpu/device", 3);
    ck_assert(fake_thread_is_untouched());
}

TEST(more_streams_than_queues_lose_nothing)
{
    enum { STREAMS = ST_CUDA_QUEUES + 100 };
    static CUstream streams[STREAMS];
    gpu_start(0);
    for (int i = 0; i < STREAMS; i++)
        gpu_step("kernel", streams[i] = fake_create_stream(), 100);
    for (int i = 0; i < STREAMS; i++)
        fake_finish(streams[i]);
    assert_gpu("kernel", STREAMS, 0, 0, 100 * STREAMS);
}

TEST(a_program_with_no_loop_reuses_its_events)
{
    CUstream stream = gpu_start(0);
    for (int i = 0; i < 1000; i++) {
        gpu_step("kernel", stream, 1000);
        fake_finish(stream);
        fake_now_ns += 1000000;
    }
    ck_assert_uint_le(fake_calls("cuEventCreate"), 6);
    assert_gpu("kernel", 1000, 0, 0, 1000000);
}

TEST(a_pool_that_is_full_of_finished_work_is_emptied)
{
    CUstream stream = gpu_start(0);
    for (int i = 0; i < 2 * ST_CUDA_POOL_SIZE; i++) {
        gpu_step("kernel", stream, 1);
        fake_finish(stream);
    }
    assert_gpu("kernel", 2 * ST_CUDA_POOL_SIZE, 0, 0, 2 * ST_CUDA_POOL_SIZE);
}

TEST(errno_is_kept)
{
    CUstream stream = gpu_start(0);
    fake_allow_blocking(true);
    errno = EDOM;
    gpu_iteration("kernel", stream, 1000);
    int status = steptrace_cuda_wait();
    ck_assert_int_eq(errno, EDOM);
    ck_assert_int_eq(status, 0);
}

TEST_LOOP(a_step_that_is_not_recorded_leaves_the_driver_alone, 3)
{
    static const char *const settings[][2] = {{"enable", "off"}, {"enable", "io"}, {"level", "0"}};
    CUstream stream = gpu_start(0);
    ck_assert_int_eq(steptrace_configure(settings[_i][0], settings[_i][1]), 0);
    gpu_iteration("kernel", stream, 1000);
    ck_assert_uint_eq(fake_calls("cuStreamIsCapturing"), 0);
}

TEST(results_from_before_a_reset_are_forgotten)
{
    CUstream stream = gpu_start(0);
    gpu_iteration("kernel", stream, 1000);
    steptrace_cuda_begin("open", stream);
    steptrace_reset();
    gpu_iteration("kernel", stream, 7);
    fake_finish(stream);
    assert_gpu("kernel", 1, 0, 0, 7);
}

TEST(a_driver_with_only_the_needed_functions_will_do)
{
#define HIDE(member, symbol, ...) hide_from_loader(#symbol);
    ST_CUDA_OPTIONAL_CALLS(HIDE)
    CUstream stream = gpu_start(0);
    gpu_iteration("kernel", stream, 1000);
    ck_assert_int_eq(steptrace_cuda_wait(), -1);
    fake_finish(stream);
    assert_gpu("kernel", 1, 0, 0, 1000);
}
