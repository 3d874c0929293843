/* The two ways to wait: steptrace_cuda_wait and the `gpu_sync` setting. */
#include <errno.h>

#include "cuda/support.h"

static CUstream start_blocking(const char *gpu_sync)
{
    CUstream stream = gpu_start(0);
    ck_assert_int_eq(steptrace_configure("gpu_sync", gpu_sync), 0);
    fake_allow_blocking(true);
    return stream;
}

TEST(wait_collects_every_stream)
{
    CUstream first = start_blocking("off"), second = fake_create_stream();
    for (int i = 0; i < 5; i++)
        gpu_iteration("kernel", i % 2 ? first : second, 100);
    ck_assert_uint_eq(fake_calls("cuEventSynchronize"), 0);
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    fake_reset_device(0);
    assert_gpu("kernel", 5, 0, 0, 500);
}

TEST(wait_leaves_an_open_step_open)
{
    CUstream stream = start_blocking("off");
    steptrace_cuda_begin("outer", stream);
    gpu_step("inner", stream, 100);
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    fake_launch(stream, 20);
    steptrace_cuda_end("outer", stream);
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    assert_gpu("outer", 1, 0, 0, 120);
}

TEST(wait_during_a_capture_leaves_it_whole)
{
    CUstream stream = start_blocking("off");
    gpu_iteration("kernel", stream, 100);
    fake_begin_capture(stream);
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    ck_assert_int_eq(fake_end_capture(stream), 0);
    assert_gpu("kernel", 1, 0, 0, 100);
}

TEST(wait_after_a_device_reset_succeeds)
{
    gpu_iteration("kernel", start_blocking("off"), 100);
    fake_reset_device(0);
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    assert_unmeasured("kernel", "context_lost", 1);
}

TEST(wait_says_when_the_gpu_failed)
{
    gpu_iteration("kernel", start_blocking("off"), 100);
    fake_fail("cuEventSynchronize", CUDA_ERROR_LAUNCH_FAILED);
    int status = steptrace_cuda_wait();
    ck_assert_int_eq(errno, EIO);
    ck_assert_int_eq(status, -1);
    assert_contains(steptrace_error(), "719");
}

static void take_a_microsecond(void)
{
    script_now += 1000;
}

TEST(gpu_sync_puts_the_wait_in_the_host_time)
{
    CUstream stream = start_blocking("on");
    fake_interrupt("cuEventSynchronize", take_a_microsecond);
    gpu_step("kernel", stream, 900);
    fake_reset_device(0);
    assert_number(gpu_row("kernel"), "total_ns", 1010);
    assert_gpu("kernel", 1, 0, 0, 900);
}

TEST(gpu_sync_also_waits_for_an_unmeasured_step)
{
    CUstream stream = start_blocking("on");
    fake_fail("cuEventCreate", CUDA_ERROR_OUT_OF_MEMORY);
    fake_interrupt("cuStreamSynchronize", take_a_microsecond);
    gpu_step("kernel", stream, 900);
    assert_number(gpu_row("kernel"), "total_ns", 1010);
    assert_unmeasured("kernel", "pool_full", 1);
}

TEST(gpu_sync_does_not_wait_in_a_capture)
{
    CUstream stream = start_blocking("on");
    fake_allow_blocking(false);
    fake_begin_capture(stream);
    gpu_iteration("kernel", stream, 900);
    ck_assert_int_eq(fake_end_capture(stream), 1);
}
