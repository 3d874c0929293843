// Checks libsteptrace-cuda on a real GPU, and with --benchmark measures what it costs.
// Exit status: 0, 1 for a failed check or a missed target, or 77 without a device.
// Against an installed steptrace it needs no other file:
//
//     nvcc -O2 gpu.cu $(pkg-config --cflags --libs steptrace-cuda) -ldl -o gpu
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <steptrace/cuda.h>
#include <steptrace/profile.h>

constexpr unsigned long long us = 1000, ms = 1000 * us;
static int failures;

#define CUDA(call) require_success(call, #call)

static void require_success(cudaError_t error, const char *call)
{
    if (error == cudaSuccess)
        return;
    std::printf("FAIL %s: %s\n", call, cudaGetErrorString(error));
    std::exit(EXIT_FAILURE);
}

static void expect(bool holds, const char *claim)
{
    std::printf("%s %s\n", holds ? "ok  " : "FAIL", claim);
    failures += !holds;
}

__device__ unsigned long long device_ns()
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void spin(unsigned long long ns)
{
    unsigned long long end = device_ns() + ns;
    while (device_ns() < end) {
    }
}

static void launch(cudaStream_t stream, unsigned long long ns)
{
    spin<<<1, 1, 0, stream>>>(ns);
}

static void timed_iteration(const char *step, cudaStream_t stream, unsigned long long ns)
{
    STEPTRACE_ITERATION_SCOPE("test");
    steptrace_cuda_begin(step, stream);
    launch(stream, ns);
    steptrace_cuda_end(step, stream);
}

// NaN if the step or the field is missing.
static double figure(const char *step, const char *field)
{
    steptrace_profile *profile = steptrace_profile_snapshot();
    steptrace_entry loop = steptrace_profile_find_loop(profile, "test");
    double number = NAN;
    steptrace_profile_get(profile, steptrace_profile_find_row(profile, loop, &step, 1), field,
                          &number);
    steptrace_profile_free(profile);
    return number;
}

// The first launch in a context loads the kernel, which is kept out of the measurements.
static cudaStream_t warm_stream()
{
    cudaStream_t stream;
    CUDA(cudaStreamCreate(&stream));
    launch(stream, 1 * us);
    CUDA(cudaStreamSynchronize(stream));
    return stream;
}

static void check_known_length(const char *step, cudaStream_t stream)
{
    launch(stream, 20 * ms); // The GPU stays busy, so the host's launch time cannot count.
    timed_iteration(step, stream, 20 * ms);
    steptrace_cuda_wait();
    double measured = figure(step, "gpu.total_ns");
    std::printf("     %s: %.4f ms\n", step, measured / ms);
    expect(std::fabs(measured / (20 * ms) - 1) <= 0.02, "a 20 ms kernel is measured within 2%");
}

static void check_devices(int devices)
{
    for (int device = 1; device < devices; device++) {
        CUDA(cudaSetDevice(device));
        cudaStream_t stream = warm_stream();
        steptrace_reset();
        check_known_length("another device", stream);
    }
    CUDA(cudaSetDevice(0));
}

static void check_no_waiting(cudaStream_t stream)
{
    for (int i = 0; i < 3; i++)
        timed_iteration("ahead", stream, 300 * ms);
    expect(figure("ahead", "gpu.pending") == 3, "the host runs three iterations ahead");
    expect(steptrace_cuda_wait() == 0 && figure("ahead", "gpu.calls") == 3, "a wait collects them");
}

static void check_error_state(cudaStream_t stream)
{
    timed_iteration("errors", stream, 50 * ms);
    expect(cudaPeekAtLastError() == cudaSuccess, "polling unfinished work leaves no CUDA error");
    cudaError_t planted = cudaSetDevice(-1);
    timed_iteration("errors", stream, 1 * ms);
    steptrace_cuda_wait();
    expect(planted != cudaSuccess && cudaGetLastError() == planted, "an earlier error is kept");
}

static size_t captured_nodes(cudaStream_t stream, void (*body)(cudaStream_t))
{
    cudaGraph_t graph;
    size_t nodes = 0;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 3; i++)
        body(stream);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
    CUDA(cudaGraphDestroy(graph));
    return nodes;
}

static void timed_and_polled_from_two_threads(cudaStream_t stream)
{
    timed_iteration("captured", stream, 1 * us);
    std::thread([] { STEPTRACE_ITERATION_SCOPE("another thread"); }).join();
}

static void check_capture(cudaStream_t stream)
{
    size_t untimed = captured_nodes(stream, [](cudaStream_t on) { launch(on, 1 * us); });
    timed_iteration("older", stream, 500 * ms);
    size_t timed = captured_nodes(stream, timed_and_polled_from_two_threads);
    expect(figure("older", "gpu.pending") == 1, "a capture survives polls of an older event");
    expect(untimed == 3 && timed == untimed, "the graph has the same nodes with timing");
    expect(figure("captured", "gpu.unmeasured") == 3, "captured steps are unmeasured");
    steptrace_cuda_wait();
}

static unsigned long long context_id()
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    auto get_id = reinterpret_cast<decltype(&cuCtxGetId)>(dlsym(driver, "cuCtxGetId"));
    unsigned long long id = 0;
    expect(get_id && get_id(nullptr, &id) == CUDA_SUCCESS, "the context has an id");
    return id;
}

