! As bounds.c, in module procedures with OpenMP.
module fields
  implicit none
  integer, parameter :: large = 2**25, slice = 2**20, small = 512, passes = 10000, terms = 400000, sums = 10
contains
  subroutine stream(a, b, c, scale)
    real(8), intent(out) :: a(slice)
    real(8), intent(in) :: b(slice), c(slice)
    real(8), value :: scale
    integer :: i
    !$omp parallel do firstprivate(scale)
    do i = 1, slice
      a(i) = b(i) * scale + c(i)
    end do
  end subroutine

  subroutine cached(a, b)
    real(8), intent(inout) :: a(small)
    real(8), intent(in) :: b(small)
    a = a * 0.5d0 + b
  end subroutine

  subroutine chain(x)
    real(8), intent(inout) :: x(sums)
    integer :: i
    do i = 1, terms
      x = x * 0.999d0 + 1
    end do
  end subroutine
end module

program bounds
  use fields
  implicit none
  real(8), allocatable :: a(:), b(:), c(:)
  real(8) :: x(sums) = 0, near(small) = 1, other(small) = 1
  character(16) :: argument = '500'
  integer(8) :: rounds, round, first, used
  integer :: pass

  if (command_argument_count() > 0) call get_command_argument(1, argument)
  read (argument, *) rounds
  used = min(int(large, 8), rounds * slice)
  allocate (a(used), b(used), c(used), source=1d0)
  do round = 0, rounds - 1
    first = 1 + mod(round * slice, used)
    call stream(a(first:), b(first:), c(first:), x(1))
    ! On a crowded machine the barrier ends at a tick, and what follows it gets few samples.
    if (btest(round, 0)) call chain(x)
    do pass = 1, passes
      call cached(near, other)
    end do
    if (.not. btest(round, 0)) call chain(x)
  end do
  call tell('fields::stream', 2 * rounds * slice, 24 * rounds * slice, 'memory', '256')
  call tell('fields::cached', 2 * rounds * small * passes, 24 * rounds * small * passes, 'cache', '256')
  call tell('fields::chain', 2 * rounds * sums * terms, 0_8, 'scalar', 'scalar')
  if (near(1) + a(1) < 0) stop 1
  deallocate (a, b, c)
contains
  subroutine tell(name, flops, bytes, bound, width)
    character(*), intent(in) :: name, bound, width
    integer(8), intent(in) :: flops, bytes
    print '(3a, i0, a, i0, 5a)', '{"name": "', name, '", "flops": ', flops, ', "bytes": ', bytes, &
      ', "bound": "', bound, '", "width": "', width, '"}'
  end subroutine
end program
