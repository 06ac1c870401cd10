! Heat along a rod: module procedures, and a procedure contained in the program.
module rod
  implicit none
  real(8) :: heat(0:20001) = 0
contains
  subroutine relax()
    integer :: cell
    do cell = 1, 20000
      heat(cell) = mean(heat(cell - 1), heat(cell + 1)) + sqrt(real(cell, 8))
    end do
  end subroutine

  real(8) function mean(left, right)
    real(8), intent(in) :: left, right
    mean = (left + right) / 2
  end function
end module

program simulate
  use rod
  implicit none
  call advance(1000)
contains
  subroutine advance(steps)
    integer, intent(in) :: steps
    integer :: step
    do step = 1, steps
      call relax()
    end do
  end subroutine
end program
