#include "runtime/adapters/mpi/fatal_errors.h"

#include "runtime/core/output/checkpoint.h"

#ifdef OPEN_MPI
enum { NEEDS_STAND_IN = false };
#else
enum { NEEDS_STAND_IN = true };
#endif

static MPI_Errhandler stand_in = MPI_ERRHANDLER_NULL;

static void end_after_checkpoint(MPI_Comm *comm, int *code, ...)
{
    write_last_checkpoint("an MPI error", IS_ENDING);
    PMPI_Comm_set_errhandler(*comm, MPI_ERRORS_ARE_FATAL);
    PMPI_Comm_call_errhandler(*comm, *code);
}

void stand_in_for_fatal_handler(MPI_Comm comm)
{
    if (!NEEDS_STAND_IN)
        return;
    if (stand_in == MPI_ERRHANDLER_NULL)
        PMPI_Comm_create_errhandler(end_after_checkpoint, &stand_in);
    MPI_Errhandler handler;
    PMPI_Comm_get_errhandler(comm, &handler);
    if (handler == MPI_ERRORS_ARE_FATAL)
        PMPI_Comm_set_errhandler(comm, stand_in);
    PMPI_Errhandler_free(&handler);
}

void hide_stand_in(MPI_Errhandler *handler)
{
    if (stand_in == MPI_ERRHANDLER_NULL || *handler != stand_in)
        return;
    PMPI_Errhandler_free(handler);
    *handler = MPI_ERRORS_ARE_FATAL;
}
