#include "analysis/circles.h"

#include "base/containers.h"
#include "base/sorting.h"

/* A process is one rank, unless several of its locations are listed as ranks. */
static void find_leaders(struct circles *circles, const struct trace *trace)
{
    size_t count = arrlenu(trace->definitions.locations);
    bool *is_listed = allocate(count, sizeof *is_listed);
    for_each (location, trace->world)
        if (*location != NO_ID)
            is_listed[*location] = true;
    circles->leaders = allocate(count, sizeof *circles->leaders);
    bool has_rank = false;
    for (uint32_t location = 0, leader = 0; location < count; location++) {
        if (trace->definitions.locations[location].index_in_process == 0 || (has_rank && is_listed[location])) {
            leader = location;
            has_rank = false;
        }
        has_rank |= is_listed[location];
        circles->leaders[location] = leader;
    }
    free(is_listed);
}

static void add_member(const struct circles *circles, struct circle *circle, uint32_t location)
{
    if (location != NO_ID && circle->is_mpi)
        location = circles->leaders[location];
    if (location != NO_ID)
        arrput(circle->by_location, pair_key(location, (uint32_t)arrlenu(circle->members)));
    arrput(circle->members, location);
}

static void add_group_members(const struct circles *circles, struct circle *circle, const struct trace *trace,
                              uint32_t group_id)
{
    const struct group *group = &trace->definitions.groups[group_id];
    for (size_t i = 0; i < arrlenu(group->members); i++)
        add_member(circles, circle, trace_member_location(trace, group, i));
}

static uint32_t add_circle(struct circles *circles, struct circle circle)
{
    sort_numbers(circle.by_location, arrlenu(circle.by_location));
    arrput(circles->all, circle);
    return (uint32_t)arrlenu(circles->all) - 1;
}

static uint32_t add_circle_of(struct circles *circles, const struct trace *trace,
                              const struct communicator *communicator)
{
    const struct group *group = &trace->definitions.groups[communicator->group];
    struct circle circle = {.is_mpi = group->paradigm == PARADIGM_MPI,
                            .is_self = group->is_self,
                            .uses_world_ranks = trace->uses_world_ranks[communicator->group]};
    add_group_members(circles, &circle, trace, communicator->group);
    circle.first_group_size = (uint32_t)arrlenu(circle.members);
    if (communicator->remote_group != NO_ID)
        add_group_members(circles, &circle, trace, communicator->remote_group);
    return add_circle(circles, circle);
}

void circles_build(struct circles *circles, const struct trace *trace)
{
    *circles = (struct circles){0};
    find_leaders(circles, trace);
    struct circle world = {.is_mpi = true, .first_group_size = (uint32_t)arrlenu(trace->world)};
    for_each (location, trace->world)
        add_member(circles, &world, *location);
    add_circle(circles, world);

    struct id_map by_groups = {0};
    for_each (communicator, trace->definitions.communicators) {
        uint64_t key = pair_key(communicator->group, communicator->remote_group);
        if (id_map_get(&by_groups, key) == NO_ID)
            id_map_put(&by_groups, key, add_circle_of(circles, trace, communicator));
        arrput(circles->of_communicator, id_map_get(&by_groups, key));
    }
    id_map_free(&by_groups);
}

void circles_free(struct circles *circles)
{
    for_each (circle, circles->all) {
        arrfree(circle->members);
        arrfree(circle->by_location);
    }
    arrfree(circles->all);
    arrfree(circles->of_communicator);
    free(circles->leaders);
}

uint32_t circle_find(const struct circle *circle, uint32_t location)
{
    size_t count = arrlenu(circle->by_location);
    size_t at = FIRST_WHERE(i, count, circle->by_location[i] >> 32 >= location);
    return at < count && circle->by_location[at] >> 32 == location ? (uint32_t)circle->by_location[at] : NO_ID;
}

uint32_t circle_peer(const struct circles *circles, const struct circle *circle, uint32_t own, uint32_t rank)
{
    if (circle->is_self)
        return own;
    if (circle->uses_world_ranks)
        circle = &circles->all[WORLD_CIRCLE];
    uint32_t first = 0, size = circle->first_group_size;
    if (size < arrlenu(circle->members) && circle_find(circle, own) < size) {
        first = size;
        size = (uint32_t)arrlenu(circle->members) - first;
    }
    return rank < size ? circle->members[first + rank] : NO_ID;
}
