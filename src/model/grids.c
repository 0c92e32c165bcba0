#include "model/grids.h"

#include <stdio.h>
#include <string.h>

#include "base/containers.h"

static struct grid empty_grid(const struct shared_object *object)
{
    struct grid grid = {.communicator = object->communicator, .texts = copy_text(object->name)};
    char *names = grid.texts;
    grid.name = strsep(&names, FIELD_SEPARATOR);
    for_each (extent, object->shape) {
        const char *name = strsep(&names, FIELD_SEPARATOR);
        arrput(grid.dimensions, ((struct dimension){name ? name : "", (uint32_t)(*extent / 2), *extent % 2}));
    }
    return grid;
}

static void add_ranks(struct grid *grid, const struct group *group, const struct id_map *locations)
{
    size_t count = arrlenu(grid->dimensions);
    for (uint32_t rank = 0; rank < arrlenu(group->members); rank++) {
        arrput(grid->locations, id_map_get(locations, group->members[rank]));
        uint32_t *coordinates = arraddnptr(grid->coordinates, count), rest = rank;
        for (size_t i = count; i-- > 0;) {
            uint32_t size = grid->dimensions[i].size ? grid->dimensions[i].size : 1;
            coordinates[i] = rest % size;
            rest /= size;
        }
    }
}

static void add_points(struct grid *grid, const char *name, const struct shared_object *points,
                       const struct id_map *locations)
{
    for_each (point, points) {
        uint32_t location = id_map_get(locations, point->serial);
        if (point->name != name || location == NO_ID || arrlenu(point->shape) != arrlenu(grid->dimensions))
            continue;
        arrput(grid->locations, location);
        for_each (coordinate, point->shape)
            arrput(grid->coordinates, (uint32_t)*coordinate);
    }
}

struct grid *list_grids(const struct definitions *definitions)
{
    struct grid *grids = NULL;
    struct id_map locations = {0}, seen = {0};
    for (uint32_t id = 0; id < arrlenu(definitions->locations); id++)
        id_map_put(&locations, definitions->locations[id].trace_id, id);
    for_each (object, definitions->objects[OBJECT_GRID]) {
        uint32_t group = definitions->communicators[object->communicator].group;
        if (id_map_get(&seen, object->serial + group) != NO_ID)
            continue;
        id_map_put(&seen, object->serial + group, 0);
        arrput(grids, empty_grid(object));
        add_ranks(&arrlast(grids), &definitions->groups[group], &locations);
    }
    for_each (object, definitions->objects[OBJECT_USER_GRID]) {
        arrput(grids, empty_grid(object));
        add_points(&arrlast(grids), object->name, definitions->objects[OBJECT_GRID_POINT], &locations);
    }
    id_map_free(&seen);
    id_map_free(&locations);
    return grids;
}

void free_grids(struct grid *grids)
{
    for_each (grid, grids) {
        arrfree(grid->dimensions);
        arrfree(grid->locations);
        arrfree(grid->coordinates);
        free(grid->texts);
    }
    arrfree(grids);
}

static struct topology as_topology(const struct grid *grid, struct string_pool *strings)
{
    struct topology topology = {string_pool_add(strings, grid->name)};
    for_each (dimension, grid->dimensions)
        arrput(topology.dimensions, ((struct dimension){string_pool_add(strings, dimension->name), dimension->size,
                                                        dimension->is_periodic}));
    const uint32_t *coordinate = grid->coordinates;
    for_each (location, grid->locations) {
        char text[MAX_GRID_DIMENSIONS * sizeof " 4294967295"] = "", *end = text;
        for (size_t i = 0; i < arrlenu(grid->dimensions); i++)
            end += sprintf(end, i ? " %u" : "%u", *coordinate++);
        if (*location != NO_ID)
            arrput(topology.points, ((struct grid_point){*location, string_pool_add(strings, text)}));
    }
    return topology;
}

void add_topologies(struct profile *profile)
{
    struct grid *grids = list_grids(&profile->definitions);
    for_each (grid, grids)
        arrput(profile->topologies, as_topology(grid, &profile->definitions.strings));
    free_grids(grids);
}
