! A large work array is allocated at each call. The fix keeps it.
! cause: page-faults
! where: average
! build: gfortran -cpp -g -O3 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O3 -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine average(total, n)
  integer :: n
  real(8) :: total
#ifdef FIXED
  real(8), allocatable, save :: work(:)
#else
  real(8), allocatable :: work(:)
#endif
  if (.not. allocated(work)) allocate (work(n))
  work = total ! here
  call take(work, n, total)
end subroutine

subroutine take(work, n, total)
  integer :: n
  real(8) :: work(n), total
  total = 0.5d0 * work(n) + 1
end subroutine

program scratch
  real(8) :: total = 1
  integer :: step
  do step = 1, 40
    call average(total, 8000000)
  end do
  print *, total
end program
