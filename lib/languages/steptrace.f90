! steptrace for Fortran 2008. Compile this file with your program, and link with -lsteptrace.
! SPDX-License-Identifier: MIT
!
! Each procedure does what the C function of its name does; <steptrace.h> describes them. Any thread
! may call them. Trailing blanks are no part of a name. A number may be of any integer or real kind.
! A `stat` is 0 for success. Without one a failure is printed, and the program goes on.
module steptrace
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64, real128, &
                                           output_unit, error_unit
  implicit none
  private

  public :: steptrace_iteration_begin, steptrace_iteration_end
  public :: steptrace_begin, steptrace_end, steptrace_next, steptrace_begin_on, steptrace_pop
  public :: steptrace_begin_at, steptrace_end_at, steptrace_mark, steptrace_mark_on
  public :: steptrace_set, steptrace_add, steptrace_bytes, steptrace_add_time, steptrace_active
  public :: steptrace_parent, steptrace_here, steptrace_begin_under
  public :: steptrace_span, steptrace_span_begin, steptrace_span_end, steptrace_declare_wait
  public :: steptrace_configure, steptrace_parse_args, steptrace_help, steptrace_meta
  public :: steptrace_clock, steptrace_set_clock, steptrace_now_ns, steptrace_last_ns
  public :: steptrace_write, steptrace_flush, steptrace_reset, steptrace_error, steptrace_version

  ! A row and an iteration. Copy it freely and keep it for any time; the default means none.
  type, bind(c) :: steptrace_parent
    integer(c_int64_t) :: row = 0, iteration = 0
  end type

  ! A span that has begun. Copy it freely, to any thread; the default means none.
  type, bind(c) :: steptrace_span
    integer(c_int64_t) :: row = 0, iteration = 0, start = 0
  end type

  ! Names are copied to the stack. One byte past the library's limit is enough for it to report.
  integer, parameter :: longest = 65537
  integer, parameter :: extended = max(real64, selected_real_kind(18))
  integer, parameter :: quadruple = max(real64, real128), int128 = max(int64, selected_int_kind(38))

  abstract interface
    function steptrace_clock(arg) bind(c)
      import
      type(c_ptr), value :: arg
      integer(c_int64_t) :: steptrace_clock
    end function
    subroutine takes_name(name) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine
    subroutine takes_names(first, second) bind(c)
      import
      character(kind=c_char), intent(in) :: first(*), second(*)
    end subroutine
    function gives_text() bind(c)
      import
      type(c_ptr) :: gives_text
    end function
    function gives_int() bind(c)
      import
      integer(c_int) :: gives_int
    end function
  end interface

  procedure(takes_name), bind(c, name='steptrace_iteration_begin') :: c_iteration_begin
  procedure(takes_name), bind(c, name='steptrace_iteration_end') :: c_iteration_end
  procedure(takes_name), bind(c, name='steptrace_begin') :: c_begin
  procedure(takes_name), bind(c, name='steptrace_end') :: c_end
  procedure(takes_name), bind(c, name='steptrace_mark') :: c_mark
  procedure(takes_name), bind(c, name='steptrace_declare_wait') :: c_declare_wait
  procedure(takes_names), bind(c, name='steptrace_next') :: c_next
  procedure(takes_names), bind(c, name='steptrace_begin_on') :: c_begin_on
  procedure(takes_names), bind(c, name='steptrace_mark_on') :: c_mark_on
  procedure(gives_text), bind(c, name='steptrace_help') :: c_help
  procedure(gives_text), bind(c, name='steptrace_error') :: c_error
  procedure(gives_text), bind(c, name='steptrace_version') :: c_version
  procedure(gives_int), bind(c, name='steptrace_active') :: c_active
  procedure(gives_int), bind(c, name='steptrace_flush') :: c_flush

  ! Spelt out, because gfortran can lose `value` in a procedure statement.
  interface
    subroutine steptrace_pop() bind(c)
    end subroutine
    subroutine steptrace_reset() bind(c)
    end subroutine
    type(steptrace_parent) function steptrace_here() bind(c)
      import
    end function
    integer(c_int64_t) function steptrace_now_ns() bind(c)
      import
    end function
    subroutine c_begin_at(level, step) bind(c, name='steptrace_begin_at')
      import
      integer(c_int), value :: level
      character(kind=c_char), intent(in) :: step(*)
    end subroutine
    subroutine c_end_at(level, step) bind(c, name='steptrace_end_at')
      import
      integer(c_int), value :: level
      character(kind=c_char), intent(in) :: step(*)
    end subroutine
    subroutine c_begin_under(parent, step) bind(c, name='steptrace_begin_under')
      import
      type(steptrace_parent), value :: parent
      character(kind=c_char), intent(in) :: step(*)
    end subroutine
    type(steptrace_span) function c_span_begin(step) bind(c, name='steptrace_span_begin')
      import
      character(kind=c_char), intent(in) :: step(*)
    end function
    subroutine steptrace_span_end(span) bind(c)
      import
      type(steptrace_span), value :: span
    end subroutine
    subroutine c_set(name, x) bind(c, name='steptrace_set')
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: x
    end subroutine
    subroutine c_add(name, x) bind(c, name='steptrace_add')
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: x
    end subroutine
    subroutine c_bytes(n) bind(c, name='steptrace_bytes')
      import
      integer(c_int64_t), value :: n
    end subroutine
    subroutine c_add_time(step, ns) bind(c, name='steptrace_add_time')
      import
      character(kind=c_char), intent(in) :: step(*)
      integer(c_int64_t), value :: ns
    end subroutine
    subroutine c_meta(key, text) bind(c, name='steptrace_meta')
      import
      character(kind=c_char), intent(in) :: key(*)
      type(c_ptr), value :: text
    end subroutine
    integer(c_int) function c_configure(key, text) bind(c, name='steptrace_configure')
      import
      character(kind=c_char), intent(in) :: key(*), text(*)
    end function
    integer(c_int) function c_parse_args(argc, argv) bind(c, name='steptrace_parse_args')
      import
      integer(c_int), intent(inout) :: argc
      type(c_ptr), intent(inout) :: argv(*)
    end function
    subroutine c_set_clock(now_ns, arg) bind(c, name='steptrace_set_clock')
      import
      type(c_funptr), value :: now_ns
      type(c_ptr), value :: arg
    end subroutine
    integer(c_int64_t) function c_last_ns(loop, step) bind(c, name='steptrace_last_ns')
      import
      character(kind=c_char), intent(in) :: loop(*)
      type(c_ptr), value :: step
    end function
    integer(c_int) function c_write(format, stream) bind(c, name='steptrace_write')
      import
      character(kind=c_char), intent(in) :: format(*)
      type(c_ptr), value :: stream
    end function
    type(c_ptr) function c_open_memstream(text, length) bind(c, name='open_memstream')
      import
      type(c_ptr), value :: text, length
    end function
    integer(c_int) function c_fclose(stream) bind(c, name='fclose')
      import
      type(c_ptr), value :: stream
    end function
    subroutine c_free(memory) bind(c, name='free')
      import
      type(c_ptr), value :: memory
    end subroutine
    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  pure recursive integer function room(name)
    character(*), intent(in) :: name
    room = min(len_trim(name), longest) + 1
  end function

  ! Recording. `recursive` keeps each call's variables apart from other threads'.

  recursive subroutine steptrace_iteration_begin(loop)
    character(*), intent(in) :: loop
    call pass_name(c_iteration_begin, loop)
  end subroutine

  recursive subroutine steptrace_iteration_end(loop)
    character(*), intent(in) :: loop
    call pass_name(c_iteration_end, loop)
  end subroutine

  recursive subroutine steptrace_begin(step)
    character(*), intent(in) :: step
    call pass_name(c_begin, step)
  end subroutine

  recursive subroutine steptrace_end(step)
    character(*), intent(in) :: step
    call pass_name(c_end, step)
  end subroutine

  recursive subroutine steptrace_next(ending, beginning)
    character(*), intent(in) :: ending, beginning
    call pass_names(c_next, ending, beginning)
  end subroutine

  recursive subroutine steptrace_begin_on(step, object)
    character(*), intent(in) :: step, object
    call pass_names(c_begin_on, step, object)
  end subroutine

  recursive subroutine steptrace_mark(name)
    character(*), intent(in) :: name
    call pass_name(c_mark, name)
  end subroutine

  recursive subroutine steptrace_mark_on(name, object)
    character(*), intent(in) :: name, object
    call pass_names(c_mark_on, name, object)
  end subroutine

  recursive subroutine steptrace_begin_at(level, step)
    class(*), intent(in) :: level
    character(*), intent(in) :: step
    character(room(step)) :: copy
    call terminate(step, copy)
    call c_begin_at(int(as_count(level), c_int), copy)
  end subroutine

  recursive subroutine steptrace_end_at(level, step)
    class(*), intent(in) :: level
    character(*), intent(in) :: step
    character(room(step)) :: copy
    call terminate(step, copy)
    call c_end_at(int(as_count(level), c_int), copy)
  end subroutine

  recursive subroutine steptrace_begin_under(parent, step)
    type(steptrace_parent), intent(in) :: parent
    character(*), intent(in) :: step
    character(room(step)) :: copy
    call terminate(step, copy)
    call c_begin_under(parent, copy)
  end subroutine

  recursive type(steptrace_span) function steptrace_span_begin(step)
    character(*), intent(in) :: step
    character(room(step)) :: copy
    call terminate(step, copy)
    steptrace_span_begin = c_span_begin(copy)
  end function

  recursive subroutine steptrace_set(name, x)
    character(*), intent(in) :: name
    class(*), intent(in) :: x
    character(room(name)) :: copy
    call terminate(name, copy)
    call c_set(copy, as_double(x))
  end subroutine

  recursive subroutine steptrace_add(name, x)
    character(*), intent(in) :: name
    class(*), intent(in) :: x
    character(room(name)) :: copy
    call terminate(name, copy)
    call c_add(copy, as_double(x))
  end subroutine

  recursive subroutine steptrace_bytes(n)
    class(*), intent(in) :: n
    call c_bytes(as_count(n))
  end subroutine

  recursive subroutine steptrace_add_time(step, ns)
    character(*), intent(in) :: step
    class(*), intent(in) :: ns
    character(room(step)) :: copy
    call terminate(step, copy)
    call c_add_time(copy, as_count(ns))
  end subroutine

  recursive subroutine steptrace_declare_wait(step)
    character(*), intent(in) :: step
    call pass_name(c_declare_wait, step)
  end subroutine

  recursive logical function steptrace_active()
    steptrace_active = c_active() /= 0
  end function

  ! Without `value`, removes the key.
  recursive subroutine steptrace_meta(key, value)
    character(*), intent(in) :: key
    character(*), intent(in), optional :: value
    character(kind=c_char), allocatable, target :: copy(:)
    type(c_ptr) :: text
    call terminate_optional(value, copy, text)
    call c_meta(trim(key)//c_null_char, text)
  end subroutine

  ! The rest belongs to the application, not to libraries that annotate.

  recursive subroutine steptrace_configure(key, value, stat)
    character(*), intent(in) :: key, value
    integer, intent(out), optional :: stat
    call give(c_configure(trim(key)//c_null_char, trim(value)//c_null_char), stat)
  end subroutine

  ! Applies each --steptrace-KEY=VALUE on the command line. Fortran cannot take them out of it.
  recursive subroutine steptrace_parse_args(stat)
    integer, intent(out), optional :: stat
    character(:), allocatable :: argument
    character(kind=c_char), allocatable, target :: copy(:)
    type(c_ptr) :: argv(3)
    integer(c_int) :: argc, status
    integer :: i, length
    status = 0
    do i = 1, command_argument_count()
      call get_command_argument(i, length=length)
      argument = repeat(' ', max(length, 1))
      call get_command_argument(i, argument)
      if (argument == '--') exit
      call terminate_optional(argument, copy, argv(1))
      argv(2:3) = [argv(1), c_null_ptr]
      argc = 2
      if (c_parse_args(argc, argv) /= 0) status = -1
    end do
    call give(status, stat)
  end subroutine

  ! Without `now_ns`, restores the built-in clock.
  recursive subroutine steptrace_set_clock(now_ns, arg)
    procedure(steptrace_clock), optional :: now_ns
    type(c_ptr), intent(in), optional :: arg
    type(c_funptr) :: clock
    type(c_ptr) :: clock_arg
    clock = c_null_funptr
    clock_arg = c_null_ptr
    if (present(now_ns)) clock = c_funloc(now_ns)
    if (present(arg)) clock_arg = arg
    call c_set_clock(clock, clock_arg)
  end subroutine

  ! Without `step`, the iteration's own time.
  recursive integer(c_int64_t) function steptrace_last_ns(loop, step)
    character(*), intent(in) :: loop
    character(*), intent(in), optional :: step
    character(kind=c_char), allocatable, target :: copy(:)
    type(c_ptr) :: text
    call terminate_optional(step, copy, text)
    steptrace_last_ns = c_last_ns(trim(loop)//c_null_char, text)
  end function

  ! Prints the run so far on a formatted unit, by default standard output. A positive `stat` is the
  ! unit's iostat.
  recursive subroutine steptrace_write(format, unit, stat)
    character(*), intent(in) :: format
    integer, intent(in), optional :: unit
    integer, intent(out), optional :: stat
    type(c_ptr), target, volatile :: text
    integer(c_size_t), target, volatile :: length
    type(c_ptr) :: stream
    integer(c_int) :: status
    text = c_null_ptr
    stream = c_open_memstream(c_loc(text), c_loc(length))
    status = -1
    if (c_associated(stream)) then
      status = c_write(trim(format)//c_null_char, stream)
      if (c_fclose(stream) /= 0) status = -1
    end if
    if (c_associated(text)) then
      call conclude(status, stat)
      if (status == 0) call write_lines(from_c(text), unit, stat)
    else
      call conclude(-1_c_int, stat, 'out of memory')
    end if
    call c_free(text)
  end subroutine

  recursive subroutine steptrace_flush(stat)
    integer, intent(out), optional :: stat
    call give(c_flush(), stat)
  end subroutine

  recursive function steptrace_help() result(text)
    character(:), allocatable :: text
    text = from_c(c_help())
  end function

  recursive function steptrace_error() result(text)
    character(:), allocatable :: text
    text = from_c(c_error())
  end function

  recursive function steptrace_version() result(text)
    character(:), allocatable :: text
    text = from_c(c_version())
  end function

  ! Conversions. trim(name)//c_null_char would allocate, for every record.
  recursive subroutine terminate(name, copy)
    character(*), intent(in) :: name
    character(*), intent(out) :: copy
    copy = name
    copy(len(copy):) = c_null_char
  end subroutine

  recursive subroutine terminate_optional(text, copy, pointer)
    character(*), intent(in), optional :: text
    character(kind=c_char), allocatable, target, intent(out) :: copy(:)
    type(c_ptr), intent(out) :: pointer
    pointer = c_null_ptr
    if (.not. present(text)) return
    allocate (copy(len_trim(text) + 1))
    copy(:) = transfer(trim(text)//c_null_char, copy)
    pointer = c_loc(copy)
  end subroutine

  recursive subroutine pass_name(action, name)
    procedure(takes_name) :: action
    character(*), intent(in) :: name
    character(room(name)) :: copy
    call terminate(name, copy)
    call action(copy)
  end subroutine

  recursive subroutine pass_names(action, first, second)
    procedure(takes_names) :: action
    character(*), intent(in) :: first, second
    character(room(first)) :: first_copy
    character(room(second)) :: second_copy
    call terminate(first, first_copy)
    call terminate(second, second_copy)
    call action(first_copy, second_copy)
  end subroutine

  recursive function from_c(pointer) result(text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable :: text
    character(kind=c_char), pointer :: bytes(:)
    call c_f_pointer(pointer, bytes, [c_strlen(pointer)])
    allocate (character(size(bytes)) :: text)
    if (len(text) > 0) text(:) = transfer(bytes, text)
  end function

  ! A logical is 1 or 0. Anything else that is no number is NaN, which the report points out.
  recursive real(c_double) function as_double(x)
    class(*), intent(in) :: x
    select type (x)
    type is (real(real64)); as_double = x
    type is (real(real32)); as_double = real(x, c_double)
    type is (integer(int32)); as_double = real(x, c_double)
    type is (integer(int64)); as_double = real(x, c_double)
    type is (integer(int16)); as_double = real(x, c_double)
    type is (integer(int8)); as_double = real(x, c_double)
    type is (logical); as_double = merge(1, 0, x)
    class default
      as_double = transfer(-1_int64, as_double)
      ! Each on its own, because a compiler may have no such kind apart from the others.
      select type (x); type is (real(extended)); as_double = real(x, c_double); end select
      select type (x); type is (real(quadruple)); as_double = real(x, c_double); end select
      select type (x); type is (integer(int128)); as_double = real(x, c_double); end select
      select type (x); type is (logical(c_bool)); as_double = merge(1, 0, x); end select
    end select
  end function

  ! 0 if negative, too large or NaN. Comparing the bits cannot raise a floating-point trap.
  recursive integer(c_int64_t) function as_count(x)
    class(*), intent(in) :: x
    integer(int64) :: bits
    select type (x)
    type is (integer(int64))
      as_count = max(x, 0_int64)
    class default
      bits = transfer(as_double(x), bits)
      if (bits < 0 .or. bits >= transfer(2.0_c_double**63, bits)) bits = 0
      as_count = nint(transfer(bits, 0.0_c_double), c_int64_t)
    end select
  end function

  recursive subroutine write_lines(text, unit, stat)
    character(*), intent(in) :: text
    integer, intent(in), optional :: unit
    integer, intent(out), optional :: stat
    character(200) :: why
    integer :: to, first, length, status
    to = output_unit
    if (present(unit)) to = unit
    first = 1
    status = 0
    do while (first <= len(text) .and. status == 0)
      length = index(text(first:), new_line(text)) - 1
      if (length < 0) length = len(text) - first + 1
      write (to, '(a)', iostat=status, iomsg=why) text(first:first + length - 1)
      first = first + length + 1
    end do
    if (status == 0) flush (to, iostat=status, iomsg=why)
    call conclude(int(status, c_int), stat, why)
  end subroutine

  ! For failures that the library has printed itself.
  recursive subroutine give(status, stat)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    if (present(stat)) stat = status
  end subroutine

  recursive subroutine conclude(status, stat, why)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(in), optional :: why
    integer :: ignored
    if (present(stat)) then
      stat = status
    else if (status /= 0 .and. present(why)) then
      write (error_unit, '(2a)', iostat=ignored) 'steptrace: ', trim(why)
    else if (status /= 0) then
      write (error_unit, '(2a)', iostat=ignored) 'steptrace: ', from_c(c_error())
    end if
  end subroutine
end module
