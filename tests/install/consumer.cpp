/* A user's program. It records one step and reports it at exit, or through MPI. */
#include <steptrace.hpp>
#include <string>
#ifdef WITH_MPI
#include <steptrace/mpi.h>
#endif

int main()
{
    int failed = 0;
    {
        steptrace::scope step(std::string("consumed"));
    }
#ifdef WITH_MPI
    MPI_Init(nullptr, nullptr);
    failed = steptrace_mpi_report(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    return failed != 0;
}
