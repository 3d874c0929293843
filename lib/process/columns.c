#define KERNEL
#include "process/columns_kernels.h"

const struct st_column_kernels st_portable_kernels = {capture, measure};

const struct st_column_kernels *st_column_kernels(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2"))
        return &st_avx2_kernels;
#endif
    return &st_portable_kernels;
}
