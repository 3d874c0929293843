! The same calls through mpif.h, `use mpi` (-DMODULE) or mpi_f08 (-DF08), for three ranks.
program calls
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(F08)
  type(MPI_Request) :: request
  type(MPI_File) :: file
  type(MPI_Comm) :: lenient
#else
#if !defined(MODULE)
  include 'mpif.h'
#endif
  integer :: request, file, lenient
#endif
  integer :: rank, error, class, failure, total(1), mine(2), got(2), all(6)
  logical :: exists

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  mine = rank
  call MPI_Irecv(got, 2, MPI_INTEGER, mod(rank + 2, 3), 0, MPI_COMM_WORLD, request, error)
  call MPI_Send(mine, 2, MPI_INTEGER, mod(rank + 1, 3), 0, MPI_COMM_WORLD, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  if (got(2) /= mod(rank + 2, 3)) error stop 'the message changed'

  total = rank
#if defined(F08)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
#else
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
#endif
  if (total(1) /= 3) error stop 'the sum is wrong'
  all = rank
  call MPI_Allgather(MPI_IN_PLACE, 5, MPI_DATATYPE_NULL, all, 2, MPI_INTEGER, MPI_COMM_WORLD, error)
  if (any(all /= [0, 0, 1, 1, 2, 2])) error stop 'the gathering is wrong'

  call MPI_File_open(MPI_COMM_WORLD, 'written', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, &
                     file, error)
  call MPI_File_close(file, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  inquire (file='written', exist=exists)
  if (.not. exists) error stop 'the name changed'

  call MPI_Comm_dup(MPI_COMM_WORLD, lenient, error)
  call MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN, error)
  call MPI_Ssend(mine, 2, MPI_INTEGER, 99, 0, lenient, failure)
  call MPI_Error_class(failure, class, error)
  if (class /= MPI_ERR_RANK) error stop 'the error changed'
  call MPI_Finalize(error)
end program
