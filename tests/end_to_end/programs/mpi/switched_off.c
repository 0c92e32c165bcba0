/* What is set up or finished while recording is off must still be known. Two ranks, of which only one switches. */
#include <scorep/SCOREP_User.h>

#include "common.h"

static MPI_Request persistent[2];
static MPI_Win window;
static MPI_File file;

static void set_up(void)
{
    MPI_Recv_init(in, 2, MPI_INT, peer, 1, WORLD, &persistent[0]);
    MPI_Send_init(out, 2, MPI_INT, peer, 1, WORLD, &persistent[1]);
    MPI_Win_create(&in[8], 16, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_File_open(WORLD, "data", MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, 4 * rank, out, 1, MPI_INT, IGNORE);
}

static void work(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Sendrecv_replace(in, 1, MPI_INT, peer, 2, peer, 2, comm, IGNORE);
    MPI_Startall(2, persistent);
    MPI_Waitall(2, persistent, (MPI_Status[2]){0});
    MPI_Put(out, 3, MPI_INT, peer, 0, 3, MPI_INT, window);
    MPI_File_write_at(file, 8 * rank, out, 2, MPI_INT, IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_rank();
    if (rank == 0) {
        SCOREP_RECORDING_OFF();
    }
    set_up();
    if (rank == 0) {
        SCOREP_RECORDING_ON();
    }
    work();
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_File_close(&file);
    return MPI_Finalize();
}
