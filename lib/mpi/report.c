/* The collective report: a merge of profiles over a binomial tree. This library communicates by
 * the PMPI_ names, so that neither libsteptrace-pmpi nor another tool takes that for the program's.
 */
#include <errno.h>
#include <steptrace/mpi.h>

#include "mpi/failure.h"
#include "mpi/transfer.h"
#include "runtime/core_check.h"

struct place {
    int rank, size;
};

static struct place place_in(MPI_Comm comm)
{
    struct place place = {0, 1};
    MPI_Comm_rank(comm, &place.rank);
    MPI_Comm_size(comm, &place.size);
    return place;
}

/* Outside this time, almost any call to MPI ends the program. */
static int check_running(void)
{
    int initialized = 0, finalized = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (finalized)
        return steptrace_private_fail(EINVAL, "steptrace_mpi_report came after MPI_Finalize");
    if (!initialized)
        return steptrace_private_fail(EINVAL, "steptrace_mpi_report came before MPI_Init");
    return 0;
}

static bool is_usable(MPI_Comm comm, struct st_error *failure)
{
    int is_inter = 0;
    if (comm == MPI_COMM_NULL || !comm)
        st_mpi_note(failure, EINVAL, "steptrace_mpi_report was given MPI_COMM_NULL");
    else if (st_mpi_check(failure, MPI_Comm_test_inter(comm, &is_inter)) && is_inter)
        st_mpi_note(failure, EINVAL,
                    "steptrace_mpi_report was given an intercommunicator: "
                    "MPI_Intercomm_merge makes one that it can use");
    return !failure->code;
}

/* Our messages must not meet the host's, and our errors must not reach its handler, which by
 * default ends the job. The copy inherits the handler that is set here. */
static bool duplicate(MPI_Comm comm, MPI_Comm *copy, struct st_error *failure)
{
    MPI_Errhandler host_handler;
    if (!st_mpi_check(failure, MPI_Comm_get_errhandler(comm, &host_handler)))
        return false;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    bool made = st_mpi_check(failure, PMPI_Comm_dup(comm, copy));
    MPI_Comm_set_errhandler(comm, host_handler);
    MPI_Errhandler_free(&host_handler);
    return made;
}

/* Takes `own`, which is NULL once any rank that it should cover has failed, and returns it so. */
static steptrace_profile *absorb(steptrace_profile *own, int from, MPI_Comm comm,
                                 struct st_error *failure)
{
    steptrace_profile *other = st_mpi_receive(own != NULL, from, comm, failure);
    if (!other || !st_mpi_check_core(
                      failure, steptrace_profile_merge(own, other, STEPTRACE_MERGE_RANKS) == 0)) {
        steptrace_profile_free(own);
        own = NULL;
    }
    steptrace_profile_free(other);
    return own;
}

/* In each round a rank's profile doubles the run of ranks that it covers, so they stay in order.
 * It takes this rank's profile. Rank 0 gets the whole merge, unless a rank failed. The others get
 * NULL. */
static steptrace_profile *reduce(steptrace_profile *profile, MPI_Comm comm,
                                 struct st_error *failure)
{
    st_mpi_check_core(failure, profile != NULL);
    struct place here = place_in(comm);
    for (long covered = 1; covered < here.size; covered *= 2) {
        if (here.rank & covered) {
            st_mpi_send(profile, (int)(here.rank - covered), comm, failure);
            steptrace_profile_free(profile);
            return NULL;
        }
        if (here.rank + covered < here.size)
            profile = absorb(profile, (int)(here.rank + covered), comm, failure);
    }
    return profile;
}

struct request {
    MPI_Comm comm;
    struct place in_job;
    struct st_error *failure;
};

static int report(void *argument)
{
    const struct request *request = argument;
    MPI_Comm comm = request->comm;
    struct place in_job = request->in_job;
    struct st_error *failure = request->failure;
    /* Groups cannot know of each other. Only one is led by the job's first rank, so it may have the
     * names as they were configured, and the others add their rank. */
    bool plain_names = place_in(comm).size >= in_job.size || in_job.rank == 0;
    steptrace_profile *merged = reduce(steptrace_profile_snapshot(), comm, failure);
    st_mpi_agree(failure, in_job.rank, comm);
    if (failure->code == ENOMEM) {
        *failure = (struct st_error){0};
        merged = reduce(steptrace_private_snapshot_figures(), comm, failure);
        st_mpi_agree(failure, in_job.rank, comm);
    }
    if (failure->code) {
        steptrace_profile_free(merged);
        return -1;
    }
    if (merged)
        st_mpi_check_core(failure, steptrace_private_write_merged(merged, plain_names) == 0);
    steptrace_profile_free(merged);
    st_mpi_agree(failure, in_job.rank, comm);
    return 0;
}

int steptrace_mpi_report(MPI_Comm comm)
{
    int host_errno = errno;
    if (check_running())
        return -1;
    struct place in_job = place_in(MPI_COMM_WORLD);
    struct st_error mismatch = {0}, failure = {0};
    if (st_mpi_check_core(&mismatch, st_check_core("libsteptrace-mpi") == 0))
        steptrace_private_set_rank(in_job.rank, in_job.size);

    MPI_Comm copy;
    if (!is_usable(comm, &failure))
        return steptrace_private_fail(failure.code, failure.message);
    if (duplicate(comm, &copy, &failure)) {
        /* Hosts may have different installations, and no rank may be left waiting. */
        failure = mismatch;
        st_mpi_agree(&failure, in_job.rank, copy);
        if (!failure.code)
            steptrace_private_pause(report, &(struct request){copy, in_job, &failure});
        MPI_Comm_free(&copy);
    }
    if (!mismatch.code)
        steptrace_private_mark_reported(!failure.code);
    if (failure.code)
        return steptrace_private_fail(failure.code, failure.message);
    errno = host_errno;
    return 0;
}

int steptrace_mpi_report_fortran(int comm)
{
    return check_running() ? -1 : steptrace_mpi_report(MPI_Comm_f2c(comm));
}

/* For libsteptrace-pmpi, which cannot name MPI_COMM_WORLD. */
STEPTRACE_API int steptrace_private_mpi_report_world(void);
int steptrace_private_mpi_report_world(void)
{
    return steptrace_mpi_report(MPI_COMM_WORLD);
}
