#include "transport/measured_profile.h"

#include <stdio.h>

#include "base/containers.h"
#include "transport/shared_profile.h"

/* The values of each call path, as linked lists. */
struct value_index {
    const struct path_values *values;
    size_t width;
    struct id_map first; /* by global call path */
    uint32_t *next;
};

static bool fetch_own(void *context, uint32_t metric, const uint32_t *paths, size_t path_count, union value *rows,
                      struct error *error)
{
    (void)error;
    const struct value_index *index = context;
    for (size_t row = 0; row < path_count; row++)
        for (uint32_t at = id_map_get(&index->first, paths[row]); at != NO_ID; at = index->next[at])
            combine_values(metric, &index->values[at], &rows[row * index->width + index->values[at].location]);
    return true;
}

static void add_grid_points(struct profile *profile, const struct shared_object *grid, const struct id_map *masters,
                            struct topology *topology)
{
    struct definitions *definitions = &profile->definitions;
    const uint64_t *members = definitions->groups[definitions->communicators[grid->communicator].group].members;
    for (uint32_t rank = 0; rank < arrlenu(members); rank++) {
        uint32_t coordinates[MAX_GRID_DIMENSIONS], location = id_map_get(masters, members[rank]);
        char text[MAX_GRID_DIMENSIONS * sizeof " 4294967295"] = "", *end = text;
        grid_coordinates(grid, rank, coordinates);
        for (size_t i = 0; i < arrlenu(grid->shape); i++)
            end += sprintf(end, i ? " %u" : "%u", coordinates[i]);
        if (location != NO_ID)
            arrput(topology->points, ((struct grid_point){location, string_pool_add(&definitions->strings, text)}));
    }
}

/* One topology for each distinct shape and set of ranks, however often the program made it. */
static void add_topologies(struct profile *profile)
{
    const struct definitions *definitions = &profile->definitions;
    struct id_map masters = {0}, seen = {0};
    for (uint32_t id = 0; id < arrlenu(definitions->locations); id++)
        if (definitions->locations[id].index_in_process == 0)
            id_map_put(&masters, definitions->locations[id].trace_id, id);
    for_each (grid, definitions->objects[OBJECT_GRID]) {
        uint64_t key = grid->serial + definitions->communicators[grid->communicator].group;
        if (id_map_get(&seen, key) != NO_ID)
            continue;
        id_map_put(&seen, key, 0);
        struct topology topology = {grid->name};
        for_each (extent, grid->shape)
            arrput(topology.dimensions, ((struct dimension){"", (uint32_t)(*extent / 2), *extent % 2}));
        add_grid_points(profile, grid, &masters, &topology);
        arrput(profile->topologies, topology);
    }
    id_map_free(&seen);
    id_map_free(&masters);
}

bool write_measured_profile(const struct transport *transport, const char *path, struct experiment *experiment,
                            size_t own_locations, const struct id_mapping *global_ids, struct error *error)
{
    size_t count = arrlenu(experiment->values);
    struct value_index index = {experiment->values, own_locations, .next = allocate(count, sizeof(uint32_t))};
    for (uint32_t at = 0; at < count; at++) {
        uint32_t global_path = global_ids->ids[ID_PATH][experiment->values[at].path];
        index.next[at] = id_map_get(&index.first, global_path);
        id_map_put(&index.first, global_path, at);
    }
    experiment_define_metrics(experiment);
    if (transport->rank == 0)
        add_topologies(&experiment->profile);
    profile_add_attribute(&experiment->profile, "Creator", "Partitur " PARTITUR_VERSION);
    bool written = write_shared_profile(transport, path, &experiment->profile, own_locations,
                                        (struct row_source){fetch_own, &index}, error);
    id_map_free(&index.first);
    free(index.next);
    return written;
}
