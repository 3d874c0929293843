#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/array.h"

enum { SOCKET_PIECE = 65536, PIPE_PARTS_FOR_ONE_FREE = 8 };

/* The events; an error counts too, since a write then fails at once. */
static int poll_now(int fd)
{
    struct pollfd request = {.fd = fd, .events = POLLOUT};
    return poll(&request, 1, 0) == 1 ? request.revents : 0;
}

/* Text of up to PIPE_BUF goes whole or not at all, so that it never mixes with another writer's. */
static size_t pipe_share(int fd, size_t size)
{
    int capacity = fcntl(fd, F_GETPIPE_SZ), queued = 0;
    if (capacity < 0 || ioctl(fd, FIONREAD, &queued) != 0 || poll_now(fd) & POLLERR)
        return size;
    int room = capacity - capacity / PIPE_PARTS_FOR_ONE_FREE - queued;
    size_t share = ST_MIN(size, (size_t)ST_MAX(room, queued ? 0 : PIPE_BUF));
    return share < ST_MIN(size, PIPE_BUF) ? 0 : share;
}

/* Opening a pipe or a terminal anew gives flags of our own. A master would open another terminal.
 */
static int open_anew(int fd, const struct stat *status)
{
    char path[32];
    bool is_terminal = isatty(fd) && ioctl(fd, TIOCGPTN, &(unsigned){0}) != 0;
    if (!(is_terminal || S_ISFIFO(status->st_mode)) || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return -1;
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/* Only recent kernels take RWF_NOWAIT for a pipe, and none for a terminal. Another user's cannot be
 * opened anew; a small piece after a poll then waits only if a rival takes the room first. */
static ssize_t write_now(int fd, const struct stat *status, const char *bytes, size_t size)
{
    ssize_t written = pwritev2(fd, &(struct iovec){(char *)bytes, size}, 1, -1, RWF_NOWAIT);
    if (written >= 0 || errno == EAGAIN || errno == EPIPE)
        return written;
    int own = open_anew(fd, status);
    if (own < 0)
        return write(fd, bytes, ST_MIN(size, S_ISFIFO(status->st_mode) ? PIPE_BUF : MAX_INPUT));
    written = write(own, bytes, size);
    int code = errno;
    close(own);
    errno = code;
    return written;
}

static bool has_no_reader(const struct stat *status)
{
    return S_ISREG(status->st_mode) || S_ISBLK(status->st_mode);
}

ssize_t st_descriptor_write(int fd, const char *bytes, size_t size, bool may_fill)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || has_no_reader(&status))
        return write(fd, bytes, size);
    if (S_ISFIFO(status.st_mode) && !may_fill)
        size = pipe_share(fd, size);
    bool is_socket = S_ISSOCK(status.st_mode);
    if (!size || (!(is_socket && may_fill) && !poll_now(fd))) {
        errno = EAGAIN;
        return -1;
    }
    return is_socket ? send(fd, bytes, ST_MIN(size, SOCKET_PIECE), MSG_DONTWAIT)
                     : write_now(fd, &status, bytes, size);
}

bool st_descriptor_has_room(int fd, size_t size)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || has_no_reader(&status))
        return true;
    int capacity = S_ISFIFO(status.st_mode) ? fcntl(fd, F_GETPIPE_SZ) : BUFSIZ, queued = 0;
    if (size > PIPE_BUF && S_ISFIFO(status.st_mode))
        ioctl(fd, FIONREAD, &queued);
    errno = size > (size_t)capacity ? EFBIG : EAGAIN;
    return size <= (size_t)capacity && !queued && poll_now(fd);
}

bool st_write_all(int fd, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(fd, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}
