! A row is passed where a whole array is expected, and is copied. The fix passes a column.
! cause: copying stride
! where: scan
! build: gfortran -cpp -g -O2 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O2 -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine peek(line, total)
  real(8) :: line(*), total
  total = total + line(1)
end subroutine

subroutine scan(a, n, total)
  integer :: n, i
  real(8) :: a(n, n), total
  do i = 1, n
#ifdef FIXED
    call peek(a(:, i), total)
#else
    call peek(a(i, :), total) ! here
#endif
  end do
end subroutine

program slices
  real(8), allocatable :: a(:, :)
  real(8) :: total = 0
  integer :: step
  allocate (a(300, 300), source=1d0)
  do step = 1, 15000
    call scan(a, 300, total)
  end do
  print *, total
end program
