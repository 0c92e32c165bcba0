#include "runtime/core/results.h"

#include <string.h>

#include "base/containers.h"
#include "base/files.h"
#include "format/otf2/archive_writer.h"
#include "format/piece/reader.h"
#include "runtime/core/directory.h"
#include "runtime/core/process.h"
#include "transport/measured_profile.h"
#include "transport/merge.h"

static void report(const struct error *error)
{
    print_diagnostic("rank %u: %s", process.transport.rank, error->message);
}

static void write_trace_definitions(const struct experiment *experiment, size_t own_locations,
                                    const struct id_mapping *event_ids)
{
    struct error error;
    if (!write_location_definitions(process.directory, experiment->profile.definitions.locations, own_locations,
                                    event_ids, process.clock_offsets, &error))
        report(&error);
    if (process.transport.rank == 0 && !archive_write(process.directory, experiment, &error))
        report(&error);
}

static void write_profile(struct experiment *experiment, size_t own_locations, const struct id_mapping *global_ids)
{
    struct error error;
    char *path = format_text("%s/%s.cubex", process.directory, process.settings.profile_base_name);
    if (!write_measured_profile(&process.transport, path, experiment, own_locations, global_ids, &error))
        report(&error);
    free(path);
}

/* Collective; true on rank 0 if it is true on any. */
static bool on_any_rank(bool own)
{
    size_t size = sizeof own;
    bool *all = transport_gather(&process.transport, &own, &size), any = memchr(all, true, size);
    free(all);
    return any;
}

static void conclude(const struct experiment *experiment, bool has_flushed)
{
    const char *directory = directory_finish();
    if (process.filter && arrlenu(experiment->matched_rules) == filter_rule_count(process.filter)) {
        for (size_t rule = 0; rule < arrlenu(experiment->matched_rules); rule++)
            filter_matched_rules(process.filter)[rule] = experiment->matched_rules[rule];
        filter_report_unmatched(process.filter);
    }
    if (has_flushed)
        print_diagnostic(
            "the trace outgrew SCOREP_TOTAL_MEMORY and was written during the run, which shows as " BUFFER_FLUSH_REGION
            ". More memory or a filter avoids these pauses; see scorep-score.");
    if (process.settings.verbose)
        print_diagnostic("the results are in %s", directory);
}

void write_results(const struct byte_writer *piece, struct outputs outputs)
{
    struct experiment experiment = {0};
    struct id_mapping event_ids, global_ids;
    struct error error;
    bool merged = piece_merge(&experiment, piece->bytes, piece->size, &event_ids, &error);
    size_t own_locations = arrlenu(experiment.profile.definitions.locations);
    merged &= merge_experiments(&process.transport, &experiment, &global_ids, &error);

    bool any_failed = on_any_rank(!merged);
    size_t size = sizeof any_failed;
    bool *verdict = transport_broadcast(&process.transport, &any_failed, &size);
    if (*verdict) {
        if (!merged)
            report(&error);
        write_own_piece(piece);
    } else {
        id_mapping_chain(&event_ids, &global_ids);
        if (outputs.profile)
            write_profile(&experiment, own_locations, &global_ids);
        if (outputs.trace)
            write_trace_definitions(&experiment, own_locations, &event_ids);
        /* This also makes rank 0 wait for the others' files before it renames the directory. */
        bool has_flushed = on_any_rank(process.has_flushed);
        if (process.transport.rank == 0)
            conclude(&experiment, has_flushed);
    }
    free(verdict);
    id_mapping_free(&event_ids);
    id_mapping_free(&global_ids);
    experiment_free(&experiment);
}

void write_own_piece(const struct byte_writer *piece)
{
    struct error error;
    char *path = format_text("%s/rank-%u.piece", process.directory, process.transport.rank);
    if (write_file(path, piece->bytes, piece->size, &error))
        error_format(&error, "its measurement could not be merged with the others', and is kept in %s", path);
    report(&error);
    free(path);
}
