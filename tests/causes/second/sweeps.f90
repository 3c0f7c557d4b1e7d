! A stencil sweeps 200 MB at each step. The fix does all steps on one strip.
! cause: memory
! where: smooth
! build: gfortran -cpp -g -O3 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O3 -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine smooth(to, from, n)
  integer :: n, i
  real(8) :: to(n), from(n)
  do i = 2, n - 1
    to(i) = 0.25d0 * (from(i - 1) + from(i + 1)) + 0.5d0 * to(i) ! here
  end do
end subroutine

program sweeps
  integer, parameter :: n = 12500000
#ifdef FIXED
  integer, parameter :: strip = 2000
#else
  integer, parameter :: strip = n
#endif
  real(8), allocatable :: a(:), b(:)
  integer :: step, first
  allocate (a(n), b(n), source=1d0)
  do first = 1, n, strip
    do step = 1, 150
      call smooth(a(first), b(first), strip)
    end do
  end do
  print *, a(7)
end program
