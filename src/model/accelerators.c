#include "model/accelerators.h"

#include <string.h>

#include "base/containers.h"

size_t count_hosts(const struct definitions *definitions)
{
    size_t count = 0;
    for_each (process, definitions->processes)
        count += process->type != PROCESS_ACCELERATOR;
    return count;
}

void place_accelerators_last(struct profile *profile)
{
    struct definitions *definitions = &profile->definitions;
    size_t count = arrlenu(definitions->processes);
    uint32_t next_host = 0, next_accelerator = (uint32_t)count_hosts(definitions), host = 0;
    if (next_accelerator == count)
        return;
    struct process *ordered = allocate(count, sizeof *ordered);
    uint32_t *new_ids = allocate(count, sizeof *new_ids);
    arrsetlen(profile->creators, count);
    for (size_t old = 0; old < count; old++) {
        struct process process = definitions->processes[old];
        if (process.type == PROCESS_ACCELERATOR)
            new_ids[old] = process.rank = next_accelerator++;
        else
            new_ids[old] = host = next_host++;
        ordered[new_ids[old]] = process;
        profile->creators[new_ids[old]] = host;
    }
    memcpy(definitions->processes, ordered, count * sizeof *ordered);
    for_each (location, definitions->locations)
        location->process = new_ids[location->process];
    free(ordered);
    free(new_ids);
}
