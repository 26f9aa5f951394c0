! Rootsweep for Fortran 2008, over the C interface in rootsweep.h, which documents each call.
! Compile this file with your program, since a .mod file suits only the compiler that wrote it.
module rootsweep
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: rootsweep_solver, rootsweep_result, rootsweep_progress, rootsweep_message, rootsweep_version

  integer, parameter, public :: rootsweep_ok = 0, rootsweep_stopped = 1, rootsweep_bad_input = 2, &
                                rootsweep_machine_error = 3, rootsweep_internal_error = 4
  integer, parameter, public :: rootsweep_certified = 0, rootsweep_singular = 1, rootsweep_unverified = 2
  integer, parameter, public :: rootsweep_numerical = 3

  ! Plain Fortran arrays, with nothing to free. After a failure they are empty.
  type :: rootsweep_result
    real(c_double), allocatable :: roots(:, :)      ! One column for each root.
    integer, allocatable :: verdicts(:)
    real(c_double), allocatable :: residuals(:)
    integer, allocatable :: first(:)                ! Set k has the roots first(k) to first(k + 1) - 1.
    character(len=16), allocatable :: outcomes(:)   ! One for each set.
    logical :: complete = .false.
    character(len=:), allocatable :: report
    character(len=:), allocatable :: json           ! What --json prints. Only run() fills it.
  end type

  ! A handle: assignment does not copy the solver, but copy() does. Call free() once.
  type :: rootsweep_solver
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: compile, copy, free, unknown_count, parameter_count, unknown_name, parameter_name
    procedure :: set_parameter, set_option, set_progress, cancel, solve, solve_from, batch, run
  end type

  abstract interface
    ! Return 0 to go on, anything else to cancel.
    integer(c_int) function rootsweep_progress(context, done, roots) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: done, roots
    end function
  end interface

  ! Each is written out: with a shared abstract interface, gfortran 12 forgets `value` on some calls.
  interface
    type(c_ptr) function c_version() bind(c, name="rootsweep_version")
      import
    end function

    type(c_ptr) function c_message() bind(c, name="rootsweep_message")
      import
    end function

    subroutine c_free(handle) bind(c, name="rootsweep_free")
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine c_cancel(handle) bind(c, name="rootsweep_cancel")
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine c_result_free(handle) bind(c, name="rootsweep_result_free")
      import
      type(c_ptr), value :: handle
    end subroutine

    integer(c_size_t) function c_unknown_count(handle) bind(c, name="rootsweep_unknown_count")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_size_t) function c_parameter_count(handle) bind(c, name="rootsweep_parameter_count")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_size_t) function c_root_count(handle) bind(c, name="rootsweep_root_count")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_size_t) function c_set_count(handle) bind(c, name="rootsweep_set_count")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_size_t) function c_strlen(handle) bind(c, name="strlen")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function c_roots(handle) bind(c, name="rootsweep_roots")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function c_verdicts(handle) bind(c, name="rootsweep_verdicts")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function c_residuals(handle) bind(c, name="rootsweep_residuals")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function c_offsets(handle) bind(c, name="rootsweep_offsets")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function c_report(handle) bind(c, name="rootsweep_report")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function c_json(handle) bind(c, name="rootsweep_json")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_size_t) function c_coordinate_count(handle) bind(c, name="rootsweep_coordinate_count")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function c_grid(handle, layer, width, height) bind(c, name="rootsweep_grid")
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: layer(*)
      integer(c_size_t), intent(out) :: width, height
    end function

    integer(c_int) function c_run(solver, request, result) bind(c, name="rootsweep_run")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: request(*)
      type(c_ptr), intent(out) :: result
    end function

    type(c_ptr) function c_unknown_name(handle, index) bind(c, name="rootsweep_unknown_name")
      import
      type(c_ptr), value :: handle
      integer(c_size_t), value :: index
    end function

    type(c_ptr) function c_parameter_name(handle, index) bind(c, name="rootsweep_parameter_name")
      import
      type(c_ptr), value :: handle
      integer(c_size_t), value :: index
    end function

    type(c_ptr) function c_outcome(handle, index) bind(c, name="rootsweep_outcome")
      import
      type(c_ptr), value :: handle
      integer(c_size_t), value :: index
    end function

    integer(c_int) function c_copy(handle, made) bind(c, name="rootsweep_copy")
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(out) :: made
    end function

    integer(c_int) function c_solve(handle, made) bind(c, name="rootsweep_solve")
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(out) :: made
    end function

    integer(c_int) function c_compile(text, solver) bind(c, name="rootsweep_compile")
      import
      character(kind=c_char), intent(in) :: text(*)
      type(c_ptr), intent(out) :: solver
    end function

    integer(c_int) function c_set_parameter(solver, name, value) bind(c, name="rootsweep_set_parameter")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
    end function

    integer(c_int) function c_set_option(solver, name, value) bind(c, name="rootsweep_set_option")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*), value(*)
    end function

    integer(c_int) function c_set_progress(solver, progress, context) bind(c, name="rootsweep_set_progress")
      import
      type(c_ptr), value :: solver, context
      type(c_funptr), value :: progress
    end function

    integer(c_int) function c_solve_from(solver, starts, count, result) bind(c, name="rootsweep_solve_from")
      import
      type(c_ptr), value :: solver
      real(c_double), intent(in) :: starts(*)
      integer(c_size_t), value :: count
      type(c_ptr), intent(out) :: result
    end function

    integer(c_int) function c_batch(solver, values, starts, count, result) bind(c, name="rootsweep_batch")
      import
      type(c_ptr), value :: solver, starts
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: count
      type(c_ptr), intent(out) :: result
    end function

    integer(c_int) function c_complete(result) bind(c, name="rootsweep_complete")
      import
      type(c_ptr), value :: result
    end function

    integer(c_int) function c_check_shape(solver, parameters, unknowns, sets, starts) &
        bind(c, name="rootsweep_check_shape")
      import
      type(c_ptr), value :: solver
      integer(c_size_t), value :: parameters, unknowns, sets, starts
    end function
  end interface

