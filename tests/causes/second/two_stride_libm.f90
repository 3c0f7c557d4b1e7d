! A strided loop and a lesser one that calls sin. The fix swaps the first one's loops.
! cause: stride
! where: shear
! build: gfortran -cpp -g -O2 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O2 -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine shear(a, n)
  integer :: n, i, j
  real(8) :: a(n, n)
  do i = 1, n
    do j = 1, n
#ifdef FIXED
      a(j, i) = 0.5d0 * a(j, i) + 1
#else
      a(i, j) = 0.5d0 * a(i, j) + 1 ! here
#endif
    end do
  end do
end subroutine

subroutine force(f, n)
  integer :: n, i
  real(8) :: f(n)
  do i = 1, n
    f(i) = sin(f(i) + 1)
  end do
end subroutine

program two_stride_libm
  real(8), allocatable :: a(:, :), f(:)
  integer, volatile :: n = 2048
  integer :: step
  allocate (a(n, n), f(1500000), source=1d0)
  do step = 1, 25
    call shear(a, n)
    call force(f, size(f))
  end do
  print *, a(1, 1), f(1)
end program
