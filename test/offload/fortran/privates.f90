! REQUIRES: flang
! BUILD: %fc %S/Inputs/checks.f90 %s -o %t
! RUN: %t
program privates
  use checks
  implicit none
  call arrays(7)
  call deferred()
  call deferred_scratch()
  call originals_in_use()
  call finish()
contains
  subroutine arrays(n)
    integer :: n, i, fixed(3), automatic(n), seeds(2), totals(40)
    integer, allocatable :: sized(:)
    character(3) :: text
    allocate(sized(n))
    seeds = [1, 2]; text = 'abc'
    !$omp target teams distribute parallel do private(fixed, automatic, sized) &
    !$omp firstprivate(seeds, text) num_teams(2) thread_limit(8)
    do i = 1, 40
      fixed = merge(i, 0, text == 'abc')
      automatic = 2 * i
      sized = automatic + seeds(2)
      sized(2:) = sized(:n - 1) + 1
      totals(i) = sum(fixed) + sum(automatic) + sum(sized)
    end do
    call check(all(totals == [(3 * i + 4 * n * i + 3 * n - 1, i = 1, 40)]), 'private arrays')
  end subroutine

  ! The originals are gone when the regions run, and other data lies in their places.
  subroutine deferred_scratch()
    integer :: totals(40)
    totals = 0
    !$omp target data map(totals)
    call start_with_scratch(totals, 6)
    call await_beside_canaries(6)
    !$omp target update from(totals)
    call check(all(totals == 4 + 2 * 6 + 3 * 6), 'private arrays of a deferred loop')
    call start_without_teams(totals, 6)
    call await_beside_canaries(6)
    !$omp end target data
    call check(all(totals == 5 * 6), 'a private array of a deferred loop without teams')
  end subroutine

  subroutine start_with_scratch(totals, n)
    integer :: totals(40), n, i, fixed(4), automatic(n)
    integer, allocatable :: sized(:)
    allocate (sized(n))
    fixed = -1; automatic = -1; sized = -1
    !$omp target teams distribute parallel do private(fixed, automatic, sized) nowait
    do i = 1, 40
      fixed = 1; automatic = 2; sized = 3
      totals(i) = sum(fixed) + sum(automatic) + sum(sized)
    end do
  end subroutine

  subroutine start_without_teams(totals, n)
    integer :: totals(40), n, i
    integer, allocatable :: sized(:)
    allocate (sized(n))
    sized = -1
    !$omp target parallel do private(sized) nowait
    do i = 1, 40
      sized = 5
      totals(i) = sum(sized)
    end do
  end subroutine

  subroutine originals_in_use()
    integer :: i, totals(40)
    integer, allocatable :: last(:), first(:), also(:)
    allocate (last(3), first(3), also(3))
    last = 0; first = 2; also = 3
    !$omp target parallel do lastprivate(last) firstprivate(first)
    do i = 1, 40
      last = i * first
    end do
    !$omp target
    !$omp parallel do private(also)
    do i = 1, 40
      also = i
      totals(i) = sum(also)
    end do
    also = also + totals(2)
    !$omp end target
    call check(all(last == 80) .and. all(also == 9), 'originals that a region uses')
  end subroutine

  subroutine await_beside_canaries(n)
    integer :: n
    integer, volatile :: on_stack(2000)
    integer, allocatable, volatile :: on_heap(:)
    allocate (on_heap(n))
    on_stack = 7; on_heap = 7
    !$omp taskwait
    call check(all(on_stack == 7) .and. all(on_heap == 7), 'memory of a procedure that has returned')
  end subroutine

  subroutine deferred()
    integer :: round, seed, seen(4)
    seen = 0
    !$omp target data map(seen)
    do round = 1, 4
      seed = 2 * round
      !$omp target nowait firstprivate(seed)
      seen(round) = seed
      seed = 0
      !$omp end target
    end do
    !$omp taskwait
    !$omp end target data
    call check(all(seen == [2, 4, 6, 8]) .and. seed == 8, 'values when the construct is met')
  end subroutine
end program
