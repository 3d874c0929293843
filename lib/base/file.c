#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/descriptor.h"
#include "base/own_descriptor.h"

/* Without O_NONBLOCK, opening a pipe that nobody reads would wait for ever. */
enum { OPEN_FLAGS = O_NONBLOCK | O_NOCTTY | O_CLOEXEC };

static int cannot_write(const char *path, struct st_error *error)
{
    int code = errno;
    return st_fail(error, code, "cannot write %.400s: %s", path, strerror(code));
}

int st_file_descriptor(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < ST_COUNT(folders); i++) {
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

/* Where the path leads, though nothing may be there yet. `target` has PATH_MAX bytes. */
static bool follow_links(const char *path, char *target)
{
    char link[PATH_MAX];
    size_t kept = 0;
    for (int links = 0; links <= MAXSYMLINKS; links++) {
        errno = ENAMETOOLONG;
        if ((size_t)snprintf(target + kept, PATH_MAX - kept, "%s", path) >= PATH_MAX - kept)
            return false;
        ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT;
        link[length] = '\0';
        const char *slash = strrchr(target, '/');
        kept = slash && *link != '/' ? (size_t)(slash + 1 - target) : 0;
        path = link;
    }
    errno = ELOOP;
    return false;
}

/* Of several that find no file, or an old one, just one gets the name. */
static bool take_place(const char *temporary, const struct st_claim *claim)
{
    if (claim->is_new &&
        renameat2(AT_FDCWD, temporary, AT_FDCWD, claim->path, RENAME_NOREPLACE) == 0)
        return true;
    int old = claim->is_new ? open(claim->path, O_WRONLY | OPEN_FLAGS) : -1;
    if (old >= 0)
        st_claims_lock(claim->claims, old);
    bool taken = !st_claim_is_contested(claim) && rename(temporary, claim->path) == 0;
    if (old >= 0) {
        st_claims_unlock(old);
        st_close(old);
    }
    return taken;
}

static bool write_text(int fd, const struct st_file_text *text)
{
    if (!text->print)
        return st_write_all(fd, text->bytes, text->size);
    struct st_buffer out = {.file = &fd};
    errno = ENOMEM;
    text->print(&out, text->argument);
    bool written = !out.failed && st_write_all(fd, out.text, out.size);
    free(out.text);
    return written;
}

/* With no text it stops short of the renaming. The claim may be NULL. */
static bool replace(const char *target, const struct st_claim *claim,
                    const struct st_file_text *text)
{
    char *temporary = NULL;
    int fd = access(target, W_OK) == 0 || errno == ENOENT ? create_beside(target, &temporary) : -1;
    struct stat old;
    if (fd >= 0 && stat(target, &old) == 0)
        fchmod(fd, old.st_mode & 0777);
    bool done = fd >= 0 && (!text || write_text(fd, text));
    uint32_t mark = done && claim ? st_claim_mark(fd) : 0;
    done = fd >= 0 && finish(fd, done) &&
           (!text || (claim ? take_place(temporary, claim) : rename(temporary, target) == 0));
    if (done && claim)
        st_claim_note(claim, mark);
    int code = errno;
    if (fd >= 0 && !(done && text))
        unlink(temporary);
    free(temporary);
    errno = code;
    return done;
}

static bool write_stream(const char *path, const char *bytes, size_t size)
{
    /* Opening it anew would give a redirected file a second position to write at. */
    int shared = st_file_descriptor(path);
    if (shared >= 0)
        return st_write_all(shared, bytes, size);
    int fd = open(path, O_WRONLY | O_APPEND | OPEN_FLAGS);
    return fd >= 0 && finish(fd, st_write_all(fd, bytes, size));
}

int st_file_replace(const char *path, const char *bytes, size_t size, struct st_error *error)
{
    char target[PATH_MAX];
    bool done =
        st_file_is_stream(path)
            ? write_stream(path, bytes, size)
            : follow_links(path, target) &&
                  replace(target, NULL, &(struct st_file_text){.bytes = bytes, .size = size});
    return done ? 0 : cannot_write(path, error);
}

/* An editor may have saved the file without its last line break. */
static bool end_last_line(int fd, off_t length)
{
    char last;
    return pread(fd, &last, 1, length - 1) != 1 || last == '\n' || st_write_all(fd, "\n", 1);
}

static bool write_over_end(int fd, struct st_file_text text)
{
    char old_end[16];
    off_t length = lseek(fd, 0, SEEK_END), start = length - (off_t)text.overlap;
    size_t skipped = length > 0 ? text.head_size : 0;
    if (text.size == skipped)
        return true;
    if (text.overlap &&
        (text.overlap > sizeof old_end || pread(fd, old_end, text.overlap, start) < 0 ||
         lseek(fd, start, SEEK_SET) < 0))
        return false;
    if ((text.overlap || end_last_line(fd, length)) &&
        st_write_all(fd, text.bytes + skipped, text.size - skipped))
        return true;
    int code = errno;
    if (length >= 0 && ftruncate(fd, length) == 0 && lseek(fd, start, SEEK_SET) >= 0)
        st_write_all(fd, old_end, text.overlap);
    errno = code;
    return false;
}

/* The claim is NULL for a file that is shared. */
static bool extend(struct st_claims *claims, const char *target, const struct st_claim *claim,
                   struct st_file_text text)
{
    int flags = OPEN_FLAGS | (text.overlap ? 0 : O_APPEND | O_CREAT);
    int fd = open(target, O_RDWR | flags, 0666);
    if (fd < 0 && errno == EACCES)
        fd = open(target, O_WRONLY | flags, 0666);
    if (fd < 0)
        return false;
    st_claims_lock(claims, fd);
    bool is_free = !claim || !st_claim_is_contested(claim);
    bool written = is_free && write_over_end(fd, text);
    if (is_free && claim)
        st_claim_note(claim, st_claim_mark(fd));
    st_claims_unlock(fd);
    return finish(fd, written);
}

int st_file_write(struct st_claims *claims, const char *path, enum st_file_mode mode,
                  struct st_file_text text, struct st_error *error)
{
    char target[PATH_MAX];
    struct st_claim claim;
    bool done = mode == ST_FILE_SHARE
                    ? extend(claims, path, NULL, text)
                    : follow_links(path, target) && st_claim_prepare(&claim, claims, target) &&
                          (mode == ST_FILE_EXTEND ? extend(claims, target, &claim, text)
                                                  : replace(target, &claim, &text));
    return done ? 0 : cannot_write(path, error);
}

int st_file_check(const char *path, bool extending, struct st_error *error)
{
    char target[PATH_MAX];
    struct stat status;
    if (stat(path, &status) != 0 ||
        (!extending && !S_ISDIR(status.st_mode) && !st_file_is_stream(path)))
        return follow_links(path, target) && replace(target, NULL, NULL)
                   ? 0
                   : cannot_write(path, error);
    errno = EISDIR;
    return !S_ISDIR(status.st_mode) && access(path, W_OK) == 0 ? 0 : cannot_write(path, error);
}
