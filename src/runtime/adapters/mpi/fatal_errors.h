/* After a fatal error MPICH's launcher kills every rank at once. So there, a handler that first writes a checkpoint
 * stands in for MPI_ERRORS_ARE_FATAL. Open MPI ends through _exit, which needs nothing of this. */
#pragma once

#include <mpi.h>

/* Communicators that are made from this one inherit the stand-in. */
void stand_in_for_fatal_handler(MPI_Comm comm);

/* For a handler that the program has asked for. */
void hide_stand_in(MPI_Errhandler *handler);
