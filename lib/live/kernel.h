/* What tells a process from any other that has had its id. Zeros where /proc does not say. */
#ifndef ST_LIVE_KERNEL_H
#define ST_LIVE_KERNEL_H

#include <stdbool.h>
#include <stdint.h>

struct st_kernel {
    char boot[40], host[72];
    uint64_t pid_namespace;
};

struct st_kernel_process {
    uint64_t start_ticks;
    char state; /* as ps shows it */
};

struct st_kernel st_kernel_identify(void);

/* 0 is the caller. */
struct st_kernel_process st_kernel_process(uint64_t pid);

/* False only if the process is known to have no file of that name mapped, as after exec. */
bool st_kernel_may_map(uint64_t pid, const char *name);

#endif
