/* One report for all the ranks of an MPI job. pkg-config: steptrace-mpi.
 * SPDX-License-Identifier: MIT */
#ifndef STEPTRACE_MPI_H
#define STEPTRACE_MPI_H

#include <mpi.h>
#include <steptrace.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef STEPTRACE_DISABLE

/* Merges the finished work of every rank of `comm`, whose rank 0 then writes the configured outputs
 * in place of the ranks' own reports at exit. Ranks are named by their number in MPI_COMM_WORLD.
 *
 * It is collective, and the only part of steptrace that calls MPI. Call it between MPI_Init and
 * MPI_Finalize, on a thread that may call MPI, as often as you like: each report is the run so far.
 *
 * Returns 0 on every rank, or -1 on every rank with the same errno and steptrace_error(). After a
 * failure the ranks write their own reports at exit. */
STEPTRACE_API int steptrace_mpi_report(MPI_Comm comm);

/* The same for a communicator's Fortran handle, which cannot be converted before MPI_Init. */
STEPTRACE_API int steptrace_mpi_report_fortran(int comm);

#ifdef STEPTRACE_IS_OPTIONAL_
STEPTRACE_IF_PART_LINKED_(int, return, steptrace_mpi_report, (MPI_Comm comm), (comm), 0)
STEPTRACE_IF_PART_LINKED_(int, return, steptrace_mpi_report_fortran, (int comm), (comm), 0)
#define steptrace_mpi_report STEPTRACE_PART_(steptrace_mpi_report)
#define steptrace_mpi_report_fortran STEPTRACE_PART_(steptrace_mpi_report_fortran)
#endif

#else

/* No longer collective, so all ranks must be built alike. */
STEPTRACE_INLINE_ int steptrace_mpi_report(MPI_Comm comm)
{
    (void)comm;
    return 0;
}

STEPTRACE_INLINE_ int steptrace_mpi_report_fortran(int comm)
{
    (void)comm;
    return 0;
}

#endif

#ifdef __cplusplus
}
#endif

#endif
