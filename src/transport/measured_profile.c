#include "transport/measured_profile.h"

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
    profile_add_attribute(&experiment->profile, "Creator", "Partitur " PARTITUR_VERSION);
    bool written = write_shared_profile(transport, path, &experiment->profile, own_locations,
                                        (struct row_source){fetch_own, &index}, error);
    id_map_free(&index.first);
    free(index.next);
    return written;
}
