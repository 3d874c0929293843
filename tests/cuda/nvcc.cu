// The public headers under nvcc --default-stream per-thread, with the shared libraries and the
// driver's double.
#include <cstdio>
#include <stdexcept>

#include <steptrace/cuda.h>
#include <steptrace/profile.h>

extern "C" {
#include "cuda/fake.h"
}

__global__ void device_code_beside_annotations() {}

static void fail_in_a_scope(cudaStream_t stream)
{
    STEPTRACE_SCOPE("outer");
    STEPTRACE_CUDA_SCOPE("kernel", stream);
    fake_launch(cudaStreamPerThread, 300);
    throw std::runtime_error("diverged");
}

static void iterate()
{
    STEPTRACE_ITERATION_SCOPE("sim");
    try {
        fail_in_a_scope(nullptr);
    } catch (const std::runtime_error &) {
        STEPTRACE_MARK("caught");
    }
    STEPTRACE_BEGIN("first");
    STEPTRACE_SET("residual", 0.5);
    STEPTRACE_NEXT("first", "outer");
    STEPTRACE_CUDA_BEGIN("kernel", 0);
    STEPTRACE_BYTES(8);
    fake_launch(CU_STREAM_PER_THREAD, 20);
    STEPTRACE_CUDA_END("kernel", CU_STREAM_PER_THREAD);
    STEPTRACE_END("outer");
}

int main()
{
    steptrace_configure("warmup", "0");
    fake_set_device(0);
    iterate();
    fake_finish(cudaStreamPerThread);

    steptrace_profile *profile = steptrace_profile_snapshot();
    steptrace_entry loop = steptrace_profile_find_loop(profile, "sim");
    const char *const path[] = {"outer", "kernel"};
    double total_ns;
    steptrace_profile_get(profile, steptrace_profile_find_row(profile, loop, path, 2),
                          "gpu.total_ns", &total_ns);
    bool has_problem = steptrace_profile_problem(profile, loop, 0) != 0;
    steptrace_profile_free(profile);
    std::printf("GPU time %g ns, wanted 320\n", total_ns);
    return total_ns == 320 && !has_problem ? 0 : 1;
}
