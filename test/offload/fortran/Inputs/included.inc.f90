subroutine count_up(x, n)
  integer :: n, x(n), i
  !$omp target teams distribute parallel do schedule(dynamic) num_teams(3)
  do i = 1, n
    x(i) = x(i) + 1
  end do
end subroutine
