! Cells of two materials lie in random order. The fix groups them.
! cause: branches
! where: update
! build: gfortran -cpp -g -O2 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O2 -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine update(energy, pressure, kind, n)
  integer :: n, i, kind(n)
  real(8) :: energy(n), pressure(n)
  do i = 1, n
    if (kind(i) == 1) then ! here
      energy(i) = 0.5d0 * energy(i) + 1
    else
      pressure(i) = 0.25d0 * pressure(i) + energy(i)
    end if
  end do
end subroutine

program materials
  integer, parameter :: n = 200000
  real(8), allocatable :: energy(:), pressure(:)
  integer, allocatable :: kind(:)
  integer :: step, i
  allocate (energy(n), pressure(n), source=1d0)
  call random_number(energy)
  kind = merge(1, 2, energy > 0.5d0)
#ifdef FIXED
  kind = [(merge(1, 2, i > n / 2), i = 1, n)]
#endif
  do step = 1, 1500
    call update(energy, pressure, kind, n)
  end do
  print *, energy(1)
end program
