! Each iteration runs once, under every schedule, and the ones that a clause names go where it says.
! REQUIRES: flang
! BUILD: %fc %S/Inputs/checks.f90 %s -o %t
! RUN: %t
! RUN: ! OMP_TARGET_OFFLOAD=disabled %t > host && grep failed host | diff - <(echo " failed: regions run on the device")
program loops
  use checks
  implicit none
  integer :: a(700), n, k
  k = 4
  do n = 0, 700, 100
    if (n == 0 .or. n == 100 .or. n == 700) call schedules()
  end do
  call owners()
  call shapes(9, 31)
  call teams_with_code(5, 70)
  call inside_a_region()
  call scalars_without_a_clause()
  call finish()
contains
  subroutine expect(what)
    character(*) :: what
    integer :: i
    call check(all(a == [(merge(i, 0, i <= n), i = 1, size(a))]), what)
  end subroutine

  subroutine schedules()
    integer :: i
    a = 0
    !$omp target teams distribute parallel do
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('combined')
    a = 0
    !$omp target teams distribute parallel do num_teams(3) schedule(dynamic)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('combined num_teams(3) schedule(dynamic)')
    a = 0
    !$omp target teams distribute parallel do num_teams(3) schedule(guided, 3)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('combined num_teams(3) schedule(guided, 3)')
    a = 0
    !$omp target teams distribute parallel do num_teams(3) schedule(static)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('combined num_teams(3) schedule(static)')
    a = 0
    !$omp target teams distribute parallel do num_teams(3) schedule(static, k)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('combined num_teams(3) schedule(static, k)')
    a = 0
    !$omp target teams distribute parallel do num_teams(3) dist_schedule(static)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('combined num_teams(3) dist_schedule(static)')
    a = 0
    !$omp target teams distribute parallel do num_teams(3) dist_schedule(static, k)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('combined num_teams(3) dist_schedule(static, k)')
    a = 0
    !$omp target teams distribute parallel do dist_schedule(static, 7) schedule(static, 2)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('combined dist_schedule(static, 7) schedule(static, 2)')
    a = 0
    !$omp target teams distribute parallel do simd num_threads(k) if(parallel: n > 5)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('combined simd num_threads(k) if(parallel: n > 5)')
    a = 0
    !$omp target teams distribute
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('target teams distribute')
    a = 0
    !$omp target teams distribute num_teams(3) dist_schedule(static, k)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('target teams distribute num_teams(3) dist_schedule(static, k)')
    a = 0
    !$omp target teams distribute num_teams(3) dist_schedule(static)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('target teams distribute num_teams(3) dist_schedule(static)')
    a = 0
    !$omp target teams loop
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('target teams loop')
    a = 0
    !$omp target parallel do
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('target parallel do')
    a = 0
    !$omp target parallel do schedule(dynamic, k)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('target parallel do schedule(dynamic, k)')
    a = 0
    !$omp target parallel do schedule(static, k)
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('target parallel do schedule(static, k)')
    a = 0
    !$omp target simd
    do i = 1, n
      a(i) = a(i) + i
    end do
    call expect('target simd')
  end subroutine

  subroutine owners()
    integer :: i, team(60), thread(60), threads(60)
    !$omp target teams distribute parallel do num_teams(3) dist_schedule(static, 5)
    do i = 1, 60
      team(i) = omp_get_team_num()
    end do
    call check(all(team == [(mod(i / 5, 3), i = 0, 59)]), 'pieces go to teams in turn')
    !$omp target parallel do num_threads(2) schedule(static)
    do i = 1, 60
      thread(i) = omp_get_thread_num()
      threads(i) = omp_get_num_threads()
    end do
    call check(all(thread == [(i * threads(1) / 60, i = 0, 59)]), 'a static schedule gives blocks')
  end subroutine

  subroutine shapes(rows, columns)
    integer :: rows, columns, i, j, last, mine, m(rows, columns)
    integer(8) :: wide
    m = 0
    !$omp target teams distribute parallel do collapse(2)
    do j = columns, 1, -2
      do i = 2, rows
        m(i, j) = m(i, j) + 1
      end do
    end do
    call check(all(m(2:, 1::2) == 1) .and. sum(m) == 8 * 16, 'collapse')
    last = 0; mine = 5
    !$omp target map(last)
    !$omp parallel do lastprivate(last) firstprivate(mine) num_threads(1)
    do j = 1, columns
      mine = mine + j
      last = mine
    end do
    !$omp end target
    call check(last == 5 + 31 * 16, 'a private variable lasts from one iteration to the next')
    !$omp target teams distribute parallel do
    do wide = 2_8**40, 2_8**40 + rows - 1
      m(wide - 2_8**40 + 1, 1) = 7
    end do
    call check(all(m(:, 1) == 7), 'a counter of 64 bits')
  end subroutine

  subroutine teams_with_code(rows, columns)
    integer :: rows, columns, i, j, total, line(70), totals(rows)
    !$omp target teams distribute private(total, line)
    do j = 1, rows
      total = j
      !$omp parallel
      !$omp do
      do i = 1, columns
        line(i) = i * j
      end do
      !$omp do reduction(+: total)
      do i = 1, columns
        total = total + line(columns + 1 - i) * i
      end do
      !$omp end parallel
      totals(j) = total
    end do
    call check(all(totals == [(j + j * 59640, j = 1, rows)]), 'a loop ends with a barrier')
  end subroutine

  subroutine scalars_without_a_clause()
    integer :: i, next, mine, spare, visits, tickets(300)
    next = 0; visits = 0; tickets = 0
    !$omp target teams distribute parallel do num_teams(3) private(mine) map(visits)
    do i = 1, 300
      spare = i
      !$omp atomic capture
      next = next + 1
      mine = next
      !$omp end atomic
      !$omp atomic
      tickets(mine) = tickets(mine) + 1
      !$omp atomic
      visits = visits + spare
    end do
    call check(all(tickets == 1) .and. next == 0, 'teams share a scalar that is updated atomically')
    call check(visits == 150 * 301, 'a scalar that each iteration defines')
  end subroutine

  subroutine inside_a_region()
    integer :: i, chain, parts(3), counted, locked, threads, given, agreed, tasks(4)
    chain = 0; parts = 0; counted = 0; locked = 0; agreed = 0; tasks = 0
    !$omp target map(chain, counted, locked, threads, agreed)
    !$omp parallel num_threads(5) private(given)
    !$omp do ordered schedule(dynamic)
    do i = 1, 9
      !$omp ordered
      chain = chain * 10 + i
      !$omp end ordered
    end do
    !$omp sections
    parts(1) = parts(1) + 1
    !$omp section
    parts(2) = parts(2) + 2
    !$omp section
    parts(3) = parts(3) + 3
    !$omp end sections
    !$omp atomic
    counted = counted + 1
    !$omp critical
    locked = locked + 1
    !$omp end critical
    !$omp single
    threads = omp_get_num_threads()
    given = 42
    do i = 1, 4
      !$omp task firstprivate(i)
      tasks(i) = i
      !$omp end task
    end do
    !$omp taskwait
    !$omp taskloop
    do i = 1, 4
      tasks(i) = tasks(i) + 10
    end do
    !$omp end single copyprivate(given)
    !$omp atomic
    agreed = agreed + given
    !$omp end parallel
    !$omp end target
    call check(chain == 123456789, 'ordered')
    call check(all(parts == [1, 2, 3]), 'sections')
    call check(counted == threads .and. locked == threads, 'atomic and critical')
    call check(agreed == 42 * threads, 'copyprivate')
    call check(all(tasks == [11, 12, 13, 14]), 'tasks')
  end subroutine
end program
