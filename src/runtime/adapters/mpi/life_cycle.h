/* From MPI_Init to the end of the process.
 *
 * The program's MPI_Finalize does all that the program can observe, but the library stays up until the process exits.
 * So the calls after it are measured too, and the results are still merged over MPI. */
#pragma once

#include "runtime/adapters/mpi/call.h"

void world_begins(void);
void session_begins(void);
void session_ends(void);

int defer_finalize(void);
bool finalize_is_deferred(void);
void finish_if_finalized(void);

/* The buffer must be detached while it still exists. */
void note_send_buffer(bool is_attached);
