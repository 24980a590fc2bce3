! `print` on the device gives what it does on the host, and `stop` ends the program.
! REQUIRES: flang
! BUILD: %fc %s -o %t
! RUN: %t host > expected && %t device > got && tail -n +2 expected | diff - <(tail -n +2 got)
! RUN: head -n 1 got | grep -x ' on the host: F'
! RUN: ! %t stop > stopped 2>&1 && grep -x 'Fortran ERROR STOP: no mesh' stopped && ! grep after stopped
! RUN: ! %t code > stopped 2>&1 && grep -x 'Fortran STOP: code 3' stopped
program output
  use omp_lib
  implicit none
  character(8) :: mode
  call get_command_argument(1, mode)
  !$omp target if(mode /= 'host')
  if (mode == 'stop') error stop 'no mesh'
  if (mode == 'code') stop 3
  call report(1.5d0)
  !$omp end target
  if (mode == 'stop') print *, 'after'
contains
  subroutine report(x)
    real(8) :: x
    integer :: i
    print *, 'on the host:', omp_is_initial_device()
    print *, 1, -2_8, 7_1, huge(1_8), .true., 'ab', 'cd', 3
    print *
    print *, real(x), 0.1, 100., 1e10, 1e-3, 0., 123456789., 0.099, 1e5
    write (*, *) x / 7, -x * 1d100, 1d15, 1d14, 1.25d-5
    print *, huge(x), tiny(x), epsilon(x)
    print *, (1., 2.), cmplx(x, -x, 8), 0.3d0, 0.01d0
    print *, [(i * 11111, i = 1, 20)], [x, 2 * x], [.true., .false.]
  end subroutine
end program
