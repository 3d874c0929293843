#include "live/job.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/array.h"
#include "profile/keep.h"
#include "profile/merge.h"

static bool has_live_name(const char *path)
{
    size_t length = strlen(path), extension = strlen(ST_LIVE_EXTENSION);
    return length > extension && strcmp(path + length - extension, ST_LIVE_EXTENSION) == 0;
}

bool st_is_live_path(const char *path)
{
    struct stat status;
    return has_live_name(path) || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

static void warn(const struct st_job *job, const char *path, const char *why)
{
    if (job->warn)
        job->warn(job->context, path, why);
}

static int add_file(struct st_job *job, const char *path, const struct st_kernel *here,
                    struct st_error *error)
{
    if (!ST_RESERVE(job->processes, job->capacity, job->count + 1))
        return st_fail(error, ENOMEM, "no memory to read it");
    struct st_process *process = &job->processes[job->count];
    int status = st_process_read(process, path, here, error);
    if (status)
        st_process_free(process);
    job->count += !status;
    return status;
}

static int add_folder(struct st_job *job, const char *folder, DIR *listing,
                      const struct st_kernel *here, struct st_error *error)
{
    size_t found = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *path;
        if (!has_live_name(entry->d_name))
            continue;
        if (asprintf(&path, "%s/%s", folder, entry->d_name) < 0)
            return st_fail(error, ENOMEM, "no memory to read it");
        if (add_file(job, path, here, error) != 0)
            warn(job, path, error->message);
        found++;
        free(path);
    }
    if (job->count)
        return 0;
    return found ? st_fail(error, EINVAL, "none of its live files can be read")
                 : st_fail(error, ENOENT,
                           "it is a folder with no live files; a program writes one there if it "
                           "runs with STEPTRACE_LIVE=%.200s",
                           folder);
}

/* The stale last; then by rank, with a rank's newest process first and its children after it. */
static int by_rank(const void *left, const void *right)
{
    const struct st_process *a = left, *b = right;
    if (a->is_stale != b->is_stale)
        return a->is_stale - b->is_stale;
    if (a->rank != b->rank)
        return (uint64_t)a->rank < (uint64_t)b->rank ? -1 : 1;
    if (!a->identity.is_forked != !b->identity.is_forked)
        return a->identity.is_forked ? 1 : -1;
    if (a->identity.started_ns != b->identity.started_ns)
        return (a->identity.started_ns < b->identity.started_ns) == (a->rank < 0) ? -1 : 1;
    return strcmp(a->path, b->path);
}

static bool may_be_stale(const struct st_process *process)
{
    return process->state != ST_RUNNING || process->is_unchecked;
}

static const struct st_process *find_newest(const struct st_job *job)
{
    const struct st_process *newest = job->processes;
    for (const struct st_process *process = newest; process < job->processes + job->count;
         process++)
        if (!process->identity.is_forked == !newest->identity.is_forked
                ? process->identity.started_ns > newest->identity.started_ns
                : newest->identity.is_forked)
            newest = process;
    return newest;
}

static bool is_of_other_job(const struct st_process *process, const struct st_process *newest)
{
    if (process->identity.family == newest->identity.family)
        return false;
    /* The ranks of one job need not overlap in time. */
    if (process->rank < 0 || newest->rank < 0)
        return process->heard_ago_ns > newest->started_ago_ns;
    return process->identity.job != newest->identity.job ||
           (process->world_size && newest->world_size && process->world_size != newest->world_size);
}

/* In order of rank. A rank that has started again shows when a new job began. */
static void mark_stale(struct st_job *job)
{
    struct st_process *first = job->processes, *end = first + job->count;
    const struct st_process *newest = find_newest(job), *holder = first;
    double restart_ago_ns = -INFINITY;
    for (struct st_process *process = first; process < end; process++) {
        holder = process->rank == holder->rank ? holder : process;
        bool is_replaced = process->rank >= 0 && may_be_stale(process) &&
                           process->identity.family != holder->identity.family;
        if (is_replaced && !is_of_other_job(holder, newest))
            restart_ago_ns = fmax(restart_ago_ns, holder->started_ago_ns);
        process->is_stale =
            is_replaced || (may_be_stale(process) && is_of_other_job(process, newest));
    }
    for (struct st_process *process = first; process < end; process++) {
        process->is_stale |= isfinite(restart_ago_ns) && may_be_stale(process) &&
                             process->heard_ago_ns > restart_ago_ns;
        process->is_stale &= process != newest;
        job->stale_count += process->is_stale;
    }
}

