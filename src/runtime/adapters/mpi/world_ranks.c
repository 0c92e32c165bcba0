/* Open MPI searches the whole world for each rank that it translates, which is quadratic. Most groups go in equal
 * steps, so a block of members is first looked for among just the ranks that would continue the block before it. */
#include "runtime/adapters/mpi/world_ranks.h"

#include <sys/param.h>

#include "base/memory.h"

enum { BLOCK = 32 };

#ifdef OPEN_MPI
#define TRANSLATES_BY_SEARCH true
#else
#define TRANSLATES_BY_SEARCH false
#endif

/* `world_ranks` has two known ones before it. */
static bool continues_in_steps(MPI_Group group, const int *ranks, int count, MPI_Group world, int *world_ranks)
{
    int world_size = 0, places[BLOCK];
    PMPI_Group_size(world, &world_size);
    int64_t previous = world_ranks[-1], step = previous - world_ranks[-2], last = previous + count * step;
    if (previous == MPI_UNDEFINED || world_ranks[-2] == MPI_UNDEFINED || last < 0 || last >= world_size)
        return false;
    for (int i = 0; i < count; i++)
        world_ranks[i] = (int)(previous + (i + 1) * step);
    MPI_Group guessed;
    if (PMPI_Group_incl(world, count, world_ranks, &guessed) != MPI_SUCCESS)
        return false;
    bool is_right = PMPI_Group_translate_ranks(group, count, ranks, guessed, places) == MPI_SUCCESS;
    PMPI_Group_free(&guessed);
    for (int i = 0; is_right && i < count; i++)
        is_right = places[i] == i;
    return is_right;
}

int *find_world_ranks(MPI_Group group, int size, MPI_Group world)
{
    int *ranks = allocate((size_t)size, sizeof *ranks);
    for (int rank = 0; rank < size; rank++)
        ranks[rank] = rank;
    if (group == world)
        return ranks;
    int *world_ranks = allocate((size_t)size, sizeof *world_ranks), block = TRANSLATES_BY_SEARCH ? BLOCK : size;
    for (int first = 0; first < size; first += block) {
        int count = MIN(block, size - first);
        if (first == 0 || !continues_in_steps(group, ranks + first, count, world, world_ranks + first))
            PMPI_Group_translate_ranks(group, count, ranks + first, world, world_ranks + first);
    }
    free(ranks);
    return world_ranks;
}
