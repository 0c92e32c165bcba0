#include "transport/run_files.h"

#include "base/containers.h"
#include "format/dropped_filter.h"
#include "format/otf2/archive_writer.h"
#include "format/piece/reader.h"
#include "transport/measured_profile.h"
#include "transport/merge.h"
#include "transport/reduction.h"

struct merged_run {
    struct experiment *experiment;
    size_t own_locations;
    struct id_mapping event_ids, global_ids;
};

static bool write_profile(const struct transport *transport, const struct run_files *files, struct merged_run *run,
                          struct error *error)
{
    char *path = format_text("%s/%s.cubex", files->directory, files->profile_name);
    bool written =
        write_measured_profile(transport, path, run->experiment, run->own_locations, &run->global_ids, error);
    free(path);
    return written;
}

static bool write_files(const struct transport *transport, const struct run_files *files, struct merged_run *run,
                        struct error *error)
{
    const struct definitions *definitions = &run->experiment->profile.definitions;
    bool written = !files->profile_name || write_profile(transport, files, run, error);
    if (written && transport->rank == 0)
        written = write_dropped_filter(files->directory, definitions, error);
    if (!files->clock_offsets)
        return written;
    id_mapping_chain(&run->event_ids, &run->global_ids);
    written = written && write_location_definitions(files->directory, definitions->locations, run->own_locations,
                                                    &run->event_ids, files->clock_offsets, error);
    /* The anchor tells that the trace is complete. */
    return !transport_any(transport, !written) &&
           (transport->rank > 0 || archive_write(files->directory, run->experiment, error));
}

bool write_run_files(const struct transport *transport, const struct byte_writer *piece, const struct run_files *files,
                     struct experiment *experiment, struct error *error)
{
    struct merged_run run = {experiment};
    bool is_merged = piece_merge(experiment, piece->bytes, piece->size, &run.event_ids, error);
    run.own_locations = arrlenu(experiment->profile.definitions.locations);
    is_merged &= merge_experiments(transport, experiment, &run.global_ids, error);
    bool is_written =
        !transport_any(transport, !is_merged) && !transport_any(transport, !write_files(transport, files, &run, error));
    id_mapping_free(&run.event_ids);
    id_mapping_free(&run.global_ids);
    return is_written;
}
