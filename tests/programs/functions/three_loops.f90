! One subroutine has a strided nest, a vectorised one and a chain of divisions. For each, the program
! prints its share of the time and its FLOPs.
module model
  real(8) :: spent(3) = 0
contains
  subroutine step(n, a, b, p, s)
    integer :: n, i, j
    real(8) :: a(n, n), b(n, n), p(1000), s, t(0:3)
    call cpu_time(t(0))
    do i = 1, n ! strided
      do j = 1, n
        if (a(i, j) > 0) b(i, j) = 0.25d0 * a(i, j) + b(i, j)
      end do
    end do
    call cpu_time(t(1))
    do j = 1, 100000 ! vectorised
      do i = 1, 1000
        p(i) = 0.5d0 * p(i) + s
      end do
    end do
    call cpu_time(t(2))
    do i = 1, 4000000 ! divisions
      s = 1 / (s + 1)
    end do
    call cpu_time(t(3))
    spent = spent + t(1:3) - t(0:2)
  end subroutine
end module

program loops
  use model
  integer, parameter :: n = 1024, steps = 30
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: p(1000) = 0, s = 1
  allocate (a(n, n), b(n, n), source=1d0)
  do k = 1, steps
    call step(n, a, b, p, s)
  end do
  if (b(1, 1) + p(1) + s < 0) stop 1
  print '(a, f6.3, es14.6)', 'strided', spent(1) / sum(spent), 2d0 * n * n * steps, &
    'vectorised', spent(2) / sum(spent), 2d8 * steps, 'divisions', spent(3) / sum(spent), 8d6 * steps
end program
