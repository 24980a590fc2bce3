module checks
  use omp_lib
  implicit none
  logical, private :: failed = .false.
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) print *, 'failed: ', what
    failed = failed .or. .not. holds
  end subroutine

  ! Offload is mandatory, so if this region runs on a device, all do.
  subroutine finish()
    logical :: on_host
    on_host = .true.
    !$omp target map(on_host)
    on_host = omp_is_initial_device()
    !$omp end target
    call check(.not. on_host, 'regions run on the device')
    if (failed) error stop 1
  end subroutine
end module
