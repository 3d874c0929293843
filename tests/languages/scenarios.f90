! Records one scenario under a scripted clock and prints its JSON. fortran.sh checks the figures.
module script
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int64_t), target :: now = 0
contains
  function read_clock(arg) bind(c)
    type(c_ptr), value :: arg
    integer(c_int64_t) :: read_clock
    integer(c_int64_t), pointer :: time
    call c_f_pointer(arg, time)
    read_clock = time
  end function
end module

program scenarios
  use, intrinsic :: iso_fortran_env
  use script
  use steptrace
  implicit none
  character(20) :: scenario

  call get_command_argument(1, scenario)
  call steptrace_set_clock(read_clock, c_loc(now))
  call steptrace_configure('warmup  ', '0  ')
  call steptrace_configure('output', 'none')
  call steptrace_iteration_begin('loop   ')
  select case (scenario)
  case ('steps'); call steps()
  case ('spans'); call spans()
  case ('names'); call names()
  case ('kinds'); call kinds()
  case ('counts'); call counts()
  case ('levels'); call levels()
  case ('queries'); call queries()
  case ('failures'); call failures()
  case ('files'); call files()
  case default; error stop 'no such scenario'
  end select
  call steptrace_iteration_end('loop')
  call steptrace_write('json  ')

contains

  subroutine require(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    write (error_unit, '(2a)') 'not true: ', what
    error stop
  end subroutine

  subroutine step(name, ns)
    character(*), intent(in) :: name
    integer, intent(in) :: ns
    call steptrace_begin(name)
    now = now + ns
    call steptrace_end(trim(name))
  end subroutine

  subroutine steps()
    type(steptrace_parent) :: parent
    call steptrace_begin_on('collide ', 'liver ')
    parent = steptrace_here()
    now = now + 10
    call steptrace_next('collide  ', 'solve ')
    call steptrace_mark('redo ')
    call steptrace_mark_on('contact ', 'wall ')
    now = now + 20
    call steptrace_pop()
    call steptrace_begin_under(parent, 'worker ')
    now = now + 3
    call steptrace_end('worker')
    call steptrace_declare_wait('solve  ')
    call steptrace_meta('mesh ', 'fine ')
    call steptrace_meta('removed', 'soon')
    call steptrace_meta('removed')
    call steptrace_configure('meta', 'cells = 64 ')
    call steptrace_configure('budget', '20 ns ')
  end subroutine

  subroutine spans()
    type(steptrace_span) :: first, second, none
    call steptrace_begin('post')
    first = steptrace_span_begin('halo  ')
    now = now + 1
    second = steptrace_span_begin('halo')
    call steptrace_end('post')
    now = now + 9
    call steptrace_span_end(first)
    call steptrace_span_end(none)
    now = now + 21
    call steptrace_span_end(second)
  end subroutine

  subroutine names()
    character(100000), save :: padded = 'solve'
    call step(padded, 1)
    call step(padded(1:5), 1)
    call step(padded(1:3), 4)
    call step(' a b', 5)
    call step('   ', 6)
    call step(repeat('x', 65536), 7)
    call step(repeat('y', 100000), 8)
  end subroutine

  subroutine kinds()
    call steptrace_set('x ', 1_int8)
    call steptrace_add('x  ', 2_int16)
    call steptrace_add('x', 4_int32)
    call steptrace_add('x', 2_int64**40)
    call steptrace_add('x', 0.5_real32)
    call steptrace_add('x', 0.25_real64)
    call steptrace_add('x', real(8, selected_real_kind(18)))
    call steptrace_add('x', 16.0_real128)
    call steptrace_add('x', .true.)
    call steptrace_add('x', int(32, selected_int_kind(38)))
    call steptrace_add('x', logical(.true., c_bool))
    call steptrace_set('no number', (1.0, 2.0))
  end subroutine

  subroutine counts()
    call steptrace_begin('copy')
    call steptrace_bytes(100)
    call steptrace_bytes(2_int64**40)
    call steptrace_bytes(8.0)
    call steptrace_bytes(-1)
    call steptrace_bytes(-1_int64)
    call steptrace_bytes(huge(1.0))
    call steptrace_bytes(transfer(huge(1_int64), 1.0_real64)) ! NaN
    call steptrace_end('copy')
    call steptrace_add_time('io ', 30)
    call steptrace_add_time('io', 5000000000_int64)
    call steptrace_add_time('io', 11.6_real64)
  end subroutine

  subroutine levels()
    call steptrace_parse_args()
    call steptrace_begin_at(2, 'shown ')
    call steptrace_begin_at(3_int64, 'hidden')
    now = now + 5
    call steptrace_end_at(3_int8, 'hidden')
    call steptrace_end_at(2, 'shown')
  end subroutine

  subroutine queries()
    call step('solve', 7)
    now = now + 2
    call steptrace_iteration_end('loop')
    call require(steptrace_active(), 'active')
    call require(steptrace_now_ns() == 9, 'the time')
    call require(steptrace_last_ns('loop ', 'solve ') == 7, 'the last step')
    call require(steptrace_last_ns('loop') == 9, 'the last iteration')
    call require(steptrace_last_ns('loop', 'absent') == -1, 'a step that did not run')
    call require(index(steptrace_help(), '--steptrace-warmup') > 0, 'help')
    call steptrace_meta('version', steptrace_version())
    call steptrace_reset()
    call steptrace_iteration_begin('loop')
  end subroutine

  subroutine failures()
    integer :: stat, unit
    call steptrace_configure('warmup', 'many', stat)
    call require(stat == -1, 'a bad value fails')
    call require(index(steptrace_error(), 'many') > 0, 'the message names the value')
    call steptrace_write('poem', stat=stat)
    call require(stat == -1, 'a bad format fails')
    call steptrace_parse_args(stat)
    call require(stat == -1, 'a bad option fails')
    open (newunit=unit, file='/dev/null', action='read')
    call steptrace_write('json', unit, stat)
    call require(stat > 0, 'an unwritable unit fails')
    close (unit)
    call steptrace_write('sonnet')
    call steptrace_configure('warmup', 'lots')
  end subroutine

  subroutine files()
    integer :: stat, unit
    call step('solve', 7)
    call steptrace_iteration_end('loop')
    open (newunit=unit, file='unit.txt')
    write (unit, '(a)') 'before'
    call steptrace_write('table', unit, stat)
    write (unit, '(a)') 'after'
    close (unit)
    call require(stat == 0, 'writing to a unit')
    call steptrace_configure('output', 'flushed.json   ')
    call steptrace_flush(stat)
    call require(stat == 0, 'flushing')
    call steptrace_configure('output', 'none')
    call steptrace_iteration_begin('loop')
  end subroutine
end program
