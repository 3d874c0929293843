/* <steptrace/profile.h>: making, merging and writing profiles. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <steptrace/profile.h>
#include <string.h>
#include <unistd.h>

#include "format/format.h"
#include "format/frames.h"
#include "profile/merge.h"
#include "runtime/host_shield.h"
#include "runtime/private.h"
#include "runtime/recorder.h"
#include "runtime/snapshot.h"
#include "json/read.h"
#include "json/read_input.h"

static steptrace_profile *leave_with(struct st_call *call, steptrace_profile *profile)
{
    st_call_leave(call, profile ? 0 : -1);
    return profile;
}

steptrace_profile *steptrace_profile_snapshot(void)
{
    struct st_call call;
    st_call_enter(&call);
    struct st_pause pause;
    st_pause_begin(&pause);
    steptrace_profile *profile = st_snapshot(&call.error);
    st_pause_end(&pause);
    return leave_with(&call, profile);
}

steptrace_profile *steptrace_private_snapshot_figures(void)
{
    struct st_call call;
    st_call_enter(&call);
    return leave_with(&call, st_snapshot_of(ST_EXTENT_RUN_FIGURES, &call.error));
}

static steptrace_profile *read_from(struct st_input input, struct st_error *error)
{
    size_t size;
    char *text = st_read_input(input, &size, error);
    steptrace_profile *profile = text ? st_read_profile(text, size, error) : NULL;
    free(text);
    return profile;
}

static steptrace_profile *load(const char *path, struct st_error *error)
{
    if (!path) {
        st_fail(error, EINVAL, "cannot load a profile: the path is NULL");
        return NULL;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        st_fail(error, errno, "cannot open %.300s: %s", path, strerror(errno));
        return NULL;
    }
    struct st_error cause;
    steptrace_profile *profile = read_from((struct st_input){.fd = fd}, &cause);
    close(fd);
    if (!profile)
        st_fail(error, cause.code, "%.200s: %.300s", path, cause.message);
    return profile;
}

steptrace_profile *steptrace_profile_load(const char *path)
{
    struct st_call call;
    st_call_enter(&call);
    return leave_with(&call, load(path, &call.error));
}

steptrace_profile *steptrace_profile_read(FILE *in)
{
    struct st_call call;
    st_call_enter(&call);
    if (!in)
        st_fail(&call.error, EINVAL, "cannot read a profile: the stream is NULL");
    return leave_with(&call, in ? read_from((struct st_input){.stream = in}, &call.error) : NULL);
}

steptrace_profile *steptrace_private_profile_parse(const char *text, size_t size)
{
    struct st_call call;
    st_call_enter(&call);
    return leave_with(&call, st_read_profile(text, size, &call.error));
}

char *steptrace_private_profile_text(const steptrace_profile *profile, size_t *size)
{
    struct st_call call;
    st_call_enter(&call);
    char *text = st_format_render(st_format_by_name("json", &call.error), profile,
                                  &(struct st_print_options){0}, size);
    st_call_leave(&call, text ? 0 : st_fail(&call.error, ENOMEM, "out of memory"));
    return text;
}

void steptrace_profile_free(steptrace_profile *profile)
{
    int host_errno = errno;
    st_profile_free(profile);
    errno = host_errno;
}

/* Those of a merge, or else the profile's own if it knows its rank. */
static size_t list_members(const steptrace_profile *profile, struct st_member *list)
{
    for (size_t i = 0; i < profile->member_count; i++)
        list[i] = profile->members[i];
    struct st_member *own = &list[profile->member_count];
    *own = st_run_member(&profile->run);
    return profile->member_count + (own->hash && own->rank >= 0 && profile->run.sources == 1);
}

static int join_members(steptrace_profile *both, const steptrace_profile *into,
                        const steptrace_profile *from, struct st_error *error)
{
    struct st_member *list = both->members =
        calloc(into->member_count + from->member_count + 2, sizeof *list);
    if (!list)
        return st_fail(error, ENOMEM, "no memory to merge the profiles");
    size_t known = list_members(into, list);
    both->member_count = known + list_members(from, list + known);
    for (size_t i = known; i < both->member_count; i++)
        for (size_t other = 0; other < known; other++)
            if (list[other].rank == list[i].rank && list[other].hash == list[i].hash)
                return st_fail(error, EINVAL,
                               "cannot merge the ranks: both profiles hold rank %" PRId64
                               " of one run",
                               list[i].rank);
    return 0;
}

/* Pools both in a third profile, so that a failure leaves `into` as it was. */
static int merge(steptrace_profile *into, const steptrace_profile *from, steptrace_merge_mode mode,
                 struct st_error *error)
{
    if (!into || !from)
        return st_fail(error, EINVAL, "cannot merge the profiles: one is NULL");
    if (mode != STEPTRACE_MERGE_RUNS && mode != STEPTRACE_MERGE_RANKS)
        return st_fail(error, EINVAL,
                       "a merge's mode is STEPTRACE_MERGE_RUNS or STEPTRACE_MERGE_RANKS, not %d",
                       (int)mode);
    steptrace_profile *both = st_profile_new();
    if (!both)
        return st_fail(error, ENOMEM, "no memory to merge the profiles");

    enum st_merge how = mode == STEPTRACE_MERGE_RANKS ? ST_MERGE_RANKS : ST_MERGE_RUNS;
    bool failed = (how == ST_MERGE_RANKS && join_members(both, into, from, error)) ||
                  st_profile_merge(both, into, how, error) ||
                  st_profile_merge(both, from, how, error);
    if (!failed) {
        steptrace_profile old = *into;
        *into = *both;
        *both = old;
    }
    st_profile_free(both);
    return failed ? -1 : 0;
}

int steptrace_profile_merge(steptrace_profile *into, const steptrace_profile *from,
                            steptrace_merge_mode mode)
{
    struct st_call call;
    st_call_enter(&call);
    return st_call_leave(&call, merge(into, from, mode, &call.error));
}

static int write_as(const steptrace_profile *profile, const char *name, FILE *out,
                    struct st_error *error)
{
    if (!profile || !name || !out)
        return st_fail(error, EINVAL, "cannot write a profile: the %s is NULL",
                       !profile ? "profile"
                       : !name  ? "format"
                                : "stream");
    const struct st_format *format = st_format_by_name(name, error);
    return format ? st_format_write(format, out, profile, &(struct st_print_options){0}, error)
                  : -1;
}

int steptrace_profile_write(const steptrace_profile *profile, const char *format, FILE *out)
{
    struct st_call call;
    st_call_enter(&call);
    return st_call_leave(&call, write_as(profile, format, out, &call.error));
}

int steptrace_private_write_frames(const steptrace_profile *profile, FILE *out)
{
    static const struct st_format frames = {"frames", .print_body = st_print_frames};
    struct st_call call;
    st_call_enter(&call);
    return st_call_leave(
        &call, st_format_write(&frames, out, profile, &(struct st_print_options){0}, &call.error));
}
