/* The library calls the program back, and returns errors. Two ranks. */
#include "common.h"

static int handled;

static void helper(void)
{
    int ignored;
    MPI_Comm_size(WORLD, &ignored);
}

static void add(void *terms, void *sums, int *count, MPI_Datatype *type)
{
    (void)type;
    helper();
    for (int i = 0; i < *count; i++)
        ((int *)sums)[i] += ((int *)terms)[i];
    handled++;
}

static void operations(void)
{
    MPI_Op operation;
    MPI_Op_create(add, 1, &operation);
    MPI_Allreduce(&(int){rank + 1}, in, 1, MPI_INT, operation, WORLD);
    EXPECT(in[0] == 3);
    MPI_Op_free(&operation);
    printf("additions %d\n", handled);
}

static void on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    helper();
    handled++;
}

/* Each bad call must reach the handler once, and none that on MPI_COMM_WORLD, which would end the job. */
static void bad_arguments(MPI_Comm comm)
{
    MPI_Request request;
    handled = 0;
    EXPECT(MPI_Send(out, 1, MPI_INT, 7, 1, comm) != MPI_SUCCESS);
    EXPECT(MPI_Send(out, -1, MPI_INT, peer, 1, comm) != MPI_SUCCESS);
    EXPECT(MPI_Send(out, 1, MPI_DATATYPE_NULL, peer, 1, comm) != MPI_SUCCESS);
    EXPECT(MPI_Send(NULL, 1, MPI_INT, peer, 1, comm) != MPI_SUCCESS);
    EXPECT(MPI_Sendrecv(out, 1, MPI_INT, peer, 1, in, 1, MPI_INT, 7, 1, comm, IGNORE) != MPI_SUCCESS);
    EXPECT(MPI_Irecv(in, 1, MPI_INT, peer, -7, comm, &request) != MPI_SUCCESS);
    EXPECT(MPI_Bcast(in, 1, MPI_INT, 7, comm) != MPI_SUCCESS);
    EXPECT(handled == 7);
}

static void null_handles(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Win window = MPI_WIN_NULL;
    EXPECT(MPI_Send(out, 1, MPI_INT, peer, 1, comm) != MPI_SUCCESS);
    EXPECT(MPI_Barrier(comm) != MPI_SUCCESS);
    EXPECT(MPI_Comm_free(&comm) != MPI_SUCCESS);
    EXPECT(MPI_Win_free(&window) != MPI_SUCCESS);
    EXPECT(MPI_Wait(NULL, IGNORE) != MPI_SUCCESS);
    EXPECT(MPI_Start(NULL) != MPI_SUCCESS);
}

static void truncation(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    for (int tag = 1; tag <= 4; tag++)
        MPI_Send(out, 2, MPI_INT, peer, tag, WORLD);
    EXPECT(MPI_Recv(in, 1, MPI_INT, peer, 1, WORLD, IGNORE) != MPI_SUCCESS);
    MPI_Irecv(in, 1, MPI_INT, peer, 2, WORLD, &requests[0]);
    EXPECT(MPI_Wait(&requests[0], IGNORE) != MPI_SUCCESS);
    MPI_Irecv(in, 2, MPI_INT, peer, 3, WORLD, &requests[0]);
    MPI_Irecv(&in[8], 1, MPI_INT, peer, 4, WORLD, &requests[1]);
    await(requests[0]);
    EXPECT(MPI_Waitall(2, requests, statuses) == MPI_ERR_IN_STATUS);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_rank();
    operations();
    MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    bad_arguments(comm);
    null_handles();
    if (argc > 1)
        truncation();
    return MPI_Finalize();
}
