! A user's program. It records one step and reports it at exit, or through MPI.
program consumer
  use steptrace
#ifdef WITH_MPI
  use mpi_f08
  use steptrace_mpi
#endif
  implicit none
  call steptrace_begin('consumed')
  call steptrace_end('consumed')
#ifdef WITH_MPI
  call MPI_Init()
  call MPI_Barrier(MPI_COMM_WORLD)
  call steptrace_mpi_report(MPI_COMM_WORLD)
  call MPI_Finalize()
#endif
end program
