! The MPI report for Fortran 2008. Compile this file with your MPI's Fortran wrapper, after
! steptrace.f90, and link with -lsteptrace-mpi -lsteptrace.
! SPDX-License-Identifier: MIT
module steptrace_mpi
  use, intrinsic :: iso_c_binding, only: c_int
  use, intrinsic :: iso_fortran_env, only: error_unit, int64
  use mpi_f08, only: MPI_Comm
  use steptrace, only: steptrace_error
  implicit none
  private

  ! Collective, as in <steptrace/mpi.h>. The communicator is an integer, as from `use mpi` or
  ! mpif.h, or an MPI_Comm from `use mpi_f08`. `stat` is 0 for success and -1 for a failure. If it
  ! is absent, a failure is printed instead.
  public :: steptrace_mpi_report
  interface steptrace_mpi_report
    module procedure report, report_on_int64, report_on_type
  end interface

  interface
    integer(c_int) function c_report(comm) bind(c, name='steptrace_mpi_report_fortran')
      import
      integer(c_int), value :: comm
    end function
  end interface

contains

  recursive subroutine report_on_int64(comm, stat)
    integer(int64), intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(int(comm, c_int), stat)
  end subroutine

  recursive subroutine report_on_type(comm, stat)
    type(MPI_Comm), intent(in) :: comm
    integer, intent(out), optional :: stat
    call report(int(comm%MPI_VAL, c_int), stat)
  end subroutine

  recursive subroutine report(comm, stat)
    integer(c_int), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(:), allocatable :: why
    integer :: status
    status = c_report(comm)
    if (present(stat)) then
      stat = status
    else if (status /= 0) then
      why = steptrace_error()
      write (error_unit, '(2a)', iostat=status) 'steptrace: ', why
    end if
  end subroutine
end module