int st_job_read(struct st_job *job, const char *path, struct st_error *error)
{
    struct st_kernel here = st_kernel_identify();
    DIR *listing = opendir(path);
    int status =
        listing ? add_folder(job, path, listing, &here, error) : add_file(job, path, &here, error);
    if (listing)
        closedir(listing);
    if (status)
        return status;
    qsort(job->processes, job->count, sizeof *job->processes, by_rank);
    mark_stale(job);
    qsort(job->processes, job->count, sizeof *job->processes, by_rank);
    job->count -= job->stale_count;
    return 0;
}

void st_job_free(struct st_job *job)
{
    for (size_t i = 0; i < job->count + job->stale_count; i++)
        st_process_free(&job->processes[i]);
    free(job->processes);
    *job = (struct st_job){.warn = job->warn, .context = job->context};
}

bool st_job_counts(const struct st_job *job, const struct st_process *process)
{
    if (process->rank < 0)
        return job->processes->rank < 0;
    return process == job->processes || process[-1].rank != process->rank;
}

struct pass {
    const struct st_job *job;
    st_job_visitor *visit;
    void *context;
    const struct steptrace_profile *first; /* the result of the pass before, or NULL */
    struct steptrace_profile *all;
    bool is_damaged;
};

/* A lone process keeps the form of a plain run. */
static bool add_profile(struct pass *pass, struct steptrace_profile *one, struct st_error *error)
{
    if (!pass->all) {
        pass->all = one;
        return true;
    }
    bool ok = st_keep_trace_budget(one) &&
              (pass->first ? st_profile_merge_again(pass->all, one, pass->first, error)
                           : st_profile_merge(pass->all, one, ST_MERGE_RANKS, error)) == 0;
    st_profile_free(one);
    return ok;
}

static bool merge_processes(struct pass *pass, struct st_error *error)
{
    const struct st_job *job = pass->job;
    struct st_pieces pieces = {0};
    bool ok = true;
    st_fail(error, ENOMEM, "no memory to merge its processes");
    for (const struct st_process *process = job->processes;
         ok && process < job->processes + job->count; process++) {
        if (!st_job_counts(job, process))
            continue;
        struct st_error why;
        struct steptrace_profile *one = st_pieces_read(&pieces, process->path, &why) == 0
                                            ? st_live_profile(process, &pieces, ST_LIVE_WHOLE, &why)
                                            : NULL;
        if (one) {
            ok = !pass->visit || pass->visit(pass->context, process, &pieces, one);
            ok &= add_profile(pass, one, error);
        } else if (!pass->first && (why.code != ENODATA || job->count > 1)) {
            pass->is_damaged |= why.code != ENODATA;
            warn(job, process->path, why.message);
        }
    }
    st_pieces_free(&pieces);
    if (ok && !pass->all && pass->is_damaged)
        st_fail(error, EINVAL, "none of its figures can be read");
    else if (ok && !pass->all)
        st_fail(
            error, ENODATA,
            "it has no figures, since no iteration has ended; steptrace where shows what is open");
    if (ok && pass->all)
        return true;
    st_profile_free(pass->all);
    return false;
}

/* Ranks publish at different iterations. One pass narrows those merged so far together, which
 * comes close; a second narrows each by itself, and is worth its time in a small job. */
static bool needs_second_pass(const struct steptrace_profile *all)
{
    enum { MOST_RANKS = 64 };
    bool differ = false;
    for (size_t i = 0; i < all->loop_count; i++)
        differ |= all->loops[i]->common_iterations > 0;
    return differ && all->run.ranks > 2 && all->run.ranks <= MOST_RANKS;
}

struct steptrace_profile *st_job_profile(const struct st_job *job, st_job_visitor *visit,
                                         void *context, struct st_error *error)
{
    struct pass first = {job, visit, .context = context};
    if (!merge_processes(&first, error))
        return NULL;
    struct pass second = {job, .first = first.all};
    if (!needs_second_pass(first.all) || !merge_processes(&second, error))
        return first.all;
    st_profile_free(first.all);
    return second.all;
}
