! A component that a clause names moves with its own allocatable components.
! REQUIRES: flang
! BUILD: %fc %S/Inputs/checks.f90 %s -o %t
! RUN: %t
module nests
  implicit none
  type row
    real, allocatable :: v(:)
    real :: scale = 2
  end type
  type table
    type(row), allocatable :: rows(:)
    type(row) :: one
    real :: plain(4) = 1
  end type
  type handle
    type(table), pointer :: data
  end type
contains
  subroutine fill(u)
    type(table), intent(out) :: u
    integer :: i
    allocate(u%rows(3))
    allocate(u%one%v(4), source=5.0)
    do i = 1, 3
      allocate(u%rows(i)%v(4), source=real(i))
    end do
  end subroutine

  subroutine piece_by_piece(u)
    type(table) :: u
    integer :: i
    !$omp target enter data map(to: u%rows)
    do i = 1, 3
      !$omp target enter data map(to: u%rows(i)%v)
    end do
    !$omp target
    u%rows(3)%v(1) = 30
    !$omp end target
    do i = 1, 3
      !$omp target exit data map(from: u%rows(i)%v)
    end do
    !$omp target exit data map(release: u%rows)
  end subroutine

  subroutine some_pieces(u)
    type(table) :: u
    !$omp target enter data map(to: u%rows)
    u%rows(3)%v(1) = 20
    !$omp target enter data map(to: u%rows(3)%v)
    !$omp target
    u%rows(3)%v(1) = u%rows(3)%v(1) + u%rows(1)%v(1)
    u%rows(2)%v(1) = 40
    !$omp end target
    !$omp target exit data map(from: u%rows(3)%v)
    !$omp target exit data map(from: u%rows)
  end subroutine

  logical function is_mapped(v)
    use iso_c_binding
    use omp_lib
    real, target :: v(4)
    is_mapped = omp_target_is_present(c_loc(v), omp_get_default_device()) /= 0
  end function

  subroutine increase(v, n)
    integer :: n
    real :: v(n)
    !$omp target
    v(3) = v(3) + 1
    !$omp end target
  end subroutine
end module

program components
  use checks
  use nests
  implicit none
  type(table) :: u, many(2)
  type(handle) :: far
  integer :: k
  call fill(u)
  !$omp target map(U % Rows, u%plain) defaultmap(firstprivate: scalar)
  u%rows(2)%v(4) = u%rows(1)%v(1) * u%rows(1)%scale + u%plain(1)
  !$omp end target
  call check(u%rows(2)%v(4) == 3, 'on a region')

  call fill(u)
  !$omp target enter data map(to: u%rows(2:3))
  u%rows(2)%v = 7
  !$omp target update to(u%rows(2:3))
  !$omp target map(u%rows(2:3))
  u%rows(3)%v = u%rows(2)%v + u%rows(3)%v
  !$omp end target
  call check(all(u%rows(3)%v == 3), 'the device has its own copy')
  !$omp target update from(u%rows(2:3))
  call check(all(u%rows(3)%v == 10), 'in an update')
  u%rows(3)%v = 0
  !$omp target exit data map(from: u%rows(2:3))
  call check(all(u%rows(3)%v == 10), 'at an exit')

  allocate(far%data)
  call fill(far%data)
  !$omp target enter data map(to: far%data)
  call increase(far%data%rows(2)%v, 4)
  !$omp target update from(far%data%rows)
  !$omp target exit data map(delete: far%data)
  call check(far%data%rows(2)%v(3) == 3, 'behind a pointer')

  !$omp target enter data map(to: far%data%rows)
  !$omp target exit data map(release: far%data%rows)

  k = 2
  call fill(many(k))
  !$omp target data map(many(k)%one)
  call increase(many(k)%one%v, 4)
  call check(many(k)%one%v(3) == 5, 'a data construct holds it')
  !$omp end target data
  call check(many(k)%one%v(3) == 6, 'in an element')

  call fill(u)
  call piece_by_piece(u)
  call check(u%rows(3)%v(1) == 30, 'pieces that the program maps itself')
  call check(.not. is_mapped(u%rows(3)%v), 'they have gone')

  call fill(u)
  call some_pieces(u)
  call check(u%rows(3)%v(1) == 21 .and. u%rows(2)%v(1) == 40, 'the pieces of some elements')
  call check(.not. (is_mapped(u%rows(2)%v) .or. is_mapped(u%rows(3)%v)), 'those have gone')

  call fill(u)
  !$omp target enter data map(to: u%rows)
  call increase(u%rows(1)%v, 4)
  call piece_by_piece(u)
  call check(u%rows(3)%v(1) == 3 .and. is_mapped(u%rows(3)%v), 'pieces that were there before')
  !$omp target exit data map(from: u%rows)
  call check(u%rows(3)%v(1) == 30 .and. u%rows(1)%v(3) == 2, 'they leave with the last exit')

  call fill(u)
  !$omp target data map(u%rows(1)%v(2:3), u%rows)
  call increase(u%rows(2)%v, 4)
  call check(u%rows(2)%v(3) == 2, 'beside a piece in one construct')
  !$omp end target data
  call check(u%rows(2)%v(3) == 3, 'and at its end')

  call fill(far%data)
  !$omp target enter data map(to: far%data)
  !$omp target enter data map(to: far%data%rows)
  call increase(far%data%one%v, 4)
  call increase(far%data%rows(1)%v, 4)
  !$omp target exit data map(from: far%data%rows)
  !$omp target exit data map(from: far%data)
  call check(far%data%one%v(3) == 6 .and. far%data%rows(1)%v(3) == 2, 'only some components')
  call check(.not. is_mapped(far%data%rows(1)%v), 'which have gone too')
  call finish()
end program
