! Heat spreads from a moving source through a plate. Each time step is solved by Gauss-Seidel
! sweeps, and needs more of them when the source has just moved.
program heat
  use, intrinsic :: iso_fortran_env, only: real64
  use steptrace
  implicit none
  integer, parameter :: n = 96
  real(real64), parameter :: diffusion = 2, tolerance = 1e-6_real64
  real(real64) :: old(n, n), new(n, n)
  integer :: time, spot

  call steptrace_parse_args()
  new = 0
  do time = 0, 49
    call steptrace_iteration_begin('time step')

    call steptrace_begin('source')
    spot = 16 + 16*(time/10)
    old = new
    old(spot, spot) = old(spot, spot) + 100

    call steptrace_next('source', 'solve')
    call solve()
    call steptrace_end('solve')

    call steptrace_set('hottest', maxval(new))
    call steptrace_iteration_end('time step')
  end do
  print '(a, f0.3)', 'hottest point: ', maxval(new)

contains

  subroutine solve()
    real(real64) :: change, before
    integer :: i, j
    change = huge(change)
    do while (change > tolerance)
      call steptrace_begin('sweep')
      change = 0
      do j = 2, n - 1
        do i = 2, n - 1
          before = new(i, j)
          new(i, j) = (old(i, j) + diffusion*(new(i - 1, j) + new(i + 1, j) + new(i, j - 1) &
                                              + new(i, j + 1)))/(1 + 4*diffusion)
          change = max(change, abs(new(i, j) - before))
        end do
      end do
      call steptrace_end('sweep')
      call steptrace_add('sweeps', 1)
    end do
  end subroutine
end program
