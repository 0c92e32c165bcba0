#include "transport/measured_profile.h"

#include "base/containers.h"
#include "model/dropping.h"
#include "model/grids.h"
#include "model/run_notes.h"
#include "transport/shared_profile.h"

/* Values as linked lists: one for each call path, and one for each custom metric on it. */
struct value_index {
    const struct experiment *experiment;
    size_t width;
    uint32_t *first;            /* growable array by global call path; may end before the last */
    struct id_map first_custom; /* by global custom metric and call path */
    uint32_t *next, *next_custom;
};

static void link_value(struct value_index *index, uint32_t at, uint32_t path)
{
    while (arrlenu(index->first) <= path)
        arrput(index->first, NO_ID);
    index->next[at] = index->first[path];
    index->first[path] = at;
}

static void link_custom_value(struct value_index *index, uint32_t at, uint64_t key)
{
    index->next_custom[at] = id_map_get(&index->first_custom, key);
    id_map_put(&index->first_custom, key, at);
}

/* The values of a folded path are left out, unless they are not yet part of its caller's. */
static struct value_index index_values(const struct experiment *experiment, size_t width,
                                       const struct id_mapping *global_ids)
{
    const struct custom_value *custom = experiment->custom_values;
    const uint32_t *paths = global_ids->ids[ID_PATH];
    struct value_index index = {experiment, width, .next = allocate(arrlenu(experiment->values), sizeof(uint32_t)),
                                .next_custom = allocate(arrlenu(custom), sizeof(uint32_t))};
    for (uint32_t at = 0; at < arrlenu(experiment->values); at++)
        if (!(paths[experiment->values[at].path] & FOLDED_PATH))
            link_value(&index, at, paths[experiment->values[at].path]);
    for (uint32_t at = 0; at < arrlenu(custom); at++) {
        uint32_t path = paths[custom[at].path];
        if (!experiment->custom_metrics[custom[at].metric].metric.includes_callees)
            path &= ~FOLDED_PATH;
        if (!(path & FOLDED_PATH))
            link_custom_value(&index, at, pair_key(global_ids->ids[ID_METRIC][custom[at].metric], path));
    }
    return index;
}

static void fetch_row(const struct value_index *index, uint32_t metric, uint32_t path, union value *row)
{
    const struct experiment *experiment = index->experiment;
    if (metric < MEASURED_METRIC_COUNT) {
        for (uint32_t at = path < arrlenu(index->first) ? index->first[path] : NO_ID; at != NO_ID; at = index->next[at])
            combine_values(measured_value_type(metric), experiment->values[at].values[metric],
                           &row[experiment->values[at].location]);
        return;
    }
    uint32_t first = id_map_get(&index->first_custom, pair_key(metric - MEASURED_METRIC_COUNT, path));
    for (uint32_t at = first; at != NO_ID; at = index->next_custom[at]) {
        const struct custom_value *share = &experiment->custom_values[at];
        combine_values(experiment->custom_metrics[share->metric].metric.type, share->value, &row[share->location]);
    }
}

static bool fetch_own(void *context, uint32_t metric, const uint32_t *paths, size_t path_count, union value *rows,
                      struct error *error)
{
    (void)error;
    const struct value_index *index = context;
    for (size_t row = 0; row < path_count; row++)
        fetch_row(index, metric, paths[row], rows + row * index->width);
    return true;
}

bool write_measured_profile(const struct transport *transport, const char *path, struct experiment *experiment,
                            size_t own_locations, const struct id_mapping *global_ids, struct error *error)
{
    struct value_index index = index_values(experiment, own_locations, global_ids);
    experiment_complete_profile(experiment);
    if (transport->rank == 0) {
        add_topologies(&experiment->profile);
        experiment_choose_lines(experiment, global_ids->ids[ID_PATH]);
    }
    profile_add_attribute(&experiment->profile, "Creator", "Partitur " PARTITUR_VERSION);
    for (enum run_note note = 0; note < RUN_NOTE_COUNT; note++) {
        char *text = run_note_text(experiment, note, false);
        if (text)
            profile_add_attribute(&experiment->profile, run_note_keys[note], text);
        free(text);
    }
    bool written = write_shared_profile(transport, path, &experiment->profile, own_locations,
                                        (struct row_source){fetch_own, &index}, error);
    arrfree(index.first);
    id_map_free(&index.first_custom);
    free(index.next);
    free(index.next_custom);
    return written;
}
