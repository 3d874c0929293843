// Checks libsteptrace-cuda on a real GPU, and with --benchmark measures what it costs.
// Each case runs in a process of its own, so that a crash or a hang spoils no other; `gpu CASE`
// runs one. Exit status: 0, 1 for a failed check or a missed target, or 77 without a device.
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
#include <spawn.h>
#include <steptrace/cuda.h>
#include <steptrace/profile.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr unsigned long long us = 1000, ms = 1000 * us;
constexpr int skipped = 77;
static int failures;

#define CUDA(call) require_success(call, #call)

// Takes the runtime's results and the driver's.
static void require_success(int error, const char *call)
{
    if (error == 0)
        return;
    std::printf("  FAIL %s: error %d\n", call, error);
    std::exit(EXIT_FAILURE);
}

static void skip(const char *reason)
{
    std::printf("  skipped: %s\n", reason);
    std::exit(skipped);
}

// The driver is not linked, so that the program also starts where there is none.
#define DRIVER(name) reinterpret_cast<decltype(&(name))>(driver_function(QUOTE(name)))
#define QUOTE(name) #name

static void *driver_function(const char *name)
{
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
    if (!function)
        skip("the driver is too old");
    return function;
}

static void expect(bool holds, const char *claim)
{
    std::printf("  %s %s\n", holds ? "ok  " : "FAIL", claim);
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

static void check_stream_kinds(cudaStream_t stream)
{
    check_known_length("own stream", stream);
    check_known_length("legacy stream", cudaStreamLegacy);
    check_known_length("per-thread stream", cudaStreamPerThread);
}

static void check_devices(cudaStream_t)
{
    int devices;
    CUDA(cudaGetDeviceCount(&devices));
    if (devices == 1)
        skip("there is one device");
    for (int device = 1; device < devices; device++) {
        CUDA(cudaSetDevice(device));
        cudaStream_t stream = warm_stream();
        steptrace_reset();
        check_known_length("another device", stream);
    }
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

static CUcontext current_context()
{
    CUcontext context;
    CUDA(DRIVER(cuCtxGetCurrent)(&context));
    return context;
}

static void set_context(CUcontext context)
{
    CUDA(DRIVER(cuCtxSetCurrent)(context));
}

static cudaStream_t uncaptured;

// The second thread has no context, so its poll also retains the primary one and pushes it.
static void timed_and_polled_from_two_threads(cudaStream_t stream)
{
    timed_iteration("captured", stream, 1 * us);
    std::thread([] {
        STEPTRACE_ITERATION_SCOPE("another thread");
        STEPTRACE_CUDA_SCOPE("beside", uncaptured);
        steptrace_flush();
    }).join();
}

static void check_capture(cudaStream_t stream)
{
    CUDA(cudaStreamCreateWithFlags(&uncaptured, cudaStreamNonBlocking));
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
    unsigned long long id;
    CUDA(DRIVER(cuCtxGetId)(nullptr, &id));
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

static bool device_is_active()
{
    unsigned flags;
    int active;
    CUDA(DRIVER(cuDevicePrimaryCtxGetState)(0, &flags, &active));
    return active;
}

static void check_reset_in_a_scope(cudaStream_t stream)
{
    {
        STEPTRACE_ITERATION_SCOPE("test");
        STEPTRACE_CUDA_SCOPE("lost", stream);
        CUDA(cudaDeviceReset());
    }
    expect(figure("lost", "gpu.unmeasured") == 1, "a scope outlives its stream's context");
    expect(!device_is_active(), "the device stays down");
}

static void check_no_current_context(cudaStream_t stream)
{
    set_context(nullptr);
    {
        STEPTRACE_ITERATION_SCOPE("test");
        STEPTRACE_CUDA_SCOPE("elsewhere", stream);
    }
    expect(steptrace_cuda_wait() == 0 && figure("elsewhere", "gpu.calls") == 1,
           "a stream is timed in a primary context that is not current");
    expect(!current_context(), "no context is left current");
}

// With the driver alone, since the runtime would hold a reference of its own.
static void check_primary_release(cudaStream_t)
{
    CUcontext primary;
    CUDA(DRIVER(cuInit)(0));
    CUDA(DRIVER(cuDevicePrimaryCtxRetain)(&primary, 0));
    for (const char *step : {"collected", "lost"}) {
        steptrace_cuda_wait();
        set_context(primary);
        STEPTRACE_ITERATION_SCOPE("test");
        steptrace_cuda_begin(step, nullptr);
        steptrace_cuda_end(step, nullptr);
        set_context(nullptr);
    }
    CUDA(DRIVER(cuDevicePrimaryCtxRelease)(0));
    expect(!device_is_active(), "the application's last release frees the device");
    expect(steptrace_cuda_wait() == 0 && figure("collected", "gpu.calls") == 1 &&
               figure("lost", "gpu.pending") == 0,
           "no result stays pending");
    expect(!device_is_active(), "the device stays down");
}

// This version has the same parameters in every toolkit, but only older headers declare it.
static CUcontext create_context()
{
    using Create = CUresult (*)(CUcontext *, unsigned, CUdevice);
    CUcontext context;
    CUDA(reinterpret_cast<Create>(driver_function("cuCtxCreate_v2"))(&context, 0, 0));
    return context;
}

static void check_destroyed_contexts(cudaStream_t)
{
    constexpr int rounds = 5;
    for (int i = 0; i < rounds; i++) {
        CUcontext context = create_context();
        std::printf("     context %p has id %llu\n", static_cast<void *>(context), context_id());
        cudaStream_t stream = warm_stream();
        timed_iteration("kept", stream, 1 * ms);
        steptrace_cuda_wait();
        timed_iteration("lost", stream, 100 * ms);
        CUDA(DRIVER(cuCtxDestroy)(context));
        steptrace_flush();
    }
    expect(figure("kept", "gpu.calls") == rounds, "each new context is timed");
    expect(steptrace_cuda_wait() == 0 &&
               figure("lost", "gpu.pending") + figure("lost", "gpu.unmeasured") == rounds,
           "a destroyed context's results are pending or unmeasured");
    check_known_length("primary afterwards", warm_stream());
}

static void check_destroyed_by_another_thread(cudaStream_t)
{
    CUcontext context = create_context();
    timed_iteration("lost", warm_stream(), 100 * ms);
    std::thread([context] { CUDA(DRIVER(cuCtxDestroy)(context)); }).join();
    {
        STEPTRACE_ITERATION_SCOPE("test");
        STEPTRACE_CUDA_SCOPE("after", nullptr);
    }
    expect(figure("lost", "gpu.unmeasured") == 1 && figure("after", "gpu.unmeasured") == 1,
           "steps in a destroyed context that is still current are unmeasured");
}

static void check_destroyed_stream(cudaStream_t stream)
{
    timed_iteration("orphan", stream, 100 * ms);
    CUDA(cudaStreamDestroy(stream));
    expect(steptrace_cuda_wait() == 0 && figure("orphan", "gpu.calls") == 1,
           "a result outlives its stream");
}

static void iterate_in_callback(void *)
{
    {
        STEPTRACE_ITERATION_SCOPE("callback");
    }
    expect(gettid() != getpid(), "a callback runs off the main thread");
    expect(figure("queued", "gpu.pending") == 19, "results stay pending in it");
}

static void check_callbacks(cudaStream_t stream)
{
    launch(stream, 300 * ms);
    for (int i = 0; i < 19; i++)
        timed_iteration("queued", stream, 1 * ms);
    CUDA(cudaLaunchHostFunc(stream, iterate_in_callback, nullptr));
    auto callback = [](cudaStream_t, cudaError_t, void *data) { iterate_in_callback(data); };
    CUDA(cudaStreamAddCallback(stream, callback, nullptr, 0));
    CUDA(cudaStreamSynchronize(stream));
    expect(figure("queued", "gpu.calls") == 19, "they all arrive afterwards");
}

static void check_green_context(cudaStream_t primary_stream)
{
#if CUDA_VERSION >= 12040
    CUdevResource all, part;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext context, primary = current_context();
    unsigned long long primary_id = context_id();
    unsigned groups = 1;
    CUDA(DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
    CUDA(DRIVER(cuDevSmResourceSplitByCount)(&part, &groups, &all, nullptr, 0, 8));
    CUDA(DRIVER(cuDevResourceGenerateDesc)(&description, &part, 1));
    CUDA(DRIVER(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    CUDA(DRIVER(cuCtxFromGreenCtx)(&context, green));
    set_context(context);
    expect(context != primary && context_id() != primary_id, "it has its own handle and id");
    cudaStream_t stream = warm_stream();
    check_known_length("green", stream);

    timed_iteration("waiting", stream, 100 * ms);
    CUDA(cudaStreamSynchronize(stream));
    std::thread([=] {
        CUDA(cudaSetDevice(0));
        timed_iteration("beside", primary_stream, 1 * ms);
        expect(figure("waiting", "gpu.pending") == 1, "another thread leaves it alone");
    }).join();
    expect(figure("waiting", "gpu.calls") == 1, "its own thread collects the result");

    timed_iteration("lost", stream, 100 * ms);
    set_context(primary);
    {
        STEPTRACE_ITERATION_SCOPE("test");
        STEPTRACE_CUDA_SCOPE("not current", stream);
    }
    expect(figure("not current", "gpu.unmeasured") == 1, "it is timed only while current");
    CUDA(cudaStreamSynchronize(stream));
    CUDA(cudaStreamDestroy(stream));
    CUDA(DRIVER(cuGreenCtxDestroy)(green));
    expect(figure("lost", "gpu.pending") == 1, "it is left alone once destroyed");
#else
    skip("green contexts need CUDA 12.4");
#endif
    check_known_length("primary afterwards", primary_stream);
}

static void iterate_during_exit()
{
    STEPTRACE_ITERATION_SCOPE("test");
    STEPTRACE_CUDA_SCOPE("late", nullptr);
}

// The exit status is the check. The handler was registered before CUDA's, so it runs after them.
static void check_exit(cudaStream_t)
{
    std::atexit(iterate_during_exit);
    timed_iteration("in flight", warm_stream(), 500 * ms);
    expect(figure("in flight", "gpu.pending") == 1, "work is in flight at exit");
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

struct Case {
    const char *name;
    void (*run)(cudaStream_t);
    bool starts_cuda_itself; // and is given no stream
};

static const Case cases[] = {
    {"stream-kinds", check_stream_kinds, false},
    {"devices", check_devices, false},
    {"no-waiting", check_no_waiting, false},
    {"error-state", check_error_state, false},
    {"capture", check_capture, false},
    {"device-reset", check_device_reset, false},
    {"reset-in-a-scope", check_reset_in_a_scope, false},
    {"no-current-context", check_no_current_context, false},
    {"primary-release", check_primary_release, true},
    {"destroyed-contexts", check_destroyed_contexts, false},
    {"destroyed-by-another-thread", check_destroyed_by_another_thread, false},
    {"destroyed-stream", check_destroyed_stream, false},
    {"callbacks", check_callbacks, false},
    {"green-context", check_green_context, false},
    {"exit", check_exit, true},
    {"benchmark", benchmark, false},
};

static int run_here(const Case &chosen)
{
    alarm(60);
    steptrace_configure("output", "none");
    steptrace_configure("warmup", "0");
    chosen.run(chosen.starts_cuda_itself ? nullptr : warm_stream());
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

// The exit status, or 128 and the signal.
static int run_in_child(const char *name)
{
    const char *arguments[] = {"gpu", name, nullptr};
    pid_t child;
    int status;
    if (posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, const_cast<char **>(arguments),
                    environ) != 0 ||
        waitpid(child, &status, 0) != child)
        return EXIT_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int run_all(bool with_benchmark)
{
    cudaDeviceProp device;
    cudaError_t error = cudaGetDeviceProperties(&device, 0);
    if (error != cudaSuccess) {
        std::printf("skipped: no usable GPU: %s\n", cudaGetErrorString(error));
        return skipped;
    }
    std::printf("on %s\n", device.name);
    int passes = 0, skips = 0;
    for (const Case &each : cases) {
        if (each.run == benchmark && !with_benchmark)
            continue;
        int status = run_in_child(each.name);
        if (status == 0 || status == skipped)
            std::printf("%s %s\n", status ? "SKIPPED" : "PASSED", each.name);
        else
            std::printf("FAILED %s, with status %d\n", each.name, status);
        (status == 0 ? passes : status == skipped ? skips : failures)++;
    }
    std::printf("%d passed, %d failed, %d skipped\n", passes, failures, skips);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    if (argc == 1 || (argc == 2 && std::strcmp(argv[1], "--benchmark") == 0))
        return run_all(argc == 2);
    for (const Case &each : cases)
        if (argc == 2 && std::strcmp(argv[1], each.name) == 0)
            return run_here(each);
    std::fprintf(stderr, "usage: gpu [--benchmark | CASE]\n");
    return 2;
}
