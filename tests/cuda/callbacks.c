/* Stream callbacks and host functions, in which CUDA forbids every call. */
#include "cuda/support.h"

static void iterate_and_report(void)
{
    steptrace_iteration_begin("callback");
    script_step("write", 5);
    steptrace_iteration_end("callback");
    steptrace_flush();
    assert_gpu("kernel", 0, 19, 0, 0);
}

TEST(a_callback_that_iterates_and_reports_calls_no_driver)
{
    CUstream stream = gpu_start(0);
    for (int i = 0; i < 19; i++)
        gpu_iteration("kernel", stream, 100);
    fake_finish(stream);
    fake_run_callback(iterate_and_report);
    assert_gpu("kernel", 19, 0, 0, 1900);
}

TEST_LOOP(results_stay_pending_while_a_call_is_not_permitted, 8)
{
    static const char *const functions[] = {"cuThreadExchangeStreamCaptureMode",
                                            "cuCtxGetCurrent",
                                            "cuDevicePrimaryCtxGetState",
                                            "cuDevicePrimaryCtxRetain",
                                            "cuCtxGetId",
                                            "cuCtxPushCurrent",
                                            "cuEventQuery",
                                            "cuEventElapsedTime"};
    CUstream stream = gpu_start(0);
    for (int i = 0; i < 19; i++)
        gpu_iteration("kernel", stream, 100);
    fake_finish(stream);
    fake_set_device(1);
    fake_fail(functions[_i], CUDA_ERROR_NOT_PERMITTED);
    assert_gpu("kernel", 0, 19, 0, 0);
    fake_fail(NULL, CUDA_SUCCESS);
    assert_gpu("kernel", 19, 0, 0, 1900);
    ck_assert(fake_thread_is_untouched());
}

TEST(a_gpu_step_and_a_wait_that_are_not_permitted_lose_no_other_result)
{
    CUstream stream = gpu_start(0);
    gpu_iteration("kernel", stream, 100);
    fake_finish(stream);
    fake_fail("cuThreadExchangeStreamCaptureMode", CUDA_ERROR_NOT_PERMITTED);
    gpu_iteration("refused", stream, 0);
    ck_assert_int_eq(steptrace_cuda_wait(), -1);
    fake_fail(NULL, CUDA_SUCCESS);
    assert_unmeasured("refused", "driver_error", 1);
    assert_gpu("kernel", 1, 0, 0, 100);
}

static void *launch_and_finish(void *unused)
{
    fake_set_device(0);
    gpu_iteration("kernel", NULL, 100);
    fake_finish(NULL);
    return unused;
}

TEST(the_main_thread_reports_results_though_it_never_used_cuda)
{
    script_start(0);
    run_in_thread(launch_and_finish, NULL);
    assert_gpu("kernel", 1, 0, 0, 100);
}
