! flang itself offloads none of these loops.
! REQUIRES: flang
! BUILD: %fc -stdpar %S/Inputs/checks.f90 %s -o %t
! RUN: ACC_NOTIFY=1 %t 2>&1 | FileCheck %s
program jumps
  use checks
  implicit none
  real(8), allocatable :: x(:), m(:, :)
  real(8) :: total, spare, row(3), start
  integer :: i, j, k, n, found
  n = 1000
  allocate(x(n), m(n, 3))
  x = 0; i = -5; j = -6

  !$omp target data map(x)
  ! CHECK: launch {{.*}} function=jumps line=[[#@LINE+1]]
  do concurrent (i = 1:n)
    spare = 1
    do while (spare < i)
      spare = 2 * spare
    end do
    x(i) = spare
  end do
  !$omp end target data
  call check(x(1) == 1 .and. x(5) == 8 .and. x(n) == 1024 .and. i == -5, 'do while; on the device')

  total = 1; start = 10
  ! CHECK: launch {{.*}} line=[[#@LINE+1]]
  rows: do concurrent (integer :: j = 3:1:-1, i = 1:n, i /= 7) reduce(+: total) &
      local(row) local_init(start) shared(m)
    if (i == 9) then
      m(i, j) = -1
      cycle rows
    end if
    row = start + j
    select case (j)
    case (2); m(i, j) = sum(row)
    case default; m(i, j) = 0
    end select
    total = total + m(i, j)
  end do rows
  call check(total == 1 + 36 * (n - 2) .and. m(9, 1) == -1 .and. m(5, 2) == 36, 'select case')

  found = -1
  ! CHECK: launch {{.*}} line=[[#@LINE+1]]
  do concurrent (i = 1:n)
    do k = 1, 5
      if (k == 3) exit
    end do
    do concurrent (j = 1:3); m(i, j) = k + j; end do
    if (i == 700) found = i + j
  end do
  call check(found == 694 .and. all(m(:, 2) == 5), 'exit, and a loop inside')

  ! CHECK: launch {{.*}} line=[[#@LINE+1]]
  do concurrent (i = 1:n) local_init(row, start)
    row(2) = start + i
    x(i) = row(2)
  end do
  call check(x(n) == n + 10 .and. start == 10, 'local_init')

  ! CHECK: launch {{.*}} line=[[#@LINE+1]]
  !$omp target teams distribute parallel do
  do i = 1, n
    do concurrent (j = 1:3)
      m(i, j) = i * j
    end do
  end do
  call check(m(n, 3) == 3 * n, 'in a target construct')

  ! CHECK: launch {{.*}} line=[[#@LINE+1]]
  do 20 concurrent (i = 1:n, j = 1:3)
    if (j == 2) then
      m(i, j) = 0
      goto 20
    end if
    m(i, j) = 1
20 continue
  call check(sum(m) == 2 * n, 'with labels')

  ! CHECK: launch {{.*}} line=[[#@LINE+1]]
  !$omp target private(start)
  start = 4
  x(1) = start
  !$omp end target
  call check(x(1) == 4 .and. start == 10, 'private on a plain target')

  ! CHECK-NOT: launch
  do i = 1, 2
    if (i == 2) exit
  end do
  ! CHECK: launch {{.*}} line=[[#@LINE+1]]
  do concurrent (i = 1:n)
    x(i) = i
  end do
  call check(x(n) == n, 'a plain one beside them')
  call finish()
end program
