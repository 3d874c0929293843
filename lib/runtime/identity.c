#include "runtime/identity.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "runtime/launcher.h"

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
    gethostname(identity->host, sizeof identity->host - 1);
    st_identity_choose_rank(identity, (struct st_rank_choice){0});
}

bool st_identity_describe(const struct st_identity *identity, struct steptrace_profile *profile)
{
    char started[32], id[80];
    const char *second = identity->start_second;
    snprintf(started, sizeof started, "%sZ", second);
    /* Containers give every run the same process id, so the time goes down to microseconds. */
    snprintf(id, sizeof id, "%s.%06ldZ-%ld", second, identity->start_microsecond, identity->pid);

    struct st_run *run = &profile->run;
    run->rank = identity->rank;
    run->world_size = identity->world_size;
    if (!run->program)
        run->program = st_profile_string(profile, program_invocation_short_name);
    run->host = st_profile_string(profile, identity->host);
    run->started = st_profile_string(profile, started);
    run->id = st_profile_string(profile, id);
    return run->program && run->host && run->started && run->id;
}

void st_identity_choose_rank(struct st_identity *identity, struct st_rank_choice choice)
{
    struct st_job_place place =
        choice.is_given ? (struct st_job_place){choice.rank, -1} : st_launcher_place();
    identity->rank = place.rank;
    identity->world_size = place.size > 0 ? place.size : 0;
    identity->has_peers = place.rank >= 0 && place.size != 1;
    identity->is_spawned = !choice.is_given && st_launcher_has_spawned_us();
}
