#include "runtime/live_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/own_descriptor.h"
#include "base/system_clock.h"
#include "live/kernel.h"

struct st_stored_piece {
    uint64_t offset, capacity, signature;
    uint32_t generation;
    bool second_is_next;
};

bool st_live_file_is_ours(const struct st_live_file *file)
{
    return file->pid == getpid();
}

static bool is_the_file(const struct st_live_file *file, int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode;
}

static int open_file(const char *path, int flags)
{
    return st_above_standard(
        open(path, flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600));
}

static bool take_lock(int fd)
{
    return fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}) == 0;
}

/* Whether it may be written up to `end`, which past the limit would raise SIGXFSZ. */
static bool may_write(struct st_live_file *file, uint64_t end)
{
    struct rlimit limit;
    if (end > file->end && getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    if (is_the_file(file, file->fd))
        return true;
    int fd = open_file(file->path, 0);
    if (fd >= 0 && !is_the_file(file, fd)) {
        close(fd);
        errno = ESTALE;
        return false;
    }
    file->fd = fd;
    if (fd >= 0)
        take_lock(fd);
    return fd >= 0;
}

static void note_size(struct st_live_file *file, uint64_t end)
{
    if (end > file->header->size)
        file->header->size = end;
}

static bool write_at(struct st_live_file *file, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(file->fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (count <= 0 && !(count < 0 && errno == EINTR))
            return false;
        done += ST_MAX(count, 0);
    }
    note_size(file, offset + size);
    return true;
}

/* Without its blocks, a store to a mapped page on a full disk would raise SIGBUS. The pages are
 * touched now, so that no step pays for their faults. */
static void *map(struct st_live_file *file, uint64_t offset, size_t size)
{
    if (!may_write(file, offset + size))
        return NULL;
    while ((errno = posix_fallocate(file->fd, (off_t)offset, (off_t)size)) == EINTR)
        continue;
    void *memory =
        errno ? MAP_FAILED
              : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, (off_t)offset);
    return memory == MAP_FAILED ? NULL : memset(memory, 0, size);
}

static uint64_t job_hash(void)
{
    static const char *const variables[] = {"PMIX_NAMESPACE", "PMI_KVSNAME", "SLURM_JOB_ID",
                                            "SLURM_STEP_ID",  "PBS_JOBID",   "LSB_JOBID",
                                            "FLUX_JOB_ID",    "PALS_APID",   "TORCHELASTIC_RUN_ID"};
    uint64_t hash = 0;
    for (size_t i = 0; i < ST_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value)
            hash = st_hash_more(hash, value) | 1;
    }
    return hash;
}

static void identify(struct st_live_identity *identity)
{
    struct st_kernel kernel = st_kernel_identify();
    memcpy(identity->magic, ST_LIVE_MAGIC, sizeof identity->magic);
    identity->version = ST_LIVE_VERSION;
    identity->pid = getpid();
    identity->start_ticks = st_kernel_process(0).start_ticks;
    identity->pid_namespace = kernel.pid_namespace;
    identity->started_ns = st_system_ns(CLOCK_REALTIME);
    identity->job = job_hash();
    memcpy(identity->boot, kernel.boot, sizeof identity->boot);
    memcpy(identity->host, kernel.host, sizeof identity->host);
    snprintf(identity->program, sizeof identity->program, "%s", program_invocation_short_name);
}

