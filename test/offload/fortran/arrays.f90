! Descriptors, sections and derived types, with separate memories.
! REQUIRES: flang
! BUILD: %fc %S/Inputs/checks.f90 %s -o %t
! RUN: %t
program arrays
  use checks
  implicit none
  type field
    integer :: cells
    real, allocatable :: u(:, :), v(:)
  end type
  integer :: grid(6, 8), line(10), i
  line = [(i, i = 1, 10)]
  grid = 0
  call allocatables()
  call double(grid(2, :), line(8:1:-1))
  call check(all(grid(2, :) == 2 * line(8:1:-1)) .and. sum(grid) == 72, 'arguments with gaps')
  call maybe(line)
  call check(line(1) == -1, 'an absent argument')
  call maybe(line, line(3:4) + 0)
  call check(line(1) == 4, 'a present argument')
  call sections(3, 4, 5)
  call derived()
  call descriptors_that_change()
  call scalars(.true.)
  call scalars(.false.)
  call deferred()
  call device_addresses()
  call finish()
contains
  subroutine allocatables()
    real, allocatable, target :: x(:, :), none(:)
    real, pointer :: p(:)
    integer :: i, j, facts(4)
    allocate(x(-2:5, 0:3), source=1.)
    p(7:) => x(:, 2)
    !$omp target enter data map(to: x)
    !$omp target teams distribute parallel do collapse(2)
    do j = 0, 3
      do i = -2, 5
        x(i, j) = x(i, j) + 10 * j + i
      end do
    end do
    !$omp target map(from: facts)
    p(8) = 100
    facts = [lbound(x, 1), size(x), ubound(p, 1), merge(1, 0, allocated(none))]
    !$omp end target
    call check(all(x == 1), 'present data stays on the device')
    !$omp target exit data map(from: x)
    call check(x(5, 3) == 36 .and. x(-1, 2) == 100, 'bounds that do not start at 1')
    call check(all(facts == [-2, 32, 14, 0]), 'inquiries')
  end subroutine

  subroutine double(to, from)
    integer :: to(:), from(:), i
    !$omp target teams distribute parallel do
    do i = 1, size(to)
      to(i) = 2 * from(i)
    end do
  end subroutine

  subroutine maybe(to, from)
    integer :: to(:)
    integer, optional :: from(:)
    !$omp target
    to(1) = -1
    if (present(from)) to(1) = from(2)
    !$omp end target
  end subroutine

  subroutine sections(l, m, n)
    integer :: l, m, n, j, k, automatic(l, m, n)
    integer, allocatable :: cube(:, :, :)
    allocate(cube(l, m, n), source=0)
    automatic = 0; j = 3; k = 2
    !$omp target data map(to: cube, automatic)
    !$omp target
    cube = 1
    automatic = 1
    !$omp end target
    !$omp target update from(cube(:, j, k), automatic(2:, j, k), &
    !$omp                    cube(1, 2, n))
    !$omp end target data
    call check(all(cube(:, j, k) == 1) .and. cube(1, 2, n) == 1 .and. sum(cube) == l + 1, 'a column')
    call check(all(automatic(2:, j, k) == 1) .and. sum(automatic) == l - 1, 'an automatic column')
  end subroutine

  subroutine derived()
    type point
      real :: x, y
    end type
    type(field) :: f
    type(point), allocatable :: points(:)
    integer :: i
    allocate(f%u(4, 2), source=1.)
    allocate(f%v(4), source=2.)
    allocate(points(4))
    f%cells = 4
    !$omp target teams distribute parallel do map(f, f%u) map(to: f%v)
    do i = 1, 4
      f%u(i, 2) = f%v(i) * i + f%cells
      f%v(i) = 0
    end do
    call check(all(f%u(:, 2) == [6, 8, 10, 12]) .and. all(f%v == 2), 'allocatable components')
    !$omp target teams distribute parallel do
    do i = 1, 4
      points(i) = point(i, f%u(i, 2))
    end do
    call check(all(points%y - points%x == [5, 6, 7, 8]), 'an array of a derived type')
  end subroutine

  subroutine descriptors_that_change()
    integer, allocatable :: made(:)
    integer, target :: goal(6)
    integer, pointer :: p(:)
    logical :: leads(2)
    goal = 0
    nullify(p)
    !$omp target map(goal, leads)
    allocate(made(3), source=5)
    made = [made, 6]
    p => goal(2:)
    p(:4) = made
    leads = [associated(p, goal(2:)), associated(p, goal)]
    deallocate(made)
    nullify(p)
    !$omp end target
    call check(all(goal == [0, 5, 5, 5, 6, 0]) .and. leads(1) .and. .not. leads(2), 'allocation')
  end subroutine

  subroutine scalars(offloads)
    logical :: offloads
    integer :: number, seen(1)
    character(2) :: text
    character(20) :: long
    number = 1; text = 'ab'
    !$omp target if(offloads)
    number = number + 1
    seen = number
    long = text
    text(2:2) = 'c'
    !$omp end target
    call check(number == 1 .and. seen(1) == 2, 'a scalar is private')
    !$omp target if(.false.)
    number = number + 2
    seen = number
    !$omp end target
    call check(number == 1 .and. seen(1) == 3, 'a region that is never launched')
    call check(text == 'ac' .and. long == 'ab', 'a string is mapped')
  end subroutine

  subroutine device_addresses()
    use iso_c_binding
    real, allocatable, target :: x(:)
    type(field), target :: f
    type(c_ptr) :: expected(2)
    allocate(x(2:4), f%v(3), source=1.)
    !$omp target enter data map(to: x, f%v)
    expected = [omp_get_mapped_ptr(c_loc(x), omp_get_default_device()), &
                omp_get_mapped_ptr(c_loc(f%v), omp_get_default_device())]
    !$omp target data use_device_addr(x)
    call check(c_associated(c_loc(x), expected(1)) .and. lbound(x, 1) == 2, 'use_device_addr')
    !$omp target has_device_addr(x)
    x(3) = 7
    !$omp end target
    !$omp end target data
    call look_at(f%v, expected(2))
    !$omp target exit data map(from: x, f%v)
    call check(all(x == [1, 7, 1]), 'has_device_addr')
    !$omp target data map(x) use_device_addr(x)
    !$omp target has_device_addr(x)
    x(4) = 8
    !$omp end target
    !$omp end target data
    call check(all(x == [1, 7, 8]), 'use_device_addr beside map')
  end subroutine

  subroutine look_at(x, expected)
    use iso_c_binding
    real, target :: x(:)
    type(c_ptr) :: expected
    !$omp target data use_device_addr(x)
    call check(c_associated(c_loc(x), expected), 'use_device_addr of an argument')
    !$omp end target data
  end subroutine

  subroutine add_later(x, amount)
    integer :: x(:), amount, i
    !$omp target teams distribute parallel do nowait depend(inout: line)
    do i = 1, size(x)
      x(i) = x(i) + amount
    end do
  end subroutine

  subroutine deferred()
    integer :: round, i
    line = 0
    do round = 1, 5
      call add_later(line(round:), round)
    end do
    !$omp target teams distribute parallel do depend(inout: line)
    do i = 1, round
      line(i) = -line(i)
    end do
    !$omp target enter data map(to: line) depend(out: line), nowait
    call add_later(line(10:), 1)
    !$omp target update nowait depend(inout: line) from(line)
    !$omp target exit data depend(in: line, round) map(delete: line)
    call check(all(line == [-1, -3, -6, -10, -15, -15, 15, 15, 15, 16]), 'deferred descriptors')
  end subroutine
end program
