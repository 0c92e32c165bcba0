module grid
contains
    subroutine advance(total)
        real(8) :: total
        integer :: i
        do i = 1, 4
            call add(i)
        end do
    contains
        subroutine add(amount)
            integer :: amount
            total = total + amount * i
            call external_leaf(total)
        end subroutine
    end subroutine
end module

subroutine external_leaf(total)
    real(8) :: total
    total = total * 1.5d0
end subroutine

program solver
    use grid
    real(8) :: total = 0
    call advance(total)
    call advance(total)
    call report
contains
    subroutine report
        print '(f0.3)', total
    end subroutine
end program
