/* Not AVX-512: on many CPUs it lowers the clock rate of the program that we measure. */
#include "process/columns.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2
#define KERNEL __attribute__((target("avx2")))
#include "process/columns_kernels.h"

const struct st_column_kernels st_avx2_kernels = {capture, measure};
#endif
