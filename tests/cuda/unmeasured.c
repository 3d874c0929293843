/* Every way in which a step gets no GPU time, and that timing goes on afterwards. */
#include <dlfcn.h>

#include "cuda/pool.h"
#include "cuda/support.h"

TEST(beside_another_releases_core_a_gpu_step_is_a_plain_one)
{
    core_is_later = true;
    gpu_iteration("kernel", gpu_start(0), 1000);
    assert_contains(steptrace_error(), "libsteptrace-cuda " PACKAGE_VERSION " is switched off");
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    assert_number(gpu_row("kernel"), "total_ns", 10);
    ck_assert(!cJSON_HasObjectItem(gpu_row("kernel"), "gpu"));
}

TEST_LOOP(without_a_usable_driver, 2)
{
    hide_from_loader(_i ? "cuCtxGetId" : "libcuda.so.1");
    script_start(0);
    gpu_iteration("kernel", NULL, 0);
    ck_assert_ptr_null(dlerror());
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    assert_unmeasured("kernel", "no_driver", 1);
    assert_number(gpu_row("kernel"), "total_ns", 10);
}

TEST(with_the_toolkits_stub)
{
    script_start(0);
    fake_fail("cuStreamIsCapturing", CUDA_ERROR_STUB_LIBRARY);
    gpu_iteration("kernel", NULL, 0);
    assert_unmeasured("kernel", "no_driver", 1);
}

TEST(before_the_application_starts_cuda)
{
    script_start(0);
    steptrace_cuda_begin("kernel", NULL);
    fake_set_device(0);
    steptrace_cuda_end("kernel", NULL);
    assert_unmeasured("kernel", "no_context", 1);
    assert_timing_works(NULL);
}

static void *step_on_default_stream(void *unused)
{
    gpu_iteration("kernel", NULL, 0);
    return unused;
}

TEST(on_a_thread_with_no_context)
{
    gpu_start(0);
    run_in_thread(step_on_default_stream, NULL);
    assert_unmeasured("kernel", "no_context", 1);
}

TEST(a_capture_gets_the_same_graph_while_older_events_are_pending)
{
    CUstream stream = gpu_start(0), other = fake_create_stream();
    gpu_iteration("older", stream, 1000);
    fake_begin_capture(stream);
    gpu_iteration("captured", stream, 1000);
    gpu_iteration("beside", other, 200);
    fake_finish(stream);
    fake_finish(other);
    gpu_iteration("captured", stream, 1000);
    assert_gpu("older", 1, 0, 0, 1000);
    ck_assert_int_eq(fake_end_capture(stream), 2);
    assert_gpu("beside", 1, 0, 0, 200);
    assert_unmeasured("captured", "capturing", 2);
    assert_timing_works(stream);
}

TEST(a_capture_begins_inside_the_step)
{
    CUstream stream = gpu_start(0);
    steptrace_cuda_begin("kernel", stream);
    fake_begin_capture(stream);
    steptrace_cuda_end("kernel", stream);
    ck_assert_int_eq(fake_end_capture(stream), 0);
    assert_unmeasured("kernel", "capturing", 1);
    assert_timing_works(stream);
}

TEST(a_capture_ends_inside_the_step)
{
    CUstream stream = gpu_start(0);
    fake_begin_capture(stream);
    steptrace_cuda_begin("kernel", stream);
    ck_assert_int_eq(fake_end_capture(stream), 0);
    steptrace_cuda_end("kernel", stream);
    assert_unmeasured("kernel", "capturing", 1);
}

TEST(on_the_legacy_stream_during_a_capture)
{
    fake_begin_capture(gpu_start(0));
    gpu_iteration("kernel", NULL, 0);
    assert_unmeasured("kernel", "capturing", 1);
}

TEST(however_far_the_host_runs_ahead_events_are_bounded)
{
    CUstream stream = gpu_start(0);
    for (int i = 0; i < 3 * ST_CUDA_POOL_SIZE; i++)
        gpu_iteration("kernel", stream, 1);
    ck_assert_uint_eq(fake_calls("cuEventCreate"), 2 * ST_CUDA_POOL_SIZE);
    assert_gpu("kernel", 0, ST_CUDA_POOL_SIZE, 2 * ST_CUDA_POOL_SIZE, 0);
    assert_number(gpu_row("kernel"), "gpu/unmeasured_reasons/pool_full", 2 * ST_CUDA_POOL_SIZE);
    fake_finish(stream);
    assert_timing_works(stream);
}

TEST(without_memory_for_a_pool)
{
    CUstream stream = gpu_start(0);
    is_short_of_memory = true;
    gpu_iteration("kernel", stream, 1000);
    is_short_of_memory = false;
    assert_unmeasured("kernel", "pool_full", 1);
    assert_timing_works(stream);
}

