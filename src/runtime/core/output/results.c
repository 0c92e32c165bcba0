#include "runtime/core/output/results.h"

#include "base/containers.h"
#include "runtime/core/output/checkpoint.h"
#include "runtime/core/output/directory.h"
#include "runtime/core/process.h"
#include "transport/reduction.h"
#include "transport/run_files.h"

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
    struct error error = {""};
    struct run_files files = {process.directory, outputs.profile ? process.settings.profile_base_name : NULL,
                              outputs.trace ? process.clock_offsets : NULL};
    if (write_run_files(transport, piece, &files, &experiment, &error)) {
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
    experiment_free(&experiment);
}