static void make_folders(const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/", directory);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Readers see it only once it has its header. */
static bool start(struct st_live_file *file, const char *draft,
                  const struct st_live_identity *identity)
{
    struct stat status;
    if ((file->fd = open_file(draft, O_CREAT | O_EXCL)) < 0)
        return false;
    if (fstat(file->fd, &status) == 0) {
        file->device = status.st_dev;
        file->inode = status.st_ino;
        file->header = map(file, 0, sizeof *file->header);
    }
    if (file->header) {
        file->header->identity = *identity;
        file->header->rank = -1;
        file->header->size = file->end = sizeof *file->header;
        file->header->holds_lock = take_lock(file->fd);
        if (rename(draft, file->path) == 0)
            return true;
    }
    int code = errno;
    if (file->header)
        munmap(file->header, sizeof *file->header);
    unlink(draft);
    close(file->fd);
    errno = code;
    return false;
}

struct st_live_file *st_live_file_create(const char *directory, struct st_live_identity identity,
                                         struct st_error *error)
{
    identify(&identity);
    make_folders(directory);
    char host[sizeof identity.host], *draft = NULL;
    memcpy(host, identity.host, sizeof host);
    for (char *slash = host; (slash = strchr(slash, '/'));)
        *slash = '_';
    struct st_live_file *file = calloc(1, sizeof *file);
    if (file && asprintf(&draft, "%s/%s-%" PRIu64 "-%" PRIx64 ST_LIVE_EXTENSION "~", directory,
                         host, identity.pid, identity.started_ns / 1000) < 0)
        draft = NULL;
    if (draft && (file->path = strndup(draft, strlen(draft) - 1)) &&
        start(file, draft, &identity)) {
        file->pid = (pid_t)identity.pid;
        free(draft);
        return file;
    }
    st_fail(error, errno, "ignoring live: cannot keep a file in %.300s: %s", directory,
            strerror(errno));
    free(draft);
    if (file)
        free(file->path);
    free(file);
    return NULL;
}

void st_live_file_leave(struct st_live_file *file)
{
    if (st_live_file_is_ours(file))
        unlink(file->path);
    if (is_the_file(file, file->fd))
        close(file->fd);
    file->fd = file->pid = -1;
}

void st_live_file_add_name(struct st_live_file *file, uint32_t number, const char *text)
{
    struct st_live_header *header = file->header;
    size_t length = strnlen(text, ST_LIVE_NAME_LENGTH), at = header->name_bytes;
    if (!st_live_file_is_ours(file) || at + sizeof number + length >= sizeof header->names)
        return;
    memcpy(header->names + at, &number, sizeof number);
    memcpy(header->names + at + sizeof number, text, length);
    header->name_bytes = at + sizeof number + length + 1;
}

void st_live_file_mark_wait(struct st_live_file *file, uint32_t name, bool is_wait)
{
    _Atomic uint8_t *bits = &file->header->waits[name / 8];
    if ((*bits >> name % 8 & 1) == is_wait || !st_live_file_is_ours(file))
        return;
    if (is_wait)
        *bits |= 1U << name % 8;
    else
        *bits &= ~(1U << name % 8);
}

struct st_live_bank *st_live_file_add_banks(struct st_live_file *file)
{
    struct st_live_header *header = file->header;
    if (header->thread_count == ST_LIVE_THREADS)
        return NULL;
    uint64_t page = getpagesize(), size = 2 * sizeof(struct st_live_bank);
    uint64_t after_link = file->end + sizeof(struct st_live_link);
    uint64_t offset = (after_link + page - 1) / page * page;
    struct st_live_bank *banks = map(file, offset, size);
    if (!banks || !write_at(file, &(struct st_live_link){offset + size - after_link, 0},
                            sizeof(struct st_live_link), file->end)) {
        header->failure = errno;
        if (banks)
            munmap(banks, size);
        return NULL;
    }
    note_size(file, file->end = offset + size);
    header->threads[header->thread_count] = offset;
    header->thread_count++;
    return banks;
}

bool st_live_file_has(const struct st_live_file *file, struct st_piece_key key, uint64_t signature)
{
    uint32_t at = st_piece_map_get(&file->piece_index, key);
    return at != ST_NONE && file->pieces[at].signature == signature &&
           file->pieces[at].generation == file->header->generation;
}

/* An outgrown piece stays where it is, and serves until its successor is whole. */
static bool make_room(struct st_live_file *file, struct st_stored_piece *piece, size_t size)
{
    if (size <= piece->capacity)
        return may_write(file, 0);
    uint64_t capacity = ST_MAX(2 * piece->capacity, size + size / 4);
    struct st_live_link link = {2 * capacity, capacity};
    uint64_t offset = file->end + sizeof link;
    if (!may_write(file, offset + link.size) || !write_at(file, &link, sizeof link, file->end))
        return false;
    *piece = (struct st_stored_piece){.offset = offset, .capacity = capacity};
    file->end = offset + link.size;
    return true;
}

static struct st_stored_piece *piece_of(struct st_live_file *file, struct st_piece_key key)
{
    uint32_t at = st_piece_map_get(&file->piece_index, key);
    if (at != ST_NONE)
        return &file->pieces[at];
    return ST_RESERVE(file->pieces, file->piece_capacity, file->piece_count + 1) &&
                   st_piece_map_put(&file->piece_index, key, file->piece_count)
               ? &file->pieces[file->piece_count++]
               : NULL;
}

void st_live_file_store(struct st_live_file *file, struct st_piece_key key, uint64_t signature,
                        const struct st_wire *wire)
{
    if (!st_live_file_is_ours(file))
        return;
    struct st_stored_piece *piece = wire->failed ? NULL : piece_of(file, key);
    if (!piece) {
        file->header->failure = ENOMEM;
        return;
    }
    struct st_piece_head head = {0, ++file->sequence, wire->at - sizeof head,
                                 file->header->generation, key};
    memcpy(wire->bytes, &head, sizeof head);
    head.checksum = st_piece_checksum(wire->bytes, head.size);
    memcpy(wire->bytes, &head, sizeof head);
    st_lock(&file->lock);
    if (make_room(file, piece, wire->at) &&
        write_at(file, wire->bytes, wire->at,
                 piece->offset + (piece->second_is_next ? piece->capacity : 0))) {
        piece->second_is_next = !piece->second_is_next;
        piece->signature = signature;
        piece->generation = head.generation;
    } else {
        file->header->failure = errno;
    }
    st_unlock(&file->lock);
}
