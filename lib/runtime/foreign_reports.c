/* Reports of profiles that were made elsewhere: a merge of ranks, or that of `steptrace run`. */
#include <errno.h>

#include "profile/merge.h"
#include "runtime/control.h"
#include "runtime/outputs.h"
#include "runtime/state.h"

struct merge {
    const struct steptrace_profile *profile;
    bool whole_job;
};

/* The copy gives a lone rank the form of a merge. It stands for the report at exit. */
static int write_merge(void *argument, struct st_error *error)
{
    const struct merge *merge = argument;
    if (!st_runtime.settings.enable.on && !merge->profile->run.records)
        return 0;
    struct steptrace_profile *copy = st_profile_new();
    if (!copy)
        return st_fail(error, ENOMEM, "no memory to write the report");
    int status = st_profile_merge(copy, merge->profile, ST_MERGE_RANKS, error);
    if (!status) {
        copy->run.complete = true;
        /* The job's last merge is to be replaced, though another rank may have written it. */
        if (st_runtime.merged_generation)
            st_claims_renew(&st_runtime.claims);
        /* All groups share a name that the launcher gave, but the program can give each its own. */
        bool one_of_many =
            !merge->whole_job && st_runtime.settings.sources[ST_SETTING_output] != ST_FROM_CODE;
        status =
            st_outputs_write(&st_runtime.settings.output,
                             &(struct st_report){ST_AT_END, copy, copy, true, one_of_many}, error);
    }
    st_profile_free(copy);
    return status;
}

int steptrace_private_write_merged(const struct steptrace_profile *merged, bool whole_job)
{
    return st_control_run(write_merge, &(struct merge){merged, whole_job});
}

static int write_run(void *profile, struct st_error *error)
{
    if (!st_identity_describe(&st_runtime.identity, profile))
        return st_fail(error, ENOMEM, "no memory to write the report");
    return st_outputs_write(&st_runtime.settings.output,
                            &(struct st_report){ST_AT_END, profile, profile, true, false}, error);
}

int steptrace_private_write_text(const char *json, size_t size)
{
    struct steptrace_profile *profile = steptrace_private_profile_parse(json, size);
    int status = profile ? st_control_run(write_run, profile) : -1;
    st_profile_free(profile);
    return status;
}

static int read_mpi_report(void *at_finalize, struct st_error *error)
{
    (void)error;
    *(bool *)at_finalize = st_runtime.settings.mpi_report;
    return 0;
}

bool steptrace_private_reports_at_finalize(void)
{
    bool at_finalize = false;
    st_control_run(read_mpi_report, &at_finalize);
    return at_finalize;
}

static int mark_reported(void *reported, struct st_error *error)
{
    (void)error;
    st_runtime.merged_generation = *(const bool *)reported ? st_runtime.run_state.generation : 0;
    return 0;
}

void steptrace_private_mark_reported(bool reported)
{
    st_control_run(mark_reported, &reported);
}
