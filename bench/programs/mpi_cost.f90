! Time per MPI call on tiny messages, through the Fortran binding. Run on one rank.
program mpi_cost
  use mpi
  implicit none
  integer, parameter :: rounds = 300000
  integer :: i, error, requests(2)
  double precision :: out = 0, in, start

  call MPI_Init(error)
  start = MPI_Wtime()
  do i = 1, rounds
    call MPI_Sendrecv(out, 1, MPI_REAL8, 0, 0, in, 1, MPI_REAL8, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  end do
  call report('sendrecv')
  do i = 1, rounds
    call MPI_Irecv(in, 1, MPI_REAL8, 0, 1, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(out, 1, MPI_REAL8, 0, 1, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  end do
  call report('irecv_isend_waitall')
  do i = 1, rounds
    call MPI_Allreduce(out, in, 1, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  call report('allreduce')
  call MPI_Finalize(error)

contains

  subroutine report(name)
    character(*), intent(in) :: name
    print '(a, f12.1)', 'ns_' // name, (MPI_Wtime() - start) * 1d9 / rounds
    start = MPI_Wtime()
  end subroutine
end program
