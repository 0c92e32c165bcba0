subroutine work(total)
    integer :: total
    !$omp atomic
    total = total + 1
end subroutine

program threads
    use omp_lib
    integer :: total = 0, i
    integer(omp_lock_kind) :: lock
    call omp_init_lock(lock)
    !$omp parallel num_threads(2)
    call omp_set_lock(lock)
    call omp_unset_lock(lock)
    !$omp barrier
    !$omp do schedule(dynamic)
    do i = 1, 6
        call work(total)
    end do
    !$omp end do
    !$omp task
    call work(total)
    !$omp end task
    !$omp end parallel
    if (total /= 8) stop 1
end program
