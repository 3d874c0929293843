/* Lets clang-tidy read .cu files. Its own CUDA headers do not work with toolkits newer than it. */
#include <stdlib.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))

#include <__clang_cuda_builtin_vars.h>
#include <cuda_runtime.h>

extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0,
                                           cudaStream_t = nullptr);
