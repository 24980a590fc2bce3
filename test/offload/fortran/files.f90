! Modules, external procedures, a static library, an included procedure, and C.
! REQUIRES: flang
! BUILD: mkdir modules && %fc -module modules -c %S/Inputs/physics.f90 && ar rc libphysics.a physics.o
! BUILD: %cc -c %S/Inputs/twice.c
! BUILD: %fc -Imodules %S/Inputs/checks.f90 %s twice.o -L. -lphysics -o %t
! RUN: %t
include 'Inputs/included.inc.f90'

program files
  use checks
  use physics
  implicit none
  interface
    integer function twice(number) bind(c)
      integer, value :: number
    end function
    subroutine negate(numbers, count) bind(c)
      real :: numbers(*)
      integer, value :: count
    end subroutine
  end interface
  integer, external :: outside
  real :: x(4), y(4)
  integer :: i, counts(50)

  weights = [1, 2, 3, 4]
  table = [0, 1000, 0]
  call send_table()
  !$omp target enter data map(to: weights)
  !$omp target
  call fill(x, 4)
  !$omp end target
  !$omp target teams distribute parallel do
  do i = 1, 4
    y(i) = weighted(x, i) + 10000 * prime(twice(i) / 2) + outside(-1)
  end do
  call check(calls == 0, 'the device has a module variable of its own')
  !$omp target update from(calls)
  call negate(y, 4)
  call check(all(y == -[21101, 31204, 51309, 71416]) .and. calls == 4, 'across files')
  counts = 0
  call count_up(counts, 50)
  call check(all(counts == 1), 'an included procedure')
  call finish()
contains
  integer function prime(i)
    integer :: i
    prime = primes(i)
  end function
end program
