! The calls of bindings.c. BINDING is 77 for mpif.h, 90 for the module mpi, or 2008 for mpi_f08.
#if BINDING == 2008
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
#define WORLD MPI_COMM_WORLD
#define INT MPI_INTEGER

program main
#if BINDING == 2008
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
  integer :: rank, peer, e

  call MPI_Init(e)
  call MPI_Comm_rank(WORLD, rank, e)
  peer = 1 - rank
  call calls()
  call MPI_Finalize(e)

contains

  subroutine calls()
    integer, save :: out(8) = 0, in(8) = 0, counts(2) = 1, offsets(2) = [0, 1], byte_offsets(2) = [0, 4]
    integer :: index, key, length
    logical :: flag
#if BINDING == 2008
    type(MPI_Status) :: status, statuses(2)
#else
    integer :: status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 2)
#endif
    HANDLE(MPI_Datatype) :: types(2), type
    HANDLE(MPI_Request) :: requests(2)
    HANDLE(MPI_Comm) :: ring
    HANDLE(MPI_Win) :: window
    HANDLE(MPI_File) :: file
    HANDLE(MPI_Info) :: info
    HANDLE(MPI_Message) :: message
    integer(MPI_ADDRESS_KIND) :: value, zero = 0
    character(MPI_MAX_OBJECT_NAME) :: name
    types = INT

    call MPI_Sendrecv(out, 2, INT, peer, 1, in, 4, INT, MPI_ANY_SOURCE, 1, WORLD, status, e)
    call MPI_Get_count(status, INT, length, e)
    call MPI_Sendrecv(out(1:5:2), 3, INT, peer, 1, in(1:5:2), 3, INT, peer, 1, WORLD, MPI_STATUS_IGNORE, e)
    call MPI_Irecv(in, 4, INT, peer, 2, WORLD, requests(1), e)
    call MPI_Isend(out, 3, INT, peer, 2, WORLD, requests(2), e)
    call MPI_Waitall(2, requests, statuses, e)
    call MPI_Waitall(0, requests, statuses, e)
    call MPI_Testany(0, requests, index, flag, status, e)
    call MPI_Isend(out, 1, INT, peer, 3, WORLD, requests(1), e)
    call MPI_Mprobe(peer, 3, WORLD, message, MPI_STATUS_IGNORE, e)
    call MPI_Mrecv(in, 1, INT, message, MPI_STATUS_IGNORE, e)
    call MPI_Waitany(1, requests, index, MPI_STATUS_IGNORE, e)

    call MPI_Allreduce(MPI_IN_PLACE, in, 2, INT, MPI_SUM, WORLD, e)
    call MPI_Gatherv(out, 1, INT, in, counts, offsets, INT, 0, WORLD, e)
    call MPI_Alltoallv(out, counts, offsets, INT, in, counts, offsets, INT, WORLD, e)
    call MPI_Alltoallw(out, counts, byte_offsets, types, in, counts, byte_offsets, types, WORLD, e)
    call MPI_Reduce_scatter(out, in, counts, INT, MPI_SUM, WORLD, e)
    call MPI_Ibcast(in, 2, INT, 0, WORLD, requests(1), e)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, e)

    call MPI_Cart_create(WORLD, 1, [2], [.false.], .false., ring, e)
    call MPI_Cart_rank(ring, offsets, index, e)
    call MPI_Neighbor_alltoallv(out, counts, offsets, INT, in, counts, offsets, INT, ring, e)
    call MPI_Comm_set_name(ring, 'ring', e)
    call MPI_Comm_get_name(ring, name, length, e)
    call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, key, zero, e)
    call MPI_Comm_set_attr(ring, key, zero, e)
    call MPI_Comm_get_attr(ring, key, value, flag, e)
    call MPI_Comm_set_errhandler(ring, MPI_ERRORS_RETURN, e)
    call MPI_Barrier(ring, e)
    call MPI_Comm_free(ring, e)

    call MPI_Type_contiguous(2, INT, type, e)
    call MPI_Type_commit(type, e)
    call MPI_Type_size(type, length, e)
    call MPI_Type_free(type, e)
    call MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 4, type, e)
    call MPI_Info_create(info, e)
    call MPI_Info_set(info, 'key', 'value', e)
    call MPI_Info_get(info, 'key', 8, name, flag, e)
    if (MPI_Wtime() < 0) stop 1

    call MPI_Win_create(in, zero + 16, 4, info, WORLD, window, e)
    call MPI_Win_fence(0, window, e)
    call MPI_Put(out, 2, INT, peer, zero, 2, INT, window, e)
    call MPI_Win_fence(0, window, e)
    call MPI_Win_free(window, e)
    call MPI_File_open(WORLD, 'data', MPI_MODE_WRONLY + MPI_MODE_CREATE, info, file, e)
    call MPI_File_write_at_all(file, 8_MPI_OFFSET_KIND * rank, out, 2, INT, MPI_STATUS_IGNORE, e)
    call MPI_File_close(file, e)
    call MPI_Info_free(info, e)
  end subroutine
end program
