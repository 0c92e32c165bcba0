/* Finds where the members of a group stand in the world. */
#pragma once

#include <mpi.h>

/* Returns the `size` members' ranks in `world`, to be freed; MPI_UNDEFINED for one of another job. */
int *find_world_ranks(MPI_Group group, int size, MPI_Group world);