static void check_device_reset(cudaStream_t stream)
{
    unsigned long long old_id = context_id();
    timed_iteration("lost", stream, 200 * ms);
    CUDA(cudaDeviceReset());
    expect(figure("lost", "gpu.unmeasured") == 1, "a result lost in a device reset is unmeasured");
    stream = warm_stream();
    expect(context_id() != old_id, "a device reset changes the context's id");
    check_known_length("after a reset", stream);
}

enum Timing { NONE, BARE_EVENTS, STEPTRACE, WAITING, TIMINGS };
constexpr int kernels = 20;
static cudaEvent_t events[kernels][2];

static void run_iteration(Timing timing, cudaStream_t stream, unsigned long long kernel_ns)
{
    bool has_events = timing == BARE_EVENTS || timing == WAITING;
    if (timing == STEPTRACE)
        STEPTRACE_ITERATION_BEGIN("benchmark");
    for (auto &pair : events) {
        if (timing == STEPTRACE)
            STEPTRACE_CUDA_BEGIN("kernel", stream);
        if (has_events)
            CUDA(cudaEventRecord(pair[0], stream));
        if (kernel_ns)
            launch(stream, kernel_ns);
        if (has_events)
            CUDA(cudaEventRecord(pair[1], stream));
        if (timing == STEPTRACE)
            STEPTRACE_CUDA_END("kernel", stream);
        if (timing == WAITING) {
            float elapsed;
            CUDA(cudaEventSynchronize(pair[1]));
            CUDA(cudaEventElapsedTime(&elapsed, pair[0], pair[1]));
        }
    }
    if (timing == STEPTRACE)
        STEPTRACE_ITERATION_END("benchmark");
}

constexpr int iterations = 1000;

static double run_seconds(Timing timing, cudaStream_t stream, unsigned long long kernel_ns)
{
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < iterations; i++)
        run_iteration(timing, stream, kernel_ns);
    CUDA(cudaStreamSynchronize(stream));
    steptrace_cuda_wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// A run that is cheap because it measured less must not pass.
static double measured_benchmark_kernels()
{
    steptrace_profile *profile = steptrace_profile_snapshot();
    steptrace_entry loop = steptrace_profile_find_loop(profile, "benchmark");
    double calls = NAN;
    steptrace_profile_get(profile, steptrace_profile_row(profile, loop, 1), "gpu.calls", &calls);
    steptrace_profile_free(profile);
    return calls;
}

static void benchmark(cudaStream_t stream)
{
    constexpr int rounds = 3;
    static const char *const names[] = {"no timing", "bare events", "steptrace", "waiting"};
    for (auto &pair : events)
        for (cudaEvent_t &event : pair)
            CUDA(cudaEventCreate(&event));

    double best[TIMINGS];
    std::fill_n(best, TIMINGS, HUGE_VAL);
    for (int round = 0; round < rounds; round++)
        for (Timing timing : {NONE, BARE_EVENTS, STEPTRACE, WAITING})
            best[timing] = std::min(best[timing], run_seconds(timing, stream, 50 * us));
    std::printf("     %d iterations of %d kernels of 50 us, best of %d:\n", iterations, kernels,
                rounds);
    for (int timing = 0; timing < TIMINGS; timing++)
        std::printf("     %-12s %.4f s  %.3f x\n", names[timing], best[timing],
                    best[timing] / best[NONE]);
    expect(measured_benchmark_kernels() == rounds * iterations * kernels, "all were measured");
    if (best[BARE_EVENTS] <= 1.02 * best[NONE])
        expect(best[STEPTRACE] <= 1.02 * best[NONE], "at most 1.02 x the untimed run");
    else
        expect(best[STEPTRACE] <= 1.05 * best[BARE_EVENTS], "at most 1.05 x bare events");

    const double us_per_step = 1e6 / (iterations * kernels);
    std::printf("     with no kernel, a record takes %.2f us\n",
                run_seconds(BARE_EVENTS, stream, 0) * us_per_step / 2);
    std::printf("     and a step, with its two records and its collection, %.2f us\n",
                run_seconds(STEPTRACE, stream, 0) * us_per_step);
}

int main(int argc, char **argv)
{
    bool wants_benchmark = argc == 2 && std::strcmp(argv[1], "--benchmark") == 0;
    if (argc > 1 && !wants_benchmark) {
        std::fprintf(stderr, "usage: gpu [--benchmark]\n");
        return 2;
    }
    steptrace_configure("output", "none");
    steptrace_configure("warmup", "0");
    int devices = 0;
    cudaError_t error = cudaGetDeviceCount(&devices);
    if (error != cudaSuccess) {
        std::printf("skipped: no usable GPU: %s\n", cudaGetErrorString(error));
        return 77;
    }
    cudaDeviceProp device;
    CUDA(cudaGetDeviceProperties(&device, 0));
    std::printf("     on %s\n", device.name);

    cudaStream_t stream = warm_stream();
    check_known_length("own stream", stream);
    check_known_length("legacy stream", cudaStreamLegacy);
    check_known_length("per-thread stream", cudaStreamPerThread);
    check_devices(devices);
    check_no_waiting(stream);
    check_error_state(stream);
    check_capture(stream);
    if (wants_benchmark)
        benchmark(stream);
    check_device_reset(stream);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
