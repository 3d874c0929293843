#include "runtime/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/descriptor.h"
#include "base/file.h"
#include "base/own_descriptor.h"
#include "base/system_clock.h"

static _Thread_local bool is_writing;

enum {
    PATIENCE_NS = 1000000000,
    LAST_PATIENCE_NS = 2000000000,
    EARNED_NS_A_BYTE = 100, /* 10 MB/s */
    NAP_NS = 100000,
    MOST_KEPT_BYTES = 4 << 20
};

struct st_kept_text {
    struct st_kept_text *next;
    struct st_stream_text rest;
    size_t footprint;
    char bytes[];
};

/* Not poll(), which knows neither of the room that we leave nor of a reader who has yet to open. */
static bool nap(struct st_stream *stream, bool is_last)
{
    errno = EAGAIN;
    if (stream->waited_ns[is_last] >= (is_last ? LAST_PATIENCE_NS : PATIENCE_NS))
        return false;
    uint64_t start_ns = st_system_ns(CLOCK_MONOTONIC);
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    uint64_t slept_ns = st_system_ns(CLOCK_MONOTONIC) - start_ns;
    stream->waited_ns[is_last] += ST_MAX(slept_ns, NAP_NS);
    return true;
}

static bool is_its_file(const struct st_stream *stream, const struct stat *status)
{
    return status->st_dev == stream->device && status->st_ino == stream->inode;
}

static bool has_own_descriptor(const struct st_stream *stream)
{
    struct stat status;
    return stream->is_open && fstat(stream->fd, &status) == 0 && is_its_file(stream, &status) &&
           (fcntl(stream->fd, F_GETFL) & (O_ACCMODE | O_NONBLOCK)) == (O_WRONLY | O_NONBLOCK);
}

void st_stream_close(struct st_stream *stream)
{
    int host_errno = errno;
    bool is_ours = has_own_descriptor(stream);
    stream->is_open = false;
    if (is_ours)
        close(stream->fd);
    errno = host_errno;
}

static int open_path(struct st_stream *stream)
{
    struct stat status;
    if (stat(stream->path, &status) != 0)
        return -1;
    if (has_own_descriptor(stream) && is_its_file(stream, &status))
        return stream->fd;
    st_stream_close(stream);
    int fd = open(stream->path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 && errno == ENXIO && S_ISFIFO(status.st_mode))
        errno = EAGAIN;
    stream->fd = st_above_standard(fd);
    stream->device = status.st_dev;
    stream->inode = status.st_ino;
    stream->is_open = stream->fd >= 0;
    return stream->fd;
}

static ssize_t write_some(struct st_stream *stream, FILE *host, const struct st_stream_text *text)
{
    /* Opening /dev/fd/3 anew would give a redirected file a second position to write at. */
    int shared = host ? fileno(host) : st_file_descriptor(stream->path);
    int fd = host || shared >= 0 ? shared : open_path(stream);
    ssize_t written = fd < 0 ? -1 : st_descriptor_write(fd, text->bytes, text->size, false);
    /* A named pipe may get another reader. */
    if (written < 0 && errno == EPIPE && stream->is_open)
        errno = EAGAIN;
    return written;
}

/* Leaves in `text` what was not taken. */
static bool send_text(struct st_stream *stream, FILE *host, struct st_stream_text *text,
                      bool is_last)
{
    while (text->size) {
        ssize_t written = write_some(stream, host, text);
        if (written > 0) {
            uint64_t waited_ns = stream->waited_ns[is_last];
            stream->waited_ns[is_last] -= ST_MIN(waited_ns, (uint64_t)written * EARNED_NS_A_BYTE);
            text->bytes += written;
            text->size -= written;
        } else if ((written < 0 && errno != EAGAIN && errno != EINTR) || !nap(stream, is_last)) {
            return false;
        }
    }
    return true;
}

static void forget_first(struct st_stream *stream)
{
    struct st_kept_text *kept = stream->first;
    stream->first = kept->next;
    stream->kept_bytes -= kept->footprint;
    stream->dropped[kept->rest.kind] += kept->rest.size > 0;
    free(kept);
}

static bool send_kept(struct st_stream *stream, FILE *host, bool is_last)
{
    while (stream->first && send_text(stream, host, &stream->first->rest, is_last))
        forget_first(stream);
    return !stream->first;
}

static bool keep(struct st_stream *stream, struct st_stream_text text)
{
    size_t footprint = sizeof(struct st_kept_text) + text.size;
    bool has_room = text.is_last || stream->kept_bytes < MOST_KEPT_BYTES;
    struct st_kept_text *kept = has_room ? malloc(footprint) : NULL;
    stream->dropped[text.kind] += !kept;
    errno = EAGAIN;
    if (!kept)
        return false;
    *kept = (struct st_kept_text){.rest = text, .footprint = footprint};
    kept->rest.bytes = memcpy(kept->bytes, text.bytes, text.size);
    *(stream->first ? &stream->last->next : &stream->first) = kept;
    stream->last = kept;
    stream->kept_bytes += footprint;
    return true;
}

/* The holder of the host's lock may be waiting for this thread, and a flush waits for the reader.
 * In either case our text goes ahead of the host's. */
static void flush_host(struct st_stream *stream, FILE *host, bool is_last)
{
    for (bool is_full = true; is_full && ftrylockfile(host) == 0;) {
        size_t pending = __fpending(host);
        bool has_room = pending && st_descriptor_has_room(fileno(host), pending);
        is_full = pending && !has_room && errno == EAGAIN;
        if (has_room)
            fflush(host);
        funlockfile(host);
        is_full = is_full && nap(stream, is_last);
    }
}

static enum st_delivery deliver(struct st_stream *stream, FILE *host, struct st_stream_text text)
{
    if (send_kept(stream, host, text.is_last)) {
        if (host)
            flush_host(stream, host, text.is_last);
        if (send_text(stream, host, &text, text.is_last))
            return ST_SENT;
    }
    return errno == EAGAIN && keep(stream, text) ? ST_KEPT : ST_NOT_SENT;
}

enum st_delivery st_stream_write(struct st_stream *stream, FILE *host, struct st_stream_text text)
{
    /* From a signal handler, with the lock held by the code that it interrupted. */
    if (is_writing)
        return host && st_descriptor_write(fileno(host), text.bytes, text.size, true) > 0
                   ? ST_SENT
                   : ST_NOT_SENT;
    is_writing = true;
    st_lock(&stream->lock);
    enum st_delivery delivery = deliver(stream, host, text);
    if (!stream->first && (text.is_last || !stream->stays_open))
        st_stream_close(stream);
    st_unlock(&stream->lock);
    is_writing = false;
    return delivery;
}

void st_stream_finish(struct st_stream *stream, FILE *host, uint64_t dropped[ST_TEXT_KINDS])
{
    is_writing = true;
    st_lock(&stream->lock);
    send_kept(stream, host, true);
    while (stream->first)
        forget_first(stream);
    st_stream_close(stream);
    memcpy(dropped, stream->dropped, sizeof stream->dropped);
    memset(stream->dropped, 0, sizeof stream->dropped);
    st_unlock(&stream->lock);
    is_writing = false;
}

bool st_stream_is_writing(void)
{
    return is_writing;
}
