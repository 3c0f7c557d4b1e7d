! A vector loop is built for any x86-64. The fix builds it for this CPU.
! cause: narrow
! where: evaluate
! build: gfortran -cpp -g -O3 -fno-inline $INPUT -o prog
! fixed: gfortran -cpp -g -O3 -fno-inline -march=native $INPUT -o prog
! run: ./prog
subroutine evaluate(y, x, n)
  integer :: n, i
  real :: y(n), x(n)
  do i = 1, n
    y(i) = ((0.1 * x(i) + 0.2) * x(i) + 0.3) * x(i) + 0.5 * y(i) ! here
  end do
end subroutine

program horner
  real :: x(2048) = 0.7, y(2048) = 0
  integer :: step
  do step = 1, 2500000
    call evaluate(y, x, 2048)
  end do
  print *, y(1)
end program
