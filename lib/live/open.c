#include "live/open.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/clock.h"

bool st_live_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = offset > INT64_MAX - size
                            ? 0
                            : pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

static int check_header(int fd, struct st_live_header *header, struct st_error *error)
{
    struct st_live_identity *identity = &header->identity;
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return st_fail(error, EINVAL, "it is not a regular file");
    if (!st_live_read_at(fd, identity, offsetof(struct st_live_identity, is_forked), 0) ||
        memcmp(identity->magic, ST_LIVE_MAGIC, sizeof identity->magic) != 0)
        return st_fail(error, EINVAL, status.st_size ? "it is not a live file" : "it is empty");
    if (identity->version != ST_LIVE_VERSION)
        return st_fail(error, ENOTSUP,
                       "it is a live file of version %" PRIu32 ", and this release reads version "
                       "%d: use the steptrace that the program runs with",
                       identity->version, ST_LIVE_VERSION);
    if (!st_live_read_at(fd, header, offsetof(struct st_live_header, names), 0) ||
        fstat(fd, &status) != 0 || (uint64_t)status.st_size < header->size ||
        (uint64_t)status.st_size < sizeof *header)
        return st_fail(error, EINVAL, "it is cut short, at %jd bytes", (intmax_t)status.st_size);
    if (header->thread_count > ST_LIVE_THREADS || header->clock > ST_CLOCK_CALLER ||
        header->rank < -1 || header->world_size < 0 || !identity->pid || identity->pid > INT32_MAX)
        return st_fail(error, EINVAL, "its header is damaged");
    identity->boot[sizeof identity->boot - 1] = identity->host[sizeof identity->host - 1] =
        identity->program[sizeof identity->program - 1] = '\0';
    return 0;
}

int st_live_open(const char *path, struct st_live_header *header, struct st_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return st_fail(error, errno, "%s", strerror(errno));
    if (check_header(fd, header, error) == 0)
        return fd;
    close(fd);
    return -1;
}
