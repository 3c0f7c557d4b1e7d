! A field is saved as text. The fix saves it as it is.
! cause: io
! where: save
! build: gfortran -cpp -g -O2 -fno-inline -march=native $INPUT -o prog
! fixed: gfortran -cpp -g -O2 -fno-inline -march=native -DFIXED $INPUT -o prog
! run: ./prog
subroutine save(field, n)
  integer :: n
  real(8) :: field(n)
#ifdef FIXED
  write (10) field
#else
  write (10, '(4es24.16)') field ! here
#endif
end subroutine

program dump
  real(8) :: field(10000)
  integer :: step
#ifdef FIXED
  open (10, status='scratch', form='unformatted')
#else
  open (10, status='scratch')
#endif
  do step = 1, 200
    call random_number(field)
    call save(field, 10000)
  end do
end program
