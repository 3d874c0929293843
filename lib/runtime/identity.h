/* Who this process is: for reports, and for the names of its files. */
#ifndef ST_RUNTIME_IDENTITY_H
#define ST_RUNTIME_IDENTITY_H

#include <stdatomic.h>
#include <time.h>

#include "profile/profile.h"

struct st_identity {
    long pid;
    bool forked;
    _Atomic int rank;      /* -1 outside an MPI job */
    atomic_bool has_peers; /* other ranks may write the same files */
    struct timespec started;
};

/* For a new run, in this process or in a forked child. */
void st_identity_start(struct st_identity *identity);

/* Fills in the run's details. False without memory. */
bool st_identity_describe(const struct st_identity *identity, struct steptrace_profile *profile);

/* From the launcher's environment, so that the core never calls MPI. */
void st_identity_find_rank(struct st_identity *identity);

#endif
