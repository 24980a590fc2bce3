! Heat spreading through a square plate with one hot edge, by explicit finite differences. The same
! steps run on the default device and on the host, and the two answers are compared.
!
!   ferry-fc -O3 heat.f90 -o heat && ./heat
program heat
  use omp_lib
  implicit none
  integer, parameter :: side = 256, pairs_of_steps = 100
  real(8), allocatable :: plate(:, :), next(:, :), serial(:, :)
  logical :: on_host
  integer :: step

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target

  allocate(plate(side, side), source=0d0)
  plate(:, 1) = 100
  next = plate
  serial = plate

  !$omp target data map(tofrom: plate) map(to: next)
  do step = 1, pairs_of_steps
    call advance(next, plate)
    call advance(plate, next)
  end do
  !$omp end target data

  do step = 1, 2 * pairs_of_steps
    serial(2:side - 1, 2:side - 1) = 0.2d0 * (serial(2:side - 1, 2:side - 1) &
      + serial(:side - 2, 2:side - 1) + serial(3:, 2:side - 1) &
      + serial(2:side - 1, :side - 2) + serial(2:side - 1, 3:))
  end do
  if (any(abs(plate - serial) > 1d-9)) error stop 'cells differ from the serial answer'
  print '(2a)', 'every cell matches the serial answer, on ', merge('the host', 'a device', on_host)

contains

  subroutine advance(new, old)
    real(8), intent(inout) :: new(:, :)
    real(8), intent(in) :: old(:, :)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 2, size(old, 2) - 1
      do i = 2, size(old, 1) - 1
        new(i, j) = 0.2d0 * (old(i, j) + old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine
end program
