! Kepler's equation for several orbits: first as one batch, then with a solver for each OpenMP thread.
!
!   gfortran -fopenmp $(pkg-config --variable=fortran_module rootsweep) kepler.f90 $(pkg-config --libs rootsweep)
program kepler
  use, intrinsic :: iso_fortran_env, only: real64, error_unit
  use rootsweep
  implicit none
  real(real64), parameter :: eccentricities(3) = [0.1_real64, 0.5_real64, 0.9_real64]
  type(rootsweep_solver) :: solver
  type(rootsweep_result) :: result
  real(real64) :: anomalies(3)
  integer :: status, k

  call solver%compile("var E in [0, 2*pi]; param e = 0; E - e*sin(E) = 1", status)
  call check(status)

  call solver%batch(reshape(eccentricities, [1, 3]), result, status)
  call check(status)
  print "(3f9.5)", result%roots

  !$omp parallel do
  do k = 1, 3
    anomalies(k) = anomaly(eccentricities(k))
  end do
  print "(3f9.5)", anomalies
  call solver%free()

contains

  real(real64) function anomaly(eccentricity)
    real(real64), intent(in) :: eccentricity
    type(rootsweep_solver) :: own
    type(rootsweep_result) :: found
    integer :: status
    call solver%copy(own, status)
    if (status == rootsweep_ok) call own%set_parameter("e", eccentricity, status)
    if (status == rootsweep_ok) call own%solve_from(reshape([1.0_real64], [1, 1]), found, status)
    call check(status)
    if (found%outcomes(1) /= "root") error stop "no root from this start"
    anomaly = found%roots(1, 1)
    call own%free()
  end function

  subroutine check(status)
    integer, intent(in) :: status
    character(len=:), allocatable :: message
    if (status == rootsweep_ok) return
    call rootsweep_message(message)
    write (error_unit, "(a)") message
    error stop
  end subroutine

end program
