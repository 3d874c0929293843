/* The writer's hold on its live file: see live/layout.h. A child of the process changes nothing. */
#ifndef ST_RUNTIME_LIVE_FILE_H
#define ST_RUNTIME_LIVE_FILE_H

#include <sys/types.h>

#include "base/error.h"
#include "base/lock.h"
#include "live/layout.h"
#include "live/wire.h"

/* It stays mapped for good, since threads move on in their own time. */
struct st_live_file {
    char *path;
    struct st_live_header *header;
    pid_t pid;
    struct st_live_file *earlier;

    struct st_lock lock;
    int fd; /* which the host may have closed, and reused */
    dev_t device;
    ino_t inode;
    uint64_t end;                   /* of the chain */
    struct st_live_thread *threads; /* see live_thread.h */

    /* For one publisher at a time. */
    struct st_stored_piece *pieces;
    size_t piece_count, piece_capacity;
    struct st_map piece_index;
    uint64_t sequence;
};

/* Makes the folder if need be. It fills in the identity but for `is_forked` and `family`. */
struct st_live_file *st_live_file_create(const char *directory, struct st_live_identity identity,
                                         struct st_error *error);

bool st_live_file_is_ours(const struct st_live_file *file);

/* Removes it, or in a forked child just lets go of it. */
void st_live_file_leave(struct st_live_file *file);

/* One caller at a time. */
void st_live_file_add_name(struct st_live_file *file, uint32_t number, const char *text);

void st_live_file_mark_wait(struct st_live_file *file, uint32_t name, bool is_wait);

/* Two banks, or NULL. The caller holds the lock. */
struct st_live_bank *st_live_file_add_banks(struct st_live_file *file);

/* Whether the piece was last stored with this signature of its content. */
bool st_live_file_has(const struct st_live_file *file, struct st_piece_key key, uint64_t signature);

/* The wire starts with room for a struct st_piece_head. A failure shows in the header. */
void st_live_file_store(struct st_live_file *file, struct st_piece_key key, uint64_t signature,
                        const struct st_wire *wire);

#endif
