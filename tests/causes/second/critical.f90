! Each term of a sum is added in a critical section. The fix is a reduction.
! cause: lock
! where: integrate
! build: gfortran -cpp -g -O2 -fopenmp -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O2 -fopenmp -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine integrate(total, n)
  integer :: n, i
  real(8) :: total
#ifdef FIXED
  !$omp parallel do num_threads(2) reduction(+:total)
  do i = 1, n
    total = total + 0.5d0 * i
  end do
#else
  !$omp parallel do num_threads(2)
  do i = 1, n
    !$omp critical ! here
    total = total + 0.5d0 * i
    !$omp end critical
  end do
#endif
end subroutine

program critical
  real(8) :: total = 0
  call integrate(total, 30000000)
  print *, total
end program
