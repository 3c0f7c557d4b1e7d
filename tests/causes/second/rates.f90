! The same exponential is taken at each step. The fix keeps it.
! cause: libm
! where: react
! build: gfortran -cpp -g -O2 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O2 -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine react(amount, barrier, n)
  integer :: n, i
  real(8) :: amount(n), barrier(n)
  do i = 1, n
#ifdef FIXED
    amount(i) = 0.5d0 * amount(i) + barrier(i)
#else
    amount(i) = 0.5d0 * amount(i) + exp(-barrier(i)) ! here
#endif
  end do
end subroutine

program rates
  real(8) :: amount(1000) = 1, barrier(1000)
  integer :: step
  call random_number(barrier)
  do step = 1, 300000
    call react(amount, barrier, 1000)
  end do
  print *, amount(1)
end program
