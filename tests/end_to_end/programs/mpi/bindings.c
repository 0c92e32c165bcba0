/* The calls of bindings.F90, in C. Two ranks. */
#include "common.h"

static void calls(void)
{
    int counts[] = {1, 1}, offsets[] = {0, 1}, byte_offsets[] = {0, 4}, flag, index, key, length;
    MPI_Datatype types[] = {MPI_INT, MPI_INT}, type;
    MPI_Request requests[2];
    MPI_Status status, statuses[2];
    MPI_Comm ring;
    MPI_Win window;
    MPI_File file;
    MPI_Info info;
    MPI_Message message;
    void *value;
    char name[MPI_MAX_OBJECT_NAME];

    MPI_Sendrecv(out, 2, MPI_INT, peer, 1, in, 4, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &length);
    MPI_Sendrecv(out, 3, MPI_INT, peer, 1, in, 3, MPI_INT, peer, 1, WORLD, IGNORE);
    MPI_Irecv(in, 4, MPI_INT, peer, 2, WORLD, &requests[0]);
    MPI_Isend(out, 3, MPI_INT, peer, 2, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Waitall(0, requests, statuses);
    MPI_Testany(0, requests, &index, &flag, &status);
    MPI_Isend(out, 1, MPI_INT, peer, 3, WORLD, &requests[0]);
    MPI_Mprobe(peer, 3, WORLD, &message, IGNORE);
    MPI_Mrecv(in, 1, MPI_INT, &message, IGNORE);
    MPI_Waitany(1, requests, &index, IGNORE);

    MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Gatherv(out, 1, MPI_INT, in, counts, offsets, MPI_INT, 0, WORLD);
    MPI_Alltoallv(out, counts, offsets, MPI_INT, in, counts, offsets, MPI_INT, WORLD);
    MPI_Alltoallw(out, counts, byte_offsets, types, in, counts, byte_offsets, types, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Ibcast(in, 2, MPI_INT, 0, WORLD, &requests[0]);
    MPI_Wait(&requests[0], IGNORE);

    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, &ring);
    MPI_Cart_rank(ring, offsets, &index);
    MPI_Neighbor_alltoallv(out, counts, offsets, MPI_INT, in, counts, offsets, MPI_INT, ring);
    MPI_Comm_set_name(ring, "ring");
    MPI_Comm_get_name(ring, name, &length);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(ring, key, NULL);
    MPI_Comm_get_attr(ring, key, &value, &flag);
    MPI_Comm_set_errhandler(ring, MPI_ERRORS_RETURN);
    MPI_Barrier(ring);
    MPI_Comm_free(&ring);

    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Type_size(type, &length);
    MPI_Type_free(&type);
    MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 4, &type);
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", "value");
    MPI_Info_get(info, "key", 8, name, &flag);
    EXPECT(MPI_Wtime() >= 0);

    MPI_Win_create(in, 16, 4, info, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 2, MPI_INT, peer, 0, 2, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_File_open(WORLD, "data", MPI_MODE_WRONLY | MPI_MODE_CREATE, info, &file);
    MPI_File_write_at_all(file, 8 * rank, out, 2, MPI_INT, IGNORE);
    MPI_File_close(&file);
    MPI_Info_free(&info);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    peer = 1 - rank;
    calls();
    return MPI_Finalize();
}
