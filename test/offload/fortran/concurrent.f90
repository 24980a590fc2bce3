! REQUIRES: flang
! BUILD: %fc -stdpar %S/Inputs/checks.f90 %s -o %t
! RUN: ACC_NOTIFY=1 %t 2>&1 | FileCheck %s
program concurrent
  use checks
  implicit none
  real(8), allocatable :: x(:), m(:, :)
  real(8) :: total, most, spare, own, row(3)
  complex(8) :: z
  integer :: i, j, n, found
  n = 1000
  allocate(x(n), m(n, 3))
  ! CHECK: launch {{.*}} function=concurrent line=[[#@LINE+1]]
  do concurrent (i = 1:n)
    spare = 2 * i
    x(i) = spare + spare
  end do
  call check(all(x == [(4 * i, i = 1, n)]), 'a scalar that each iteration defines')

  total = 1; most = 0
  ! CHECK: launch {{.*}} line=[[#@LINE+1]]
  do concurrent (j = 1:3, i = 1:n) reduce(+: total) reduce(max: most) local(own)
    own = x(i) * j
    m(i, j) = own
    total = total + own
    most = max(most, own)
  end do
  call check(total == 1 + 12 * n * (n + 1) .and. most == 12 * n .and. m(5, 2) == 40, 'reduce')

  found = -1
  ! CHECK: launch {{.*}} line=[[#@LINE+1]]
  do concurrent (i = 1:n)
    if (x(i) == 2800) found = i
    if (i == 3) z = (1, 2)
  end do
  call check(found == 700 .and. z == (1, 2), 'a scalar that one iteration defines')

  ! CHECK: launch {{.*}} line=[[#@LINE+1]]
  do concurrent (i = 1:n) local(row)
    do j = 1, 3
      row(j) = i + j
    end do
    x(i) = sum(row)
  end do
  call check(all(x == [(3 * i + 6, i = 1, n)]), 'a local array')

  x = 0
  do concurrent (i = 1:n, mod(i, 2) == 0)
    x(i) = 1
  end do
  call check(sum(x) == n / 2, 'a mask')
  call finish()
end program
