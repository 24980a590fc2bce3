! REQUIRES: flang
! BUILD: %fc %S/Inputs/checks.f90 %s -o %t
! RUN: %t
program reductions
  use checks
  implicit none
  call numbers(0)
  call numbers(3000)
  call arrays(500, 5)
  call finish()
contains
  subroutine numbers(n)
    integer :: n, i, bits, least
    integer(1) :: small
    real(8) :: total, most
    complex :: z
    logical :: every, some
    total = 1; most = -1; least = 5000; bits = 0; small = 1; z = (1, 0); every = .true.; some = .false.
    !$omp target teams distribute parallel do reduction(+: total, z) reduction(max: most) &
    !$omp reduction(min: least) reduction(ior: bits) reduction(*: small) reduction(.and.: every) &
    !$omp reduction(.or.: some) num_teams(7)
    do i = 1, n
      total = total + i
      z = z + (1, 2)
      most = max(most, real(i, 8))
      least = min(least, i + 3)
      bits = ior(bits, i)
      if (mod(i, 1000) == 0) small = small * 2_1
      every = every .and. i /= 77
      some = some .or. i == 2999
    end do
    call check(total == 1 + n * (n + 1) / 2 .and. z == cmplx(n + 1, 2 * n), 'sums')
    call check(most == merge(n, -1, n > 0) .and. least == merge(4, 5000, n > 0), 'extremes')
    call check(bits == merge(4095, 0, n > 0) .and. small == merge(8, 1, n > 0), 'bits and bytes')
    call check((every .neqv. n > 0) .and. (some .eqv. n > 0), 'logicals')

    total = 1
    !$omp target teams distribute parallel do reduction(+: total) num_teams(3) &
    !$omp dist_schedule(static, 100) schedule(dynamic)
    do i = 1, n
      total = total + 1
    end do
    !$omp target teams distribute reduction(+: total) num_teams(9)
    do i = 1, n
      total = total + 1
    end do
    !$omp target parallel do reduction(+: total)
    do i = 1, n
      total = total + 1
    end do
    !$omp target teams loop reduction(+: total)
    do i = 1, n
      total = total + 1
    end do
    call check(total == 1 + 4 * n, 'other constructs')
  end subroutine

  subroutine arrays(n, bins)
    integer :: n, bins, i, fixed(4), count
    real, allocatable :: most(:)
    fixed = 1; count = 0
    allocate(most(bins), source=0.)
    !$omp target teams distribute parallel do reduction(+: fixed, count) num_teams(3) thread_limit(40)
    do i = 1, n
      fixed(mod(i, 4) + 1) = fixed(mod(i, 4) + 1) + 1
      count = count + 2
    end do
    call check(all(fixed == 1 + n / 4) .and. count == 2 * n, 'an array beside a scalar')
    !$omp target parallel do reduction(max: most) num_threads(33)
    do i = 1, n
      most(mod(i - 1, bins) + 1) = max(most(mod(i - 1, bins) + 1), real(i))
    end do
    call check(all(most == [(n - bins + i, i = 1, bins)]), 'an allocatable array')
    !$omp target teams distribute reduction(+: fixed) num_teams(5)
    do i = 1, n
      fixed = fixed + 1
    end do
    call check(all(fixed == 1 + n / 4 + n), 'an array over teams')
  end subroutine
end program
