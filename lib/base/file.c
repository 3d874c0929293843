#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int cannot_write(const char *path, struct st_error *error)
{
    int code = errno;
    return st_fail(error, code, "cannot write %.400s: %s", path, strerror(code));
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

int st_file_descriptor(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        size_t length = strlen(folders[i]);
        char *end;
        long fd = strncmp(path, folders[i], length) == 0 ? strtol(path + length, &end, 10) : -1;
        if (fd >= 0 && fd <= INT_MAX && end > path + length && !*end)
            return (int)fd;
    }
    return strcmp(path, "/dev/stdout") == 0   ? STDOUT_FILENO
           : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO
                                              : -1;
}

bool st_file_is_stream(const char *path)
{
    if (st_file_descriptor(path) >= 0)
        return true;
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* Closes `fd`, keeping the first failure's errno. */
static bool finish(int fd, bool written)
{
    int code = errno;
    bool closed = close(fd) == 0;
    if (!written)
        errno = code;
    return written && closed;
}

/* The name is short, so that it fits wherever the file's own does. */
static int create_beside(const char *path, char **temporary)
{
    const char *slash = strrchr(path, '/');
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (asprintf(temporary, "%.*s.steptrace-%ld-%ld.tmp", slash ? (int)(slash + 1 - path) : 0, path,
                 (long)getpid(), now.tv_nsec) < 0) {
        *temporary = NULL;
        return -1;
    }
    return open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

/* With NULL bytes it stops short of the renaming. */
static int replace(const char *path, const char *bytes, size_t size, struct st_error *error)
{
    char *resolved = realpath(path, NULL), *temporary = NULL;
    const char *target = resolved ? resolved : path;
    bool allowed = resolved ? access(resolved, W_OK) == 0 : errno == ENOENT;
    int fd = allowed ? create_beside(target, &temporary) : -1;

    struct stat old;
    if (fd >= 0 && stat(target, &old) == 0)
        fchmod(fd, old.st_mode & 0777);
    bool done = fd >= 0 && finish(fd, st_write_all(fd, bytes, size)) &&
                (!bytes || rename(temporary, target) == 0);
    int status = done ? 0 : cannot_write(path, error);
    if (fd >= 0 && !(done && bytes))
        unlink(temporary);
    free(temporary);
    free(resolved);
    return status;
}

int st_file_replace(const char *path, const char *bytes, size_t size, struct st_error *error)
{
    if (st_file_is_stream(path))
        return st_file_extend(path, bytes, size, 0, error);
    return replace(path, bytes ? bytes : "", size, error);
}

static bool write_over_end(int fd, const char *bytes, size_t size, size_t overlap)
{
    char old_end[16];
    off_t length = lseek(fd, 0, SEEK_END), start = length - (off_t)overlap;
    if (overlap && (overlap > sizeof old_end || pread(fd, old_end, overlap, start) < 0 ||
                    lseek(fd, start, SEEK_SET) < 0))
        return false;
    if (st_write_all(fd, bytes, size))
        return true;
    int code = errno;
    if (length >= 0 && ftruncate(fd, length) == 0 && lseek(fd, start, SEEK_SET) >= 0)
        st_write_all(fd, old_end, overlap);
    errno = code;
    return false;
}

int st_file_extend(const char *path, const char *bytes, size_t size, size_t overlap,
                   struct st_error *error)
{
    /* Opening it anew would give a redirected file a second position to write at. */
    int shared = st_file_descriptor(path);
    if (shared >= 0)
        return st_write_all(shared, bytes, size) ? 0 : cannot_write(path, error);

    /* Without O_NONBLOCK, opening a pipe that nobody reads would wait for ever. */
    int mode = overlap ? O_RDWR : O_WRONLY | O_APPEND | O_CREAT;
    int fd = open(path, mode | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    if (fd < 0 || !finish(fd, write_over_end(fd, bytes, size, overlap)))
        return cannot_write(path, error);
    return 0;
}

int st_file_check(const char *path, bool extending, struct st_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 ||
        (!extending && !S_ISDIR(status.st_mode) && !st_file_is_stream(path)))
        return replace(path, NULL, 0, error);
    errno = EISDIR;
    return !S_ISDIR(status.st_mode) && access(path, W_OK) == 0 ? 0 : cannot_write(path, error);
}
