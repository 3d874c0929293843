#include "base/own_descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

void st_close(int fd)
{
    int code = errno;
    syscall(SYS_close, fd);
    errno = code;
}

int st_above_standard(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int high = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    st_close(fd);
    return high;
}

void st_read_small_file(const char *path, char *text, size_t size)
{
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = fd < 0 ? 0 : syscall(SYS_read, fd, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        st_close(fd);
}
