/* What nvcc includes by itself, so that clang-tidy can read .cu files whatever the toolkit's
 * version. Use it with:
 *
 *     -x cuda --cuda-host-only -nocudainc -nocudalib -Wno-unknown-cuda-version -include cuda/lint.h
 */
#ifndef ST_TESTS_CUDA_LINT_H
#define ST_TESTS_CUDA_LINT_H

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))

#include <stdlib.h>

#include <cuda_runtime.h>

#include <__clang_cuda_builtin_vars.h>

/* A launch calls one of these, depending on whether clang finds a toolkit. */
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, void * = nullptr);

#endif
