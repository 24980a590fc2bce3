! FERRY_CHECK looks for the host's addresses in derived types, and not in numbers.
! REQUIRES: flang, O3
! BUILD: %fc %S/Inputs/checks.f90 %s -o %t
! RUN: FERRY_CHECK=1 %t 2>&1 | FileCheck %s --implicit-check-not=ferry:
! CHECK: ferry: {{.*}}'holder'
program numbers
  use checks
  use iso_c_binding
  implicit none
  type handle
    type(c_ptr) :: address
    integer :: count
  end type
  type(handle) :: holder
  integer, target, save :: variable
  integer(8) :: fixed(4), entered(4)
  integer(8), allocatable :: sized(:)
  integer :: total
  holder = handle(c_loc(variable), 3)
  fixed = [transfer(holder%address, 0_8), 0_8, 0_8, 1_8]
  entered = fixed; sized = fixed
  !$omp target data map(to: entered, sized)
  !$omp target map(to: holder) map(from: total)
  total = int(fixed(4) + entered(4) + sized(4)) + holder%count
  !$omp end target
  !$omp end target data
  call check(total == 6, 'sum')
  call finish()
end program
