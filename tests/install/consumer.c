/* A user's program. It records one step and reports it at exit, or through MPI. */
#include <steptrace.h>
#include <steptrace/profile.h>
#ifdef WITH_CUDA
#include <steptrace/cuda.h>
#endif
#ifdef WITH_MPI
#include <steptrace/mpi.h>
#endif

int main(void)
{
    int failed = 0;
#ifdef WITH_CUDA
    STEPTRACE_CUDA_BEGIN("consumed", NULL);
    STEPTRACE_CUDA_END("consumed", NULL);
#else
    STEPTRACE_BEGIN("consumed");
    STEPTRACE_END("consumed");
#endif
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    failed = steptrace_mpi_report(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    steptrace_profile *profile = steptrace_profile_snapshot();
    failed |= !profile;
    steptrace_profile_free(profile);
    return failed != 0;
}
