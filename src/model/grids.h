/* A run's Cartesian topologies, MPI's and the user's alike, with every point spelt out. */
#pragma once

#include "model/profile.h"

struct grid {
    const char *name;
    uint32_t communicator; /* NO_ID for a user's; else its members are the points, in order */
    struct dimension *dimensions;
    uint32_t *locations;
    uint32_t *coordinates; /* for each location in turn, one for each dimension */
    char *texts;
};

/* All arrays are growable ones. An MPI grid that the program made several times on the same ranks is listed once. */
struct grid *list_grids(const struct definitions *definitions);
void free_grids(struct grid *grids);

/* Makes the grids of a profile's definitions its topologies. */
void add_topologies(struct profile *profile);
