! Edges add to nodes that are numbered at random. The fix numbers them in order.
! cause: random-access
! where: deposit
! build: gfortran -cpp -g -O2 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O2 -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine deposit(nodes, owner, flux, n)
  integer :: n, i, owner(n)
  real(8) :: nodes(*), flux(n)
  do i = 1, n
    nodes(owner(i)) = nodes(owner(i)) + 0.5d0 * flux(i) ! here
  end do
end subroutine

program mesh
  integer, parameter :: n = 3000000, m = 20000000
  real(8), allocatable :: nodes(:), flux(:)
  integer, allocatable :: owner(:)
  integer :: step, i
  allocate (nodes(m), flux(n), source=1d0)
  call random_number(flux)
  owner = int(flux * (m - 1)) + 1
#ifdef FIXED
  owner = [(i, i = 1, n)]
#endif
  do step = 1, 50
    call deposit(nodes, owner, flux, n)
  end do
  print *, nodes(1)
end program
