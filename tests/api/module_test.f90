! The calls of the Fortran module that the example leaves out. It is built to trap on NaN.
module callbacks
  use, intrinsic :: iso_c_binding
  implicit none
contains
  integer(c_int) function give_up(context, done, roots) bind(c)
    type(c_ptr), value :: context
    integer(c_int64_t), value :: done, roots
    integer(c_int64_t), pointer :: seen(:)
    call c_f_pointer(context, seen, [2])
    seen = [done, roots]
    give_up = 1
  end function
end module

program module_test
  use callbacks
  use rootsweep
  implicit none
  type(rootsweep_solver) :: solver
  type(rootsweep_result) :: result
  character(len=:), allocatable :: text
  integer(c_int64_t), target :: seen(2) = 0
  real(c_double), allocatable :: many(:, :)
  integer(c_int32_t), allocatable :: grid(:, :)
  integer :: status

  call solver%compile("x = exq(x)", status)
  call rootsweep_message(text)
  if (status /= rootsweep_bad_input .or. index(text, "Did you mean 'exp'?") == 0) error stop 1
  call solver%solve(result, status)
  if (status /= rootsweep_bad_input .or. size(result%roots) /= 0) error stop 2

  call solver%compile("param a = 2" // new_line("a") // "sqrt(x) = a", status)
  call solver%unknown_name(1, text)
  if (text /= "x") error stop 3
  call solver%parameter_name(1, text)
  if (text /= "a") error stop 4
  call solver%set_option("prove  ", "  true", status)
  call solver%solve(result, status)
  if (status /= rootsweep_ok .or. .not. result%complete .or. len(result%report) == 0) error stop 5
  if (any(abs(result%roots - 4) > 1d-14) .or. any(result%verdicts /= rootsweep_certified)) error stop 6

  call solver%batch(reshape([1d0, -1d0, 3d0], [1, 3]), result, status, starts=reshape([2d0, 2d0, 8d0], [1, 3]))
  if (any(result%first /= [1, 2, 2, 3]) .or. result%outcomes(2) == "root") error stop 7
  if (any(abs(result%roots(1, :) - [1, 9]) > 1d-13)) error stop 8
  call solver%solve_from(reshape([1d0, 2d0], [2, 1]), result, status)
  if (status /= rootsweep_bad_input) error stop 9

  call solver%run('{"command": "basins", "size": "3x2", "axes": "x=1:7"}', result, status, "root", grid)
  if (status /= rootsweep_ok .or. any(shape(grid) /= [3, 2]) .or. any(grid /= 1)) error stop 11
  if (index(result%json, '"conclusion"') == 0 .or. any(abs(result%roots - 4) > 1d-14)) error stop 12

  allocate (many(1, 30000), source=3d0)
  call solver%set_progress(give_up, c_loc(seen), status)
  call solver%solve_from(many, result, status)
  if (status /= rootsweep_stopped .or. any(seen /= size(result%outcomes))) error stop 10
  call solver%free()
  print "(a)", "passed"
end program
