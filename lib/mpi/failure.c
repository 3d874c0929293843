#include "mpi/failure.h"

#include <errno.h>
#include <limits.h>
#include <steptrace.h>

void st_mpi_note(struct st_error *failure, int code, const char *message)
{
    if (!failure->code)
        st_fail(failure, code ? code : EIO, "%s", message);
}

bool st_mpi_check(struct st_error *failure, int mpi_status)
{
    if (mpi_status == MPI_SUCCESS)
        return true;
    char message[MPI_MAX_ERROR_STRING] = "MPI failed";
    int length;
    MPI_Error_string(mpi_status, message, &length);
    st_mpi_note(failure, EIO, message);
    return false;
}

bool st_mpi_check_core(struct st_error *failure, bool succeeded)
{
    if (!succeeded)
        st_mpi_note(failure, errno, steptrace_error());
    return succeeded;
}

void st_mpi_agree(struct st_error *failure, int name, MPI_Comm comm)
{
    int mine = INT_MAX, first = INT_MAX;
    struct st_error shared = {0};
    if (failure->code) {
        MPI_Comm_rank(comm, &mine);
        st_fail(&shared, failure->code, "the MPI report failed on rank %d: %s", name,
                failure->message);
    }
    if (!st_mpi_check(failure, PMPI_Allreduce(&mine, &first, 1, MPI_INT, MPI_MIN, comm)))
        return;
    if (first != INT_MAX &&
        st_mpi_check(failure, PMPI_Bcast(&shared, sizeof shared, MPI_BYTE, first, comm)))
        *failure = shared;
}