contains

  ! Texts come back through arguments: gfortran keeps the length of a deferred-length result in static
  ! memory, which threads would share.
  recursive subroutine from_c(address, text)
    type(c_ptr), intent(in) :: address
    character(len=:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    text = ""
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [c_strlen(address)])
    text = repeat(" ", size(letters))
    if (size(letters) > 0) text = transfer(letters, text)
  end subroutine

  recursive subroutine rootsweep_version(text)
    character(len=:), allocatable, intent(out) :: text
    call from_c(c_version(), text)
  end subroutine

  recursive subroutine rootsweep_message(text)
    character(len=:), allocatable, intent(out) :: text
    call from_c(c_message(), text)
  end subroutine

  ! Separate statements with ";" or new_line("a").
  recursive subroutine compile(self, text, status)
    class(rootsweep_solver), intent(inout) :: self
    character(len=*), intent(in) :: text
    integer, intent(out) :: status
    call self%free()
    status = c_compile(text // c_null_char, self%handle)
  end subroutine

  recursive subroutine copy(self, other, status)
    class(rootsweep_solver), intent(in) :: self
    type(rootsweep_solver), intent(out) :: other
    integer, intent(out) :: status
    status = c_copy(self%handle, other%handle)
  end subroutine

  recursive subroutine free(self)
    class(rootsweep_solver), intent(inout) :: self
    call c_free(self%handle)
    self%handle = c_null_ptr
  end subroutine

  recursive integer function unknown_count(self)
    class(rootsweep_solver), intent(in) :: self
    unknown_count = int(c_unknown_count(self%handle))
  end function

  recursive integer function parameter_count(self)
    class(rootsweep_solver), intent(in) :: self
    parameter_count = int(c_parameter_count(self%handle))
  end function

  ! Here `index` counts from 1.
  recursive subroutine unknown_name(self, index, name)
    class(rootsweep_solver), intent(in) :: self
    integer, intent(in) :: index
    character(len=:), allocatable, intent(out) :: name
    call from_c(c_unknown_name(self%handle, int(index - 1, c_size_t)), name)
  end subroutine

  recursive subroutine parameter_name(self, index, name)
    class(rootsweep_solver), intent(in) :: self
    integer, intent(in) :: index
    character(len=:), allocatable, intent(out) :: name
    call from_c(c_parameter_name(self%handle, int(index - 1, c_size_t)), name)
  end subroutine

  recursive subroutine set_parameter(self, name, value, status)
    class(rootsweep_solver), intent(in) :: self
    character(len=*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer, intent(out) :: status
    status = c_set_parameter(self%handle, trim(name) // c_null_char, value)
  end subroutine

  recursive subroutine set_option(self, name, value, status)
    class(rootsweep_solver), intent(in) :: self
    character(len=*), intent(in) :: name, value
    integer, intent(out) :: status
    status = c_set_option(self%handle, trim(name) // c_null_char, trim(adjustl(value)) // c_null_char)
  end subroutine

  recursive subroutine set_progress(self, progress, context, status)
    class(rootsweep_solver), intent(in) :: self
    procedure(rootsweep_progress) :: progress
    type(c_ptr), intent(in) :: context
    integer, intent(out) :: status
    status = c_set_progress(self%handle, c_funloc(progress), context)
  end subroutine

  recursive subroutine cancel(self)
    class(rootsweep_solver), intent(in) :: self
    call c_cancel(self%handle)
  end subroutine

  recursive subroutine solve(self, result, status)
    class(rootsweep_solver), intent(in) :: self
    type(rootsweep_result), intent(out) :: result
    integer, intent(out) :: status
    type(c_ptr) :: made
    status = c_solve(self%handle, made)
    call take(made, self%unknown_count(), result)
  end subroutine

  ! One column of `starts` for each start.
  recursive subroutine solve_from(self, starts, result, status)
    class(rootsweep_solver), intent(in) :: self
    real(c_double), intent(in) :: starts(:, :)
    type(rootsweep_result), intent(out) :: result
    integer, intent(out) :: status
    integer(c_size_t) :: extent(2)
    type(c_ptr) :: made
    made = c_null_ptr
    extent = shape(starts, c_size_t)
    status = c_check_shape(self%handle, c_parameter_count(self%handle), extent(1), extent(2), extent(2))
    if (status == rootsweep_ok) status = c_solve_from(self%handle, starts, extent(2), made)
    call take(made, self%unknown_count(), result)
  end subroutine

  ! One column of `values`, and of `starts` if they are given, for each set.
  recursive subroutine batch(self, values, result, status, starts)
    class(rootsweep_solver), intent(in) :: self
    real(c_double), intent(in) :: values(:, :)
    type(rootsweep_result), intent(out) :: result
    integer, intent(out) :: status
    real(c_double), intent(in), optional, contiguous, target :: starts(:, :)
    integer(c_size_t) :: extent(2), start_extent(2)
    type(c_ptr) :: made, start_address
    made = c_null_ptr
    start_address = c_null_ptr
    extent = shape(values, c_size_t)
    start_extent = [c_unknown_count(self%handle), extent(2)]
    if (present(starts)) then
      start_extent = shape(starts, c_size_t)
      if (size(starts) > 0) start_address = c_loc(starts)
    end if
    status = c_check_shape(self%handle, extent(1), start_extent(1), extent(2), start_extent(2))
    if (status == rootsweep_ok) status = c_batch(self%handle, values, start_address, extent(2), made)
    call take(made, self%unknown_count(), result)
  end subroutine

  ! `request` is JSON with the command line's names. With `layer`, grid(column, row) gets that layer's pixels.
  recursive subroutine run(self, request, result, status, layer, grid)
    class(rootsweep_solver), intent(in) :: self
    character(len=*), intent(in) :: request
    type(rootsweep_result), intent(out) :: result
    integer, intent(out) :: status
    character(len=*), intent(in), optional :: layer
    integer(c_int32_t), allocatable, intent(out), optional :: grid(:, :)
    integer(c_int32_t), pointer :: pixels(:, :)
    integer(c_size_t) :: width, height
    character(len=:), allocatable :: json
    type(c_ptr) :: made, address
    status = c_run(self%handle, request // c_null_char, made)
    call from_c(c_json(made), json)
    if (present(layer) .and. present(grid)) then
      address = c_grid(made, trim(layer) // c_null_char, width, height)
      allocate (grid(width, height))
      if (c_associated(address)) then
        call c_f_pointer(address, pixels, [width, height])
        grid(:, :) = pixels
      end if
    end if
    call take(made, int(c_coordinate_count(made)), result)
    call move_alloc(json, result%json)
  end subroutine

  ! Copies a C result, which may be null, and frees it.
  recursive subroutine take(made, unknowns, result)
    type(c_ptr), intent(in) :: made
    integer, intent(in) :: unknowns
    type(rootsweep_result), intent(out) :: result
    real(c_double), pointer :: roots(:, :), residuals(:)
    integer(c_int), pointer :: verdicts(:)
    integer(c_size_t), pointer :: offsets(:)
    character(len=:), allocatable :: outcome
    integer :: found, sets, set

    found = int(c_root_count(made))
    sets = int(c_set_count(made))
    allocate (result%roots(unknowns, found), result%verdicts(found), result%residuals(found), result%outcomes(sets))
    result%first = [1]
    if (found > 0) then
      call c_f_pointer(c_roots(made), roots, [unknowns, found])
      call c_f_pointer(c_verdicts(made), verdicts, [found])
      call c_f_pointer(c_residuals(made), residuals, [found])
      result%roots(:, :) = roots
      result%verdicts(:) = verdicts
      result%residuals(:) = residuals
    end if
    if (sets > 0) then
      call c_f_pointer(c_offsets(made), offsets, [sets + 1])
      result%first = int(offsets) + 1
    end if
    do set = 1, sets
      call from_c(c_outcome(made, int(set - 1, c_size_t)), outcome)
      result%outcomes(set) = outcome
    end do
    result%complete = c_complete(made) /= 0
    call from_c(c_report(made), result%report)
    call c_result_free(made)
  end subroutine

end module
