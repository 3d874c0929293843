/* The live files in a folder, as one job. */
#ifndef ST_LIVE_JOB_H
#define ST_LIVE_JOB_H

#include "live/figures.h"

/* Told of each file that is passed over. */
typedef void st_job_warner(void *context, const char *path, const char *why);

struct st_job {
    st_job_warner *warn; /* or NULL */
    void *context;
    struct st_process *processes;        /* by rank, and the stale ones last */
    size_t count, stale_count, capacity; /* `count` is without the stale ones */
};

/* Whether the path is a folder, or has a live file's name. */
bool st_is_live_path(const char *path);

/* Reads a folder, or one file, into a job that has only its first two fields set. It is to be freed
 * even after a failure, which is ENOENT if there is no live file yet.
 *
 * A file is stale if its process no longer runs, and is not of the job that started last. */
int st_job_read(struct st_job *job, const char *path, struct st_error *error);
void st_job_free(struct st_job *job);

/* Whether the process counts in the job's figures: a rank does once, without its forked children.
 */
bool st_job_counts(const struct st_job *job, const struct st_process *process);

/* Is shown each process's profile while its pieces are in hand. False for lack of memory. */
typedef bool st_job_visitor(void *context, const struct st_process *process,
                            const struct st_pieces *pieces,
                            const struct steptrace_profile *profile);

/* All ranks merged, for the caller to free. NULL with ENODATA if none has figures yet. `visit` may
 * be NULL. */
struct steptrace_profile *st_job_profile(const struct st_job *job, st_job_visitor *visit,
                                         void *context, struct st_error *error);

#endif
