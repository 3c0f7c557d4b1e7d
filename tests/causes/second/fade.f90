! A wave fades into subnormal numbers. The fix flushes them to zero.
! cause: denormal
! where: attenuate
! build: gfortran -cpp -g -O3 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O3 -ffast-math -fno-inline -march=native $INPUT -o prog
! run: ./prog
subroutine attenuate(wave, n)
  integer :: n, i
  real(8) :: wave(n)
  do i = 1, n
    wave(i) = 0.75d0 * wave(i) ! here
  end do
end subroutine

program fade
  real(8) :: wave(2000) = 1
  integer :: step
  do step = 1, 100000
    call attenuate(wave, 2000)
  end do
  print *, wave(1)
end program
