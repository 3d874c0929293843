! Reports through an integer communicator and through an mpi_f08 one, to a file each.
module old_style
  use mpi
  use steptrace_mpi
  implicit none
  private
  public :: report_on_integer
contains
  subroutine report_on_integer(stat)
    integer, intent(out) :: stat
    call steptrace_mpi_report(MPI_COMM_WORLD, stat)
  end subroutine
end module

program both
  use mpi_f08
  use old_style
  use steptrace
  use steptrace_mpi
  implicit none
  integer :: rank, stat

  call report_on_integer(stat)
  if (stat /= -1) error stop 'a report before MPI_Init must fail'
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call steptrace_mpi_report(MPI_COMM_NULL, stat)
  if (stat /= -1) error stop 'a report on MPI_COMM_NULL must fail'

  call steptrace_add_time('solve', 100*(rank + 1))
  call steptrace_configure('output', 'integer.json')
  call report_on_integer(stat)
  if (stat /= 0) error stop 'the report on an integer failed'

  call steptrace_add_time('solve', 1000)
  call steptrace_configure('output', 'f08.json')
  call steptrace_mpi_report(MPI_COMM_WORLD)
  call MPI_Finalize()
  call steptrace_mpi_report(MPI_COMM_WORLD)
end program
