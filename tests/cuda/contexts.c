/* Contexts and streams that go away unannounced, or that belong to another thread. */
#include "cuda/pool.h"
#include "cuda/queues.h"
#include "cuda/support.h"

/* Leaves a context current that has one finished result to collect. */
static CUcontext start_in_new_context(bool is_green)
{
    gpu_start(0);
    CUcontext context = fake_create_context(is_green, NULL);
    gpu_iteration("kernel", NULL, 100);
    fake_finish(NULL);
    return context;
}

TEST_LOOP(a_destroyed_context_is_never_asked_about, 2)
{
    fake_destroy_context(start_in_new_context(_i));
    assert_gpu("kernel", 0, 1, 0, 0);
    fake_set_device(0);
    assert_timing_works(NULL);
    assert_gpu("kernel", 0, 1, 0, 0);
}

TEST_LOOP(a_new_context_with_the_old_handle_gets_new_events, 2)
{
    CUcontext context = start_in_new_context(false);
    fake_destroy_context(context);
    fake_create_context(false, context);
    if (_i)
        assert_unmeasured("kernel", "context_lost", 1);
    assert_timing_works(NULL);
    assert_unmeasured("kernel", "context_lost", 1);
}

static void *destroy(void *context)
{
    fake_destroy_context(context);
    return NULL;
}

TEST(a_context_that_another_thread_destroyed_is_still_current)
{
    run_in_thread(destroy, start_in_new_context(false));
    gpu_iteration("after", NULL, 0);
    assert_unmeasured("kernel", "context_lost", 1);
    assert_unmeasured("after", "no_context", 1);
}

TEST_LOOP(results_wait_until_their_context_is_current_again, 2)
{
    CUcontext context = start_in_new_context(_i);
    fake_set_device(0);
    assert_gpu("kernel", 0, 1, 0, 0);
    fake_set_context(context);
    assert_gpu("kernel", 1, 0, 0, 100);
}

TEST(contexts_that_are_current_only_for_their_steps_are_each_polled)
{
    gpu_start(0);
    CUcontext contexts[] = {fake_create_context(false, NULL), fake_create_context(true, NULL)};
    for (int i = 0; i < 20; i++) {
        fake_set_context(contexts[i % 2]);
        gpu_step("kernel", NULL, 100);
        fake_finish(NULL);
        fake_set_context(NULL);
    }
    assert_gpu("kernel", 18, 2, 0, 1800);
}

static void *step_in_both_contexts(void *green_stream)
{
    fake_set_device(0);
    gpu_iteration("foreign", green_stream, 100);
    assert_timing_works(NULL);
    return NULL;
}

TEST(a_green_context_stays_with_its_thread)
{
    start_in_new_context(true);
    run_in_thread(step_in_both_contexts, fake_create_stream());
    assert_unmeasured("foreign", "no_context", 1);
    assert_gpu("kernel", 1, 0, 0, 100);
}

TEST_LOOP(a_scope_may_outlive_its_streams_context, 3)
{
    gpu_start(0);
    steptrace_configure("gpu_sync", "on");
    CUcontext context = _i ? NULL : fake_create_context(false, NULL);
    {
        STEPTRACE_CUDA_SCOPE("kernel", fake_create_stream());
        if (context)
            fake_destroy_context(context);
        else
            (_i == 1 ? fake_reset_device : fake_release_device)(0);
    }
    assert_unmeasured("kernel", "context_lost", 1);
}

TEST(a_result_outlives_its_stream)
{
    CUstream stream = gpu_start(0);
    gpu_iteration("kernel", stream, 100);
    fake_destroy_stream(stream);
    fake_allow_blocking(true);
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    assert_gpu("kernel", 1, 0, 0, 100);
}

/* Leaves device 1 current, and a pending result on device 0. */
static void start_and_switch_device(void)
{
    gpu_iteration("kernel", gpu_start(0), 100);
    fake_allow_blocking(true);
    fake_set_device(1);
}