TEST_LOOP(a_device_reset_loses_what_is_pending, 2)
{
    CUstream stream = gpu_start(0);
    gpu_iteration("kernel", stream, 1000);
    fake_reset_device(0);
    if (_i) /* The handle is alive again before anyone notices. */
        fake_set_device(0);
    assert_unmeasured("kernel", "context_lost", 1);
    fake_set_device(0);
    assert_timing_works(fake_create_stream());
}

TEST_LOOP(a_device_reset_inside_the_step, 2)
{
    gpu_start(0);
    steptrace_cuda_begin("kernel", NULL);
    fake_reset_device(0);
    if (_i)
        fake_set_device(0);
    steptrace_cuda_end("kernel", NULL);
    assert_unmeasured("kernel", "context_lost", 1);
}

TEST(between_a_device_reset_and_the_next_context)
{
    gpu_start(0);
    fake_reset_device(0);
    gpu_iteration("kernel", NULL, 0);
    assert_unmeasured("kernel", "no_context", 1);
}

TEST_LOOP(contexts_may_come_and_go_without_end, 2)
{
    enum { ROUNDS = 3 * ST_CUDA_CONTEXTS };
    gpu_start(0);
    for (int i = 0; i < ROUNDS; i++) {
        int device = _i ? i % (ST_CUDA_CONTEXTS + 5) : 0;
        fake_set_device(device);
        steptrace_iteration_begin("sim");
        gpu_step("kernel", NULL, 100);
        fake_finish(NULL);
        steptrace_iteration_end("sim");
        fake_reset_device(device);
    }
    assert_gpu("kernel", ROUNDS, 0, 0, 100 * ROUNDS);
}

TEST(with_too_many_live_contexts)
{
    gpu_start(0);
    for (int device = 0; device <= ST_CUDA_CONTEXTS; device++) {
        fake_set_device(device);
        gpu_iteration(device < ST_CUDA_CONTEXTS ? "kernel" : "excess", NULL, 100);
    }
    assert_gpu("kernel", 0, ST_CUDA_CONTEXTS, 0, 0);
    assert_unmeasured("excess", "pool_full", 1);
}

TEST_LOOP(a_step_that_does_not_end_on_the_gpu_gives_its_events_back, 4)
{
    CUstream stream = gpu_start(0);
    for (int i = 0; i < 50; i++) {
        steptrace_iteration_begin("sim");
        steptrace_cuda_begin("outer", stream);
        steptrace_cuda_begin("kernel", stream);
        if (_i == 0)
            steptrace_end("kernel");
        if (_i == 1)
            steptrace_pop();
        if (_i < 3)
            steptrace_cuda_end("outer", stream);
        fake_finish(stream);
        steptrace_iteration_end("sim");
    }
    assert_unmeasured("kernel", "unpaired", 50);
    assert_gpu("outer", _i < 3 ? 50 : 0, 0, _i < 3 ? 0 : 50, 0);
    ck_assert_uint_le(fake_calls("cuEventCreate"), 6);
}

TEST(a_stray_end_records_no_event)
{
    CUstream stream = gpu_start(0);
    steptrace_iteration_begin("sim");
    steptrace_begin("plain");
    steptrace_cuda_end("plain", stream);
    steptrace_cuda_end("stray", stream);
    gpu_step(NULL, stream, 100);
    steptrace_iteration_end("sim");
    ck_assert_uint_eq(fake_calls("cuEventRecord"), 0);
    ck_assert_ptr_null(json_find(gpu_row("plain"), "gpu"));
    assert_string(script_json(), "loops/sim/problems/stray/kind", "unmatched_end");
}

TEST(an_end_in_another_context)
{
    CUstream stream = gpu_start(0);
    steptrace_cuda_begin("kernel", stream);
    fake_set_device(1);
    steptrace_cuda_end("kernel", fake_create_stream());
    assert_unmeasured("kernel", "unpaired", 1);
}

TEST(an_end_that_the_gpu_reaches_before_the_begin)
{
    CUstream busy = gpu_start(0), idle = fake_create_stream();
    fake_launch(busy, 1000);
    steptrace_cuda_begin("kernel", busy);
    steptrace_cuda_end("kernel", idle);
    fake_finish(busy);
    fake_finish(idle);
    assert_unmeasured("kernel", "unpaired", 1);
}

TEST_LOOP(each_driver_call_may_fail, 9)
{
    static const char *const functions[] = {
        "cuStreamIsCapturing", "cuStreamGetCtx",     "cuCtxGetId",
        "cuCtxGetCurrent",     "cuEventCreate",      "cuEventRecord",
        "cuEventQuery",        "cuEventElapsedTime", "cuThreadExchangeStreamCaptureMode"};
    CUstream stream = gpu_start(0);
    fake_fail(functions[_i], CUDA_ERROR_ILLEGAL_ADDRESS);
    gpu_iteration("kernel", stream, 1000);
    fake_finish(stream);
    assert_unmeasured("kernel", "driver_error", 1);
    fake_fail(NULL, CUDA_SUCCESS);
    assert_timing_works(stream);
}
