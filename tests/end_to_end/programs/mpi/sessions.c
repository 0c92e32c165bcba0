/* Two sessions, one after the other, without MPI_Init. */
#include "common.h"

#if MPI_VERSION >= 4
static void session(void)
{
    MPI_Session handle;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &handle);
    MPI_Group_from_session_pset(handle, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "example", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Sendrecv_replace(in, 2, MPI_INT, 1 - rank, 1, 1 - rank, 1, comm, IGNORE);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&handle);
}

int main(void)
{
    session();
    session();
    int is_initialized;
    MPI_Initialized(&is_initialized);
    return is_initialized;
}
#endif
