#include "job_input.h"

#include <errno.h>
#include <malloc.h>
#include <unistd.h>

#include "commands.h"
#include "live/words.h"

/* Each process takes and frees a megabyte or so. Giving it back to the kernel every time would
 * double the time that a large job takes. */
void st_keep_freed_memory(void)
{
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
}

void st_warn_of_file(void *context, const char *path, const char *why)
{
    (void)context;
    st_complain("passing over %s: %s", path, why);
}

static void warn_of_job(const struct st_job *job, const char *path)
{
    struct st_buffer notes = {0};
    st_write_job_notes(&notes, job);
    size_t died = 0, uncounted = 0;
    for (size_t i = 0; i < job->count; i++) {
        died += job->processes[i].state == ST_DIED;
        uncounted += !st_job_counts(job, &job->processes[i]);
    }
    if (died)
        st_putf(&notes,
                "%zu process%s died, so the figures are the last published, with no traces.\n",
                died, died == 1 ? "" : "es");
    if (uncounted)
        st_putf(&notes, "Left out, as having no rank or repeating one: %zu process%s.\n", uncounted,
                uncounted == 1 ? "" : "es");
    char *text = st_buffer_take(&notes, NULL), *rest = text;
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        st_complain("%s: %s", path, line);
    free(text);
}

static struct steptrace_profile *load(struct st_job *job, const char *path, struct st_error *error)
{
    st_keep_freed_memory();
    struct steptrace_profile *profile =
        st_job_read(job, path, error) == 0 ? st_job_profile(job, NULL, NULL, error) : NULL;
    if (profile && job->warn)
        warn_of_job(job, path);
    return profile;
}

struct steptrace_profile *st_load_job(const char *path)
{
    struct st_job job = {.warn = st_warn_of_file};
    struct st_error error;
    struct steptrace_profile *profile = load(&job, path, &error);
    if (!profile)
        st_complain("%s: %s", path, error.message);
    st_job_free(&job);
    return profile;
}

int st_follow_job(struct st_follower *follower, struct steptrace_profile **profile)
{
    const char *path = follower->path;
    *profile = NULL;
    if (strcmp(path, "-") == 0 || (access(path, F_OK) == 0 && !st_is_live_path(path)))
        return st_complain("--follow needs the folder of a job that runs with STEPTRACE_LIVE, and "
                           "%s is none",
                           path);
    struct st_job job = {.warn = follower->has_warned ? NULL : st_warn_of_file};
    struct st_error error;
    *profile = load(&job, path, &error);
    follower->has_ended = job.count > 0;
    for (size_t i = 0; i < job.count; i++)
        follower->has_ended &= job.processes[i].state != ST_RUNNING;
    /* Once more, for what is wrong with the last report. */
    if (*profile && follower->has_ended && follower->has_warned)
        warn_of_job(&job, path);
    follower->has_warned |= job.count > 0;
    st_job_free(&job);
    if (*profile)
        return ST_EXIT_OK;
    if (follower->has_ended || (error.code != ENOENT && error.code != ENODATA))
        return st_complain("%s: %s", path, error.message);
    if (!follower->has_waited)
        st_complain("waiting for figures in %s", path);
    follower->has_waited = true;
    return ST_EXIT_OK;
}
