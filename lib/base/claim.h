/* Whose a file is. A run replaces the file of an earlier run, but not one that another process, or
 * another copy of the library, has written while it ran. A file's time of modification tells: we
 * set it, more finely than the kernel does, and end it in digits that mark it as a report's. */
#ifndef ST_BASE_CLAIM_H
#define ST_BASE_CLAIM_H

#include <sys/stat.h>

#include "base/map.h"

struct st_claims {
    uint64_t since_ns;   /* by the wall clock */
    uint64_t waited_ns;  /* for locks, in all */
    struct st_map files; /* to how each was when we last wrote it */
};

/* A claim to one file, whose path is not a link. */
struct st_claim {
    struct st_claims *claims;
    const char *path;
    uint64_t directory, name;
    bool is_new; /* we have never written it */
};

/* Forgets all files, without freeing anything. */
void st_claims_start(struct st_claims *claims);

/* Takes all files that others have written so far for an earlier run's. */
void st_claims_renew(struct st_claims *claims);

/* False without memory. */
bool st_claim_prepare(struct st_claim *claim, struct st_claims *claims, const char *path);

/* If so, errno is EEXIST. */
bool st_claim_is_contested(const struct st_claim *claim);

/* The first marks a file that has been written, and the second notes it once it is at the path. */
uint32_t st_claim_mark(int fd);
void st_claim_note(const struct st_claim *claim, uint32_t mark);

/* Keeps other writers out of an open file, where the file system has locks and the holder lets go
 * soon. Closing does not unlock, if a child has been forked meanwhile. */
void st_claims_lock(struct st_claims *claims, int fd);
void st_claims_unlock(int fd);

#endif
