! The inner loop runs over two components. The fix joins the loops.
! cause: short-loop
! where: precess
! build: gfortran -cpp -g -O3 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O3 -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine precess(s, h, m, n)
  integer :: m, n, i, k
#ifdef FIXED
  real(8) :: s(m * n), h(m * n)
  s = s + 0.1d0 * h
#else
  real(8) :: s(m, n), h(m, n)
  do i = 1, n
    do k = 1, m
      s(k, i) = s(k, i) + 0.1d0 * h(k, i) ! here
    end do
  end do
#endif
end subroutine

program spins
  real(8) :: s(2, 800) = 0, h(2, 800) = 1
  integer, volatile :: m = 2
  integer :: step
  do step = 1, 800000
    call precess(s, h, m, 800)
  end do
  print *, s(1, 1)
end program
