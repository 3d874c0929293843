/* Who this process is: for reports, and for the names of its files. */
#ifndef ST_RUNTIME_IDENTITY_H
#define ST_RUNTIME_IDENTITY_H

#include <limits.h>
#include <stdatomic.h>
#include <time.h>

#include "profile/profile.h"
#include "settings/setting_values.h"

struct st_identity {
    long pid;
    bool forked;
    _Atomic int rank;       /* -1 outside an MPI job */
    _Atomic int world_size; /* 0 if unknown */
    atomic_bool has_peers;  /* other ranks may write the same files */
    bool is_spawned;        /* another world has the same ranks */
    char host[HOST_NAME_MAX + 1];
    char start_second[24]; /* in UTC */
    long start_microsecond;
};

/* Not for a forked child, where the lock inside gmtime_r may be held for ever. */
void st_identity_start(struct st_identity *identity);

/* Fills in the run's details. False without memory. */
bool st_identity_describe(const struct st_identity *identity, struct steptrace_profile *profile);

void st_identity_choose_rank(struct st_identity *identity, struct st_rank_choice choice);

#endif
