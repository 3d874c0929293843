/* The core's side of GPU steps, with no CUDA. */
#include "core/core.h"
#include "runtime/private.h"

static struct steptrace_private_launch launch_kernel(void)
{
    struct steptrace_private_launch launch;
    steptrace_begin("kernel");
    ck_assert(steptrace_private_gpu_launch(&launch));
    steptrace_end("kernel");
    return launch;
}

static void finish_kernel(struct steptrace_private_launch launch, uint64_t ns)
{
    steptrace_private_gpu_report(
        &launch, &(struct steptrace_private_gpu_result){.measured = true, .duration_ns = ns});
}

TEST(gpu_time_of_an_iteration_that_never_ends_is_left_out_with_it)
{
    script_start(0);
    ITERATIONS (i, "sim", 2)
        finish_kernel(launch_kernel(), 2);
    steptrace_iteration_begin("sim");
    finish_kernel(launch_kernel(), 100);
    struct steptrace_private_launch late = launch_kernel();
    steptrace_configure("enable", "off");
    finish_kernel(late, 100);

    const cJSON *gpu = json_at(loop_json("sim"), "steps/kernel/gpu");
    assert_number(gpu, "calls", 2);
    assert_number(gpu, "total_ns", 4);
    assert_number(gpu, "pending", 0);
}

TEST(late_gpu_times_of_any_number_of_abandoned_iterations_are_left_out)
{
    enum { ROUNDS = 300 };
    struct steptrace_private_launch ended[ROUNDS], abandoned[ROUNDS];
    script_start(0);
    for (int round = 0; round < ROUNDS; round++) {
        ITERATIONS (i, "sim", 1)
            ended[round] = launch_kernel();
        steptrace_iteration_begin("sim");
        abandoned[round] = launch_kernel();
        steptrace_configure("enable", "off");
        steptrace_configure("enable", "on");
    }
    assert_number(loop_json("sim"), "steps/kernel/gpu/pending", ROUNDS);
    for (int round = 0; round < ROUNDS; round++) {
        finish_kernel(abandoned[round * 7 % ROUNDS], 1000);
        finish_kernel(ended[round * 11 % ROUNDS], 1);
    }

    const cJSON *gpu = json_at(loop_json("sim"), "steps/kernel/gpu");
    assert_number(gpu, "calls", ROUNDS);
    assert_number(gpu, "total_ns", ROUNDS);
    assert_number(gpu, "pending", 0);
}
