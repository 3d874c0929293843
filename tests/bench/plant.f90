! The job of plant.c in Fortran, with its work. The exchange blocks, where C's does not.
program plant
  use, intrinsic :: iso_c_binding, only: c_int
  use mpi_f08
  use steptrace
  implicit none
  interface
    subroutine work(step, iteration, rank, ranks) bind(c)
      import :: c_int
      integer(c_int), value :: step, iteration, rank, ranks
    end subroutine
  end interface
  integer :: rank, ranks, i, left, right
  character(len=16) :: pattern
  double precision :: residual = 0, edge(256) = 0, halo(256)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call get_command_argument(1, pattern)
  left = merge(rank - 1, MPI_PROC_NULL, rank > 0)
  right = merge(rank + 1, MPI_PROC_NULL, rank + 1 < ranks)
  do i = 0, 79
    call steptrace_iteration_begin('step')
    call steptrace_begin('forces')
    call work(0, i, rank, ranks)
    call steptrace_next('forces', 'solve')
    call work(1, i, rank, ranks)
    if (pattern == 'halo') then
      call swap(left, right)
      call swap(right, left)
    else
      call MPI_Allreduce(MPI_IN_PLACE, residual, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    end if
    call steptrace_next('solve', 'update')
    call work(2, i, rank, ranks)
    call steptrace_end('update')
    call steptrace_iteration_end('step')
  end do
  call MPI_Finalize()

contains

  subroutine swap(to, from)
    integer, intent(in) :: to, from
    call MPI_Sendrecv(edge, size(edge), MPI_DOUBLE_PRECISION, to, 0, halo, size(halo), &
                      MPI_DOUBLE_PRECISION, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  end subroutine
end program
