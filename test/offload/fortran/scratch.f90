! Private arrays of a loop do not take the GPU's heap.
! REQUIRES: flang, gpu, O3
! BUILD: %fc %S/Inputs/checks.f90 %s -o %t -gpu=keepptx && ! grep ferry_malloc t.%arch.ptx
! RUN: %t
program scratch
  use checks
  implicit none
  integer :: i, j, window(4), totals(300)
  !$omp target teams distribute parallel do private(window) map(from: totals)
  do i = 1, 300
    do j = 1, 4
      window(j) = i * j
    end do
    totals(i) = window(mod(i, 4) + 1)
  end do
  call check(all(totals == [(i * (mod(i, 4) + 1), i = 1, 300)]), 'private array')
  call finish()
end program
