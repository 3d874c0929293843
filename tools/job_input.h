/* The live files of a job, as a command's input. These complain themselves. */
#ifndef ST_TOOLS_JOB_INPUT_H
#define ST_TOOLS_JOB_INPUT_H

#include "live/job.h"

/* Call it before reading many processes' figures. */
void st_keep_freed_memory(void);

st_job_warner st_warn_of_file;

/* The job's ranks merged, for the caller to free, or NULL. */
struct steptrace_profile *st_load_job(const char *path);

/* All zeros but the path is ready. */
struct st_follower {
    const char *path;
    bool has_ended;
    bool has_waited, has_warned;
};

/* Sets the profile to NULL while there is none yet. Returns the exit status. */
int st_follow_job(struct st_follower *follower, struct steptrace_profile **profile);

#endif
