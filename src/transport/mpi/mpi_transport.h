/* The transport over MPI. Compiled once for each MPI library, into whatever links that library. */
#pragma once

#include <mpi.h>

#include "transport/transport.h"

/* Collective. Works on a duplicate, so that the program never sees our messages. One may be open at a time. */
struct transport mpi_transport_open(MPI_Comm communicator);
void mpi_transport_close(void);

void mpi_transport_barrier(void);
