#include "meter/proc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

bool st_proc_numbers(const char *path, uint64_t *numbers, size_t count)
{
    char line[128] = "", *rest = line;
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    syscall(SYS_read, fd, line, sizeof line - 1);
    syscall(SYS_close, fd);
    for (size_t i = 0; i < count; i++) {
        const char *start = rest;
        numbers[i] = strtoull(start, &rest, 10);
        if (rest == start)
            return false;
    }
    return true;
}
