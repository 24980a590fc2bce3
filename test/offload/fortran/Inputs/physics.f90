module physics
  implicit none
  real, allocatable :: weights(:)
  integer :: calls = 0, table(3)
  integer, parameter :: primes(4) = [2, 3, 5, 7]
  !$omp declare target(weights, calls)
  !$omp declare target link(table)
contains
  real function weighted(x, i)
    real :: x(:)
    integer :: i
    !$omp declare target
    !$omp atomic
    calls = calls + 1
    weighted = x(i) * weights(i) + table(2) + helper(i)
  end function

  integer function helper(i)
    integer :: i
    helper = 100 * i
  end function

  subroutine fill(x, n)
    integer :: n, i
    real :: x(n)
    !$omp declare target
    !$omp parallel do
    do i = 1, n
      x(i) = i
    end do
  end subroutine

  subroutine send_table()
    !$omp target enter data map(to: table)
  end subroutine
end module

integer function outside(i)
  integer :: i
  !$omp declare target
  outside = i + 1
end function
