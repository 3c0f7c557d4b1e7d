! A stencil runs in full-width vectors on a grid that fits the second cache.
! cause: none
! where: smooth
! build: gfortran -cpp -g -O3 -mprefer-vector-width=512 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O3 -funroll-loops -mprefer-vector-width=512 -fno-inline -march=native $INPUT -o prog
! run: ./prog
subroutine smooth(to, from, n)
  integer :: n
  real(8) :: to(n, n), from(n, n)
  to(2:n - 1, 2:n - 1) = 0.25d0 * (from(:n - 2, 2:n - 1) + from(3:, 2:n - 1) + & ! here
                                   from(2:n - 1, :n - 2) + from(2:n - 1, 3:))
end subroutine

program healthy_grid
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: step
  allocate (a(130, 130), b(130, 130), source=1d0)
  do step = 1, 150000
    call smooth(a, b, 130)
    call smooth(b, a, 130)
  end do
  print *, a(9, 9)
end program
