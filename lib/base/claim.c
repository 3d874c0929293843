#include "base/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>

#include "base/hash.h"
#include "base/system_clock.h"

enum { SECOND_NS = 1000000000, NAP_NS = 200000, PATIENCE_NS = SECOND_NS };

/* The nanoseconds past the microsecond. */
enum { MARK_NS = 997 };

void st_claims_start(struct st_claims *claims)
{
    *claims = (struct st_claims){0};
    st_claims_renew(claims);
}

void st_claims_renew(struct st_claims *claims)
{
    claims->since_ns = st_system_ns(CLOCK_REALTIME);
}

bool st_claim_prepare(struct st_claim *claim, struct st_claims *claims, const char *path)
{
    /* One file has many paths, and a new inode after each replacement. */
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char directory[PATH_MAX];
    struct stat status = {0};
    snprintf(directory, sizeof directory, "%.*s.", (int)(name - path), path);
    stat(directory, &status);
    *claim = (struct st_claim){claims, path, st_hash_word(status.st_dev) ^ status.st_ino,
                               st_hash_bytes(name, strlen(name)), false};
    claim->is_new = st_map_get(&claims->files, claim->directory, claim->name) == ST_NONE;
    errno = ENOMEM;
    return !claim->is_new || st_map_put(&claims->files, claim->directory, claim->name, ST_NONE);
}

static uint32_t mark_of(const struct stat *status)
{
    return st_hash_word(st_timespec_ns(status->st_mtim) ^ st_hash_word(status->st_ino)) % ST_NONE;
}

bool st_claim_is_contested(const struct st_claim *claim)
{
    struct stat status;
    if (stat(claim->path, &status) != 0 || !status.st_size ||
        mark_of(&status) == st_map_get(&claim->claims->files, claim->directory, claim->name))
        return false;
    /* Some file systems keep only seconds. A time in the future is of a host whose clock is off. */
    bool is_report = status.st_mtim.tv_nsec % 1000 == MARK_NS || !status.st_mtim.tv_nsec;
    uint64_t written_ns = st_timespec_ns(status.st_mtim), now_ns = st_system_ns(CLOCK_REALTIME);
    errno = EEXIST;
    return is_report && written_ns >= claim->claims->since_ns && written_ns < now_ns + SECOND_NS;
}

uint32_t st_claim_mark(int fd)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    times[1].tv_nsec += MARK_NS - times[1].tv_nsec % 1000;
    struct stat status = {0};
    int code = errno;
    futimens(fd, times);
    fstat(fd, &status);
    errno = code;
    return mark_of(&status);
}

void st_claim_note(const struct st_claim *claim, uint32_t mark)
{
    st_map_put(&claim->claims->files, claim->directory, claim->name, mark);
}

/* Not flock(), which a user's script may hold on the file for as long as we run. */
void st_claims_lock(struct st_claims *claims, int fd)
{
    while (fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 &&
           (errno == EAGAIN || errno == EACCES) && claims->waited_ns < PATIENCE_NS) {
        uint64_t start_ns = st_system_ns(CLOCK_MONOTONIC);
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        claims->waited_ns += st_system_ns(CLOCK_MONOTONIC) - start_ns;
    }
}

void st_claims_unlock(int fd)
{
    int code = errno;
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    errno = code;
}
