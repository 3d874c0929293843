#include "runtime/identity.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"

void st_identity_start(struct st_identity *identity)
{
    struct timespec now = {0};
    struct tm fields;
    clock_gettime(CLOCK_REALTIME, &now);
    if (gmtime_r(&now.tv_sec, &fields))
        strftime(identity->start_second, sizeof identity->start_second, "%Y-%m-%dT%H:%M:%S",
                 &fields);
    identity->start_microsecond = now.tv_nsec / 1000;
    identity->pid = getpid();
}

bool st_identity_describe(const struct st_identity *identity, struct steptrace_profile *profile)
{
    char host[HOST_NAME_MAX + 1] = "", started[32], id[80];
    const char *second = identity->start_second;
    gethostname(host, sizeof host - 1);
    snprintf(started, sizeof started, "%sZ", second);
    /* Containers give every run the same process id, so the time goes down to microseconds. */
    snprintf(id, sizeof id, "%s.%06ldZ-%ld", second, identity->start_microsecond, identity->pid);

    struct st_run *run = &profile->run;
    run->rank = identity->rank;
    run->world_size = identity->world_size;
    run->program = st_profile_string(profile, program_invocation_short_name);
    run->host = st_profile_string(profile, host);
    run->started = st_profile_string(profile, started);
    run->id = st_profile_string(profile, id);
    return run->program && run->host && run->started && run->id;
}

static int whole_number(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : -1;
    return text && end != text && !*end && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

void st_identity_find_rank(struct st_identity *identity)
{
    static const struct {
        const char *rank, *size;
        bool in_batch_scripts; /* which are task 0 of no job step, and no rank */
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", false},
        {"PMI_RANK", "PMI_SIZE", false},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", false},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", true},
        {"PMIX_RANK", NULL, false},
        {"PALS_RANKID", NULL, false},
    };
    identity->rank = -1;
    for (size_t i = 0; i < ST_COUNT(launchers); i++) {
        int rank = whole_number(launchers[i].rank), size = whole_number(launchers[i].size);
        if (rank < 0 || (rank == 0 && size < 0 && launchers[i].in_batch_scripts))
            continue;
        identity->rank = rank;
        identity->world_size = ST_MAX(size, 0);
        identity->has_peers = size != 1;
        return;
    }
}
