/* Who is who: the locations that form a rank, and the members of each communicator. */
#pragma once

#include "format/otf2/trace.h"

/* The members of all communicators that have the same groups. A member of an MPI circle is a rank's leader. */
struct circle {
    uint32_t *members;         /* growable array of locations in order of rank; NO_ID for one that the trace lacks */
    uint64_t *by_location;     /* growable array of pair_key(location, member), sorted */
    uint32_t first_group_size; /* less than the size only in an intercommunicator */
    bool is_mpi, is_self, uses_world_ranks;
};

struct circles {
    struct circle *all; /* growable array; WORLD_CIRCLE is first */
    uint32_t *of_communicator;
    uint32_t *leaders; /* by location: the first location of its rank, which speaks for all of its threads */
};

enum { WORLD_CIRCLE = 0 };

void circles_build(struct circles *circles, const struct trace *trace);
void circles_free(struct circles *circles);

/* The place of a location among the members, or NO_ID. */
uint32_t circle_find(const struct circle *circle, uint32_t location);

/* The leader that the leader `own` means by `rank`, or NO_ID. On an intercommunicator that is one of the other group.
 */
uint32_t circle_peer(const struct circles *circles, const struct circle *circle, uint32_t own, uint32_t rank);

static inline const struct circle *circle_of(const struct circles *circles, uint32_t communicator)
{
    return &circles->all[circles->of_communicator[communicator]];
}
