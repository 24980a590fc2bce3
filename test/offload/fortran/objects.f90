! Derived types with allocatable components, and other variables that flang maps wrongly.
! REQUIRES: flang
! BUILD: %fc -stdpar %S/Inputs/checks.f90 %s -o %t
! RUN: ACC_NOTIFY=2 %t 2>&1 | FileCheck %s
module shapes
  implicit none
  integer, parameter :: n = 20
  type row
    integer :: scale = 3
    real, allocatable :: v(:)
  end type
  type grid
    real :: before = 4
    real, allocatable :: w(:)
    type(row) :: inner
    type(row), allocatable :: rows(:)
    integer :: after = 1
  end type
  type other
    real, allocatable :: v(:)
  end type
  real, allocatable :: declared(:)
  !$omp declare target(declared)
  type view
    real, pointer :: data(:)
  end type
  !$omp declare mapper(view :: v) map(v, v%data)
contains
  subroutine fill(g)
    type(grid), intent(out) :: g
    allocate(g%w(n), g%inner%v(n), source=2.0)
    allocate(g%rows(2))
    allocate(g%rows(1)%v(n), g%rows(2)%v(n), source=5.0)
  end subroutine

  subroutine number(g, i)
    !$omp declare target
    type(grid), intent(inout) :: g
    integer, intent(in) :: i
    g%w(i) = i
  end subroutine
end module

! Once a clause has named a type, flang treats it differently. So this comes first.
subroutine without_clauses()
  use checks
  use shapes
  implicit none
  type(grid) :: g
  type(other) :: pair(2)
  integer :: i
  call fill(g)
  !$omp target teams distribute parallel do
  do i = 1, n
    g%w(i) = g%w(i) * g%before + g%after
    if (i == 3) g%inner%scale = 9
  end do
  call check(all(g%w == 9) .and. g%inner%scale == 9, 'the components beside an allocatable one')

  allocate(pair(2)%v(n), source=1.0)
  !$omp target teams distribute parallel do
  do i = 1, n
    pair(2)%v(i) = pair(2)%v(i) + i
  end do
  call check(pair(2)%v(n) == n + 1, 'an array of objects')
end subroutine

program objects
  use checks
  use shapes
  implicit none
  type(grid) :: g
  type(row), allocatable :: far
  real, target :: aimed
  type(other) :: made
  type(view) :: held
  real, target :: x(n)
  character(3) :: words(n)
  integer :: i
  call without_clauses()

  call fill(g)
  !$omp target teams distribute parallel do
  do i = 1, n
    g%rows(2)%v(i) = g%rows(2)%v(i) + g%before
  end do
  call check(all(g%rows(2)%v == 9), 'allocatable components of allocatable components')

  !$omp target teams distribute parallel do map(g)
  do i = 1, n
    g%inner%v(i) = g%inner%v(i) * g%inner%scale
  end do
  call check(all(g%inner%v == 6), 'a component of a component, under a clause')

  !$omp target teams distribute parallel do
  do i = 1, n
    call number(g, i)
  end do
  call check(g%w(n) == n, 'a component that only a procedure uses')

  g%w = 0
  !$omp target data map(g%w)
  !$omp target teams distribute parallel do
  do i = 1, n
    call number(g, i)
  end do
  !$omp end target data
  call check(g%w(n) == n, 'an object of which a part is present')

  ! CHECK: upload {{.*}} line=[[#@LINE+1]] {{.*}} variable=g
  !$omp target enter data map(to: g)
  g%inner%v = 1
  !$omp target update to(g) if(target update: n > 0)
  !$omp target
  g%rows(1)%v = g%inner%v + 6
  !$omp end target
  !$omp target update from(g) if(n < 0)
  call check(all(g%rows(1)%v == 5), 'an update that is off')
  ! CHECK: download {{.*}} line=[[#@LINE+1]] {{.*}} variable=g
  !$omp target update from(g)
  call check(all(g%rows(1)%v == 7), 'an update moves the components')
  !$omp target
  g%rows(2)%v = 8
  !$omp end target
  !$omp target update from(g%rows(2)%v)
  call check(all(g%rows(2)%v == 8), 'an update of a component of an element')
  g%w = -1
  !$omp target exit data map(from: g)
  call check(g%w(n) == n, 'and leaves the count of references alone')

  x = [(i, i = 1, n)]
  call add(x(1:n:2), x(2:n:2))
  call check(x(1) == 3 .and. x(n - 1) == 2 * n - 1 .and. x(n) == n, 'arguments that interleave')
  call add(x(1:2), x(3:4), 10.0)
  call check(x(1) == 20, 'an optional scalar')

  allocate(made%v(-1:n))
  !$omp target map(from: made)
  made%v = lbound(made%v, 1)
  !$omp end target
  call check(all(made%v == -1), 'an object that only comes back')

  allocate(declared(n), source=2.0)
  !$omp target
  declared(2) = declared(1) + 1
  !$omp end target
  call check(declared(2) == 3, 'a declared array that is not present')

  held%data => x
  !$omp target enter data map(to: held)
  !$omp target
  held%data(2) = 77
  !$omp end target
  !$omp target update from(held)
  !$omp target exit data map(release: held)
  call check(x(2) == 77, 'an update uses the mapper')

  allocate(far)
  allocate(far%v(n), source=1.0)
  words = 'abc'
  do concurrent (i = 1:n)
    far%v(i) = far%v(i) + far%scale
  end do
  do concurrent (i = 1:n)
    words(i)(2:2) = 'z'
  end do
  call check(all(far%v == 4) .and. all(words == 'azc'), 'an object and strings in do concurrent')

  aimed = 1; x = 1
  !$omp target
  aimed = 5
  !$omp parallel workshare
  x = x * 2
  !$omp end parallel workshare
  !$omp end target
  call check(aimed == 5 .and. all(x == 2), 'a scalar that is a target; workshare')
  !$omp target data map(aimed) use_device_addr(aimed)
  !$omp target has_device_addr(aimed)
  aimed = 6
  !$omp end target
  !$omp end target data
  call check(aimed == 6, 'a target that is on the device already')
  call finish()
contains
  subroutine add(a, b, more)
    real, intent(inout) :: a(:)
    real, intent(in) :: b(:)
    real, intent(in), optional :: more
    integer :: k
    !$omp target teams distribute parallel do map(a)
    do k = 1, size(a)
      if (present(more)) a(k) = a(k) + more
    end do
    do concurrent (k = 1:size(a))
      a(k) = a(k) + b(k)
    end do
  end subroutine
end program