TEST_LOOP(a_device_that_is_not_current_may_be_reset_or_released, 4)
{
    start_and_switch_device();
    assert_gpu("kernel", 0, 1, 0, 0);
    (_i % 2 ? fake_reset_device : fake_release_device)(0);
    ck_assert(!fake_device_is_active(0));
    if (_i >= 2) {
        fake_set_device(0);
        fake_set_device(1);
    }
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    assert_unmeasured("kernel", "context_lost", 1);
    ck_assert(fake_thread_is_untouched());
}

static void release_device_0(void)
{
    fake_release_device(0);
}

TEST(a_release_during_a_wait_takes_effect_after_it)
{
    start_and_switch_device();
    fake_interrupt("cuEventSynchronize", release_device_0);
    ck_assert_int_eq(steptrace_cuda_wait(), 0);
    ck_assert(!fake_device_is_active(0));
}

static void *iterate_on_device_1(void *unused)
{
    fake_set_device(1);
    gpu_iteration("beside", NULL, 100);
    return unused;
}

static void *time_device_0(void *unused)
{
    fake_set_device(0);
    gpu_iteration("kernel", NULL, 100);
    fake_finish(NULL);
    run_in_thread(iterate_on_device_1, NULL);
    return unused;
}

/* Its own thread is then free to reset it. */
TEST(an_iteration_keeps_off_another_threads_device)
{
    script_start(0);
    run_in_thread(time_device_0, NULL);
    ck_assert_uint_eq(fake_calls("cuEventElapsedTime"), 0);
    assert_gpu("kernel", 1, 0, 0, 100);
}

TEST(contexts_destroyed_with_results_pending_give_up_their_pools)
{
    enum { ROUNDS = 3 * ST_CUDA_CONTEXTS };
    gpu_start(0);
    CUcontext lasting = fake_create_context(false, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        fake_set_context(lasting);
        gpu_iteration("lasting", NULL, 100);
        fake_finish(NULL);
        CUcontext brief = fake_create_context(false, NULL);
        gpu_iteration("brief", NULL, 100);
        fake_destroy_context(brief);
    }
    fake_set_context(lasting);
    assert_gpu("lasting", ROUNDS, 0, 0, 100 * ROUNDS);
    enum { KEPT = ST_CUDA_CONTEXTS - 1 };
    assert_gpu("brief", 0, KEPT, ROUNDS - KEPT, 0);
    assert_number(gpu_row("brief"), "gpu/unmeasured_reasons/context_lost", ROUNDS - KEPT);
}

TEST(too_many_live_contexts_in_turn_create_no_more_events)
{
    enum { COUNT = ST_CUDA_CONTEXTS + 5 };
    CUcontext contexts[COUNT];
    gpu_start(0);
    for (int i = 0; i < COUNT; i++)
        contexts[i] = fake_create_context(true, NULL);
    for (int i = 0; i < 10 * COUNT; i++) {
        fake_set_context(contexts[i % COUNT]);
        gpu_iteration("kernel", NULL, 100);
        fake_finish(NULL);
    }
    ck_assert_uint_le(fake_calls("cuEventCreate"), 6 * COUNT);
    assert_number(gpu_row("kernel"), "gpu/unmeasured_reasons/pool_full", 9 * 5);
}

TEST(a_destroyed_contexts_queue_holds_up_no_other_stream)
{
    enum { STREAMS = 2 * ST_CUDA_QUEUES - 100 };
    static CUstream streams[STREAMS];
    fake_destroy_context(start_in_new_context(false));
    fake_set_device(0);
    for (int i = 0; i < STREAMS; i++)
        gpu_step("many", streams[i] = fake_create_stream(), 1);
    for (int i = 0; i < STREAMS; i++)
        fake_finish(streams[i]);
    assert_gpu("many", STREAMS, 0, 0, STREAMS);
}
