/* MPI_Finalize deletes the attributes of predefined objects, which calls the program back. Since the real call is
 * deferred, the adapter does that in its place, while the program's code and data still exist. */
#pragma once

#include "runtime/adapters/mpi/call.h"

void note_attribute(MPI_Comm comm, int key, bool is_set);
void note_type_attribute(MPI_Datatype type, int key, bool is_set);

void delete_attributes(void);
