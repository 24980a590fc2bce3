! Times a launch on three present allocatable arrays, as the twin of launches.c.
! See docs/fortran.md.
program launch_time
  use omp_lib
  implicit none
  integer, parameter :: length = 1024, rounds = 9, launches = 2000
  real(8), allocatable :: a(:), b(:), c(:)
  real(8) :: start, best
  integer :: round, launch, i

  allocate (a(length), b(length), c(length))
  a = 0; b = 1; c = 1; best = 1
  !$omp target data map(a) map(to: b, c)
  do round = 1, rounds
    start = omp_get_wtime()
    do launch = 1, launches
      !$omp target teams distribute parallel do
      do i = 1, length
        a(i) = a(i) + b(i)*c(i)
      end do
    end do
    best = min(best, (omp_get_wtime() - start)/launches)
  end do
  !$omp end target data
  print '(f0.2, a)', 1d6*best, ' us a launch'
  if (any(a /= rounds*launches)) error stop 'wrong result'
end program
