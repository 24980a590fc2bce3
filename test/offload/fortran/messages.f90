! Errors, FERRY_CHECK and the views have Fortran's names and lines, and no descriptors.
! REQUIRES: flang, O3
! BUILD: %fc %s -o %t
! RUN: %stops %t absent | FileCheck %s --check-prefix=ABSENT
! RUN: FERRY_CHECK=1 %t stale 2>&1 | FileCheck %s --check-prefix=STALE
! RUN: ACC_NOTIFY=2 %t stale 2>&1 | FileCheck %s --check-prefix=MOVES --implicit-check-not="load C"
module solver
  implicit none
  real, allocatable :: heat(:)
contains
  subroutine absent()
    ! ABSENT: messages.f90:[[#@LINE+1]]: the target region in absent, {{.*}} 'heat(2:9)' {{.*}} is not present
    !$omp target map(present, to: heat(2:9))
    heat(2) = 1
    !$omp end target
  end subroutine

  subroutine stale()
    integer :: i
    ! MOVES: upload C{{.*}} function=stale line=[[#@LINE+1]] {{.*}} variable=heat bytes=4000
    !$omp target enter data map(to: heat)
    heat(3) = 1
    ! STALE: messages.f90:[[#@LINE+1]]: the host has changed 'heat' {{.*}} mapped at {{.*}}messages.f90:[[#@LINE-2]]
    !$omp target teams distribute parallel do
    do i = 1, size(heat)
      heat(i) = heat(i) + 1
    end do
    ! MOVES: download C{{.*}} line=[[#@LINE+1]] {{.*}} variable=heat bytes=4000
    !$omp target update from(heat)
    !$omp target exit data map(delete: heat)
  end subroutine
end module

program messages
  use solver
  character(8) :: mode
  call get_command_argument(1, mode)
  allocate(heat(1000), source=0.)
  if (mode == 'absent') call absent()
  if (mode == 'stale') call stale()
end program
