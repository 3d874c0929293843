#include "meter/proc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

bool st_proc_numbers(const char *path, const char *label, uint64_t *numbers, size_t count)
{
    char text[2048];
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    long length = syscall(SYS_read, fd, text, sizeof text - 1);
    syscall(SYS_close, fd);
    text[length > 0 ? length : 0] = '\0';
    char *rest = strstr(text, label);
    if (!rest)
        return false;
    rest += strlen(label);
    for (size_t i = 0; i < count; i++) {
        const char *start = rest;
        numbers[i] = strtoull(start, &rest, 10);
        if (rest == start)
            return false;
    }
    return true;
}
