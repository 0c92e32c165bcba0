#include "runtime/core/results.h"

#include "base/containers.h"
#include "base/files.h"
#include "format/dropped_filter.h"
#include "format/otf2/archive_writer.h"
#include "format/piece/reader.h"
#include "runtime/core/checkpoint.h"
#include "runtime/core/directory.h"
#include "runtime/core/process.h"
#include "transport/measured_profile.h"
#include "transport/merge.h"

static bool write_files(struct experiment *experiment, struct outputs outputs, size_t own_locations,
                        const struct id_mapping *event_ids, const struct id_mapping *global_ids, struct error *error)
{
    char *path = format_text("%s/%s.cubex", process.directory, process.settings.profile_base_name);
    bool written = !outputs.profile ||
                   write_measured_profile(&process.transport, path, experiment, own_locations, global_ids, error);
    free(path);
    if (written && process.transport.rank == 0)
        written = write_dropped_filter(process.directory, &experiment->profile.definitions, error);
    if (!outputs.trace)
        return written;
    written = written && write_location_definitions(process.directory, experiment->profile.definitions.locations,
                                                    own_locations, event_ids, process.clock_offsets, error);
    /* The anchor tells that the trace is complete. */
    return !transport_any(&process.transport, !written) &&
           (process.transport.rank > 0 || archive_write(process.directory, experiment, error));
}

static void conclude(const struct experiment *experiment, bool has_flushed)
{
    const char *directory = directory_finish();
    if (process.filter && arrlenu(experiment->matched_rules) == filter_rule_count(process.filter)) {
        for (size_t rule = 0; rule < arrlenu(experiment->matched_rules); rule++)
            filter_matched_rules(process.filter)[rule] = experiment->matched_rules[rule];
        filter_report_unmatched(process.filter);
    }
    /* Under a budget, flushes are part of what it allows for. */
    if (has_flushed && process.settings.budget_percent == 0)
        print_diagnostic(
            "the trace outgrew SCOREP_TOTAL_MEMORY and was written during the run, which shows as " BUFFER_FLUSH_REGION
            ". More memory or a filter avoids these pauses; see scorep-score.");
    if (process.settings.verbose)
        print_diagnostic("the results are in %s", directory);
}

void write_results(const struct byte_writer *piece, struct outputs outputs)
{
    const struct transport *transport = &process.transport;
    struct experiment experiment = {0};
    struct id_mapping event_ids, global_ids;
    struct error error = {""};
    bool is_done = piece_merge(&experiment, piece->bytes, piece->size, &event_ids, &error);
    size_t own_locations = arrlenu(experiment.profile.definitions.locations);
    is_done &= merge_experiments(transport, &experiment, &global_ids, &error);
    is_done = !transport_any(transport, !is_done);
    if (is_done) {
        id_mapping_chain(&event_ids, &global_ids);
        is_done = !transport_any(transport,
                                 !write_files(&experiment, outputs, own_locations, &event_ids, &global_ids, &error));
    }

    if (is_done) {
        checkpoints_end();
        /* This also makes rank 0 wait until the pieces are gone, before it renames the directory. */
        bool has_flushed = transport_any(transport, process.has_flushed);
        if (transport->rank == 0)
            conclude(&experiment, has_flushed);
    } else {
        if (*error.message)
            print_diagnostic("rank %u: %s", transport->rank, error.message);
        write_last_checkpoint("its normal end, but its results could not be written", IS_ENDING);
    }
    id_mapping_free(&event_ids);
    id_mapping_free(&global_ids);
    experiment_free(&experiment);
}
