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
