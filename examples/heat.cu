// Heat spreads from the hot edge of a plate. One stream computes while another copies the last
// frame to the host, and the timing makes neither wait. See doc/cuda.md.
//
//     heat [FRAMES]
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <utility>

#include <cuda_runtime.h>
#include <steptrace/cuda.h>

constexpr int side = 2048, sweeps_per_frame = 50;
constexpr size_t cells = size_t{side} * side, plate_bytes = cells * sizeof(float);

static void check(cudaError_t error)
{
    if (error == cudaSuccess)
        return;
    std::fprintf(stderr, "heat: %s\n", cudaGetErrorString(error));
    std::exit(EXIT_FAILURE);
}

// One explicit step of the heat equation. The top edge stays at 100 degrees and the others at 0.
__global__ void sweep(const float *now, float *next)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int i = y * side + x;
    if (x == 0 || y == 0 || x == side - 1 || y == side - 1) {
        next[i] = y == 0 ? 100.0f : 0.0f;
        return;
    }
    float around = now[i - 1] + now[i + 1] + now[i - side] + now[i + side];
    next[i] = now[i] + 0.2f * (around - 4.0f * now[i]);
}

struct Plate {
    float *now, *next;
    float *frame, *host_frame; // A copy on each side, so that sweeps go on during the download.
    cudaStream_t compute, copy;
    cudaEvent_t frame_ready;
};

static Plate create_plate()
{
    STEPTRACE_SCOPE("set up");
    Plate plate{};
    for (float **field : {&plate.now, &plate.next, &plate.frame})
        check(cudaMalloc(field, plate_bytes));
    check(cudaMallocHost(&plate.host_frame, plate_bytes));
    for (cudaStream_t *stream : {&plate.compute, &plate.copy})
        check(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
    check(cudaEventCreateWithFlags(&plate.frame_ready, cudaEventDisableTiming));
    check(cudaMemsetAsync(plate.now, 0, plate_bytes, plate.compute));
    return plate;
}

static void destroy_plate(const Plate &plate)
{
    for (float *field : {plate.now, plate.next, plate.frame})
        check(cudaFree(field));
    check(cudaFreeHost(plate.host_frame));
    for (cudaStream_t stream : {plate.compute, plate.copy})
        check(cudaStreamDestroy(stream));
    check(cudaEventDestroy(plate.frame_ready));
}

static void diffuse(Plate &plate)
{
    STEPTRACE_CUDA_SCOPE("diffuse", plate.compute);
    STEPTRACE_BYTES(2 * plate_bytes * sweeps_per_frame);
    const dim3 block(32, 8), grid(side / block.x, side / block.y);
    for (int i = 0; i < sweeps_per_frame; i++) {
        sweep<<<grid, block, 0, plate.compute>>>(plate.now, plate.next);
        std::swap(plate.now, plate.next);
    }
    check(cudaGetLastError());
}

static void start_download(const Plate &plate)
{
    STEPTRACE_CUDA_BEGIN("snapshot", plate.compute);
    STEPTRACE_BYTES(2 * plate_bytes);
    check(cudaMemcpyAsync(plate.frame, plate.now, plate_bytes, cudaMemcpyDefault, plate.compute));
    STEPTRACE_CUDA_END("snapshot", plate.compute);
    check(cudaEventRecord(plate.frame_ready, plate.compute));

    // Before the step begins, so that its GPU time is the copy's and not this wait's.
    check(cudaStreamWaitEvent(plate.copy, plate.frame_ready));
    STEPTRACE_CUDA_SCOPE("download", plate.copy);
    STEPTRACE_BYTES(plate_bytes);
    check(
        cudaMemcpyAsync(plate.host_frame, plate.frame, plate_bytes, cudaMemcpyDefault, plate.copy));
}

static double mean_temperature(const Plate &plate)
{
    STEPTRACE_BEGIN("await frame");
    check(cudaStreamSynchronize(plate.copy));
    STEPTRACE_NEXT("await frame", "average");
    double mean = std::accumulate(plate.host_frame, plate.host_frame + cells, 0.0) / cells;
    STEPTRACE_END("average");
    return mean;
}

int main(int argc, char **argv)
{
    char *rest = nullptr;
    bool has_bad_option = steptrace_parse_args(&argc, argv) != 0;
    long frames = argc > 1 ? std::strtol(argv[1], &rest, 10) : 200;
    if (has_bad_option || argc > 2 || frames < 1 || (rest && *rest)) {
        std::fprintf(stderr, "usage: heat [FRAMES] [--steptrace-KEY=VALUE]...\n");
        return 2;
    }
    int devices = 0;
    cudaError_t error = cudaGetDeviceCount(&devices);
    if (error != cudaSuccess) {
        std::printf("heat needs a GPU: %s\n", cudaGetErrorString(error));
        return 77;
    }

    Plate plate = create_plate();
    for (long frame = 0; frame < frames; frame++) {
        STEPTRACE_ITERATION_SCOPE("frame");
        diffuse(plate);
        if (frame > 0)
            STEPTRACE_SET("mean temperature", mean_temperature(plate));
        start_download(plate);
    }
    std::printf("mean temperature after %ld frames: %.4f\n", frames, mean_temperature(plate));
    destroy_plate(plate);
    return 0;
}
