! Three components are each divided by one mass. The fix keeps its inverse.
! cause: divide
! where: accelerate
! build: gfortran -cpp -g -O2 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O2 -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine accelerate(a, f, mass, n)
  integer :: n, i
  real(8) :: a(n, 3), f(n, 3), mass(n)
  do i = 1, n
#ifdef FIXED
    a(i, 1) = f(i, 1) * mass(i); a(i, 2) = f(i, 2) * mass(i); a(i, 3) = f(i, 3) * mass(i)
#else
    a(i, 1) = f(i, 1) / mass(i); a(i, 2) = f(i, 2) / mass(i); a(i, 3) = f(i, 3) / mass(i) ! here
#endif
  end do
end subroutine

program gravity
  integer, parameter :: n = 500
  real(8) :: a(n, 3), f(n, 3) = 2, mass(n) = 3
  integer :: step
  do step = 1, 500000
    call accelerate(a, f, mass, n)
  end do
  print *, a(1, 1)
end program
