#include "transport/plug_in.h"

#include "transport/mpi/mpi_transport.h"

#ifdef OPEN_MPI
#define IS_OPEN_MPI true
#else
#define IS_OPEN_MPI false
#endif

static struct transport start(void)
{
    int provided;
    PMPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    return mpi_transport_open(MPI_COMM_WORLD);
}

static void stop(void)
{
    mpi_transport_close();
    PMPI_Finalize();
}

EXPORTED const struct transport_plug_in partitur_transport_plug_in = {IS_OPEN_MPI, start, stop};
