/* How the run was made, for its results. */
#pragma once

#include "base/byte_stream.h"
#include "model/run_notes.h"
#include "runtime/core/api.h"

/* At start-up, since the program may change its environment. */
void note_provenance(int argc, char **argv);

/* Keeps the first line of what MPI_Get_library_version says. */
void note_mpi_library(const char *version) RUNTIME_API(note_mpi_library);

/* Async-signal-safe. */
void put_provenance(struct byte_writer *piece);
