/* scout: analyses a trace, alone or under a launcher. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "cli/commands.h"
#include "cli/launched_job.h"
#include "cli/options.h"
#include "report/recovery/recovery.h"
#include "transport/reduction.h"

static const char usage[] =
    "Usage: [LAUNCHER] scout [OPTIONS] EXPERIMENT_DIRECTORY | TRACE.otf2\n"
    "\n"
    "Finds the wait states in a trace, their root causes and the critical path, and writes scout.cubex and trace.stat\n"
    "beside it. One process can analyse any number of ranks; under mpirun, any number of processes share the work.\n"
    "\n"
    "  --[no-]statistics     write trace.stat (default: yes)\n"
    "  --[no-]critical-path  find the critical path (default: yes)\n"
    "  --[no-]rootcause      find the delay costs (default: yes)\n"
    "  --[no-]time-correct   correct timestamps if the trace has clock violations (default: yes)\n"
    "  --single-pass         leave out late receivers, the critical path and delay costs\n"
    "  --threads N           use at most N threads in each process (default: one for each free core)\n"
    "  --single-process      work alone, even inside a parallel job\n"
    "  -v, --verbose         show the time of each stage\n"
    "  -h, --help            show this text\n";

enum { MAX_THREADS = 4096 };

struct scout {
    int statistics, critical_path, root_causes, time_correction, is_single_pass, is_single_process;
    bool is_verbose, wants_help;
    unsigned threads;
    const char *path;
};

static bool parse_threads(struct scout *scout, const char *text, struct error *error)
{
    return parse_count(text, 1, MAX_THREADS, &scout->threads) ||
           failure(error, "--threads %s: expected a number from 1 to %d", text, MAX_THREADS);
}

static bool parse_options(struct scout *scout, int argc, char **argv, struct error *error)
{
    const struct option options[] = {
        {"statistics", no_argument, &scout->statistics, true},
        {"no-statistics", no_argument, &scout->statistics, false},
        {"critical-path", no_argument, &scout->critical_path, true},
        {"no-critical-path", no_argument, &scout->critical_path, false},
        {"rootcause", no_argument, &scout->root_causes, true},
        {"no-rootcause", no_argument, &scout->root_causes, false},
        {"time-correct", no_argument, &scout->time_correction, true},
        {"no-time-correct", no_argument, &scout->time_correction, false},
        {"single-pass", no_argument, &scout->is_single_pass, true},
        {"single-process", no_argument, &scout->is_single_process, true},
        {"threads", required_argument, NULL, 't'},
        {"verbose", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = next_option(argc, argv, ":vh", options, error)) != OPTIONS_END;) {
        if (option == OPTION_REFUSED)
            return false;
        if (option == 't' && !parse_threads(scout, optarg, error))
            return false;
        scout->is_verbose |= option == 'v';
        scout->wants_help |= option == 'h';
    }
    scout->path = argv[optind];
    return scout->wants_help || optind + 1 == argc ||
           failure(error, "expected one experiment directory or .otf2 file; see scout --help");
}

static bool analyze(const struct scout *scout, const struct launched_job *job, struct error *error)
{
    if (transport_any(&job->transport, job->transport.rank == 0 && !recover_if_needed(scout->path, error)))
        return false;
    struct analysis_options options = {.statistics = scout->statistics,
                                       .critical_path = scout->critical_path && !scout->is_single_pass,
                                       .root_causes = scout->root_causes && !scout->is_single_pass,
                                       .late_receivers = !scout->is_single_pass,
                                       .time_correction = scout->time_correction,
                                       .verbosity = scout->is_verbose ? SAY_STAGES : SAY_SUMMARY,
                                       .shows_progress = isatty(STDERR_FILENO),
                                       .threads = scout->threads ?: free_cores(job),
                                       .writes_results = true};
    struct analysis *analysis = analyse_trace(scout->path, &options, &job->transport, error);
    bool is_done = analysis != NULL;
    analysis_free(analysis);
    return is_done;
}

int analyze_command(int argc, char **argv)
{
    struct scout scout = {.statistics = true, .critical_path = true, .root_causes = true, .time_correction = true};
    struct error error;
    bool is_done = parse_options(&scout, argc, argv, &error);
    struct launched_job job = scout.is_single_process ? NO_LAUNCHED_JOB : launched_job_join();
    bool speaks = job.transport.rank == 0 && !job.is_spare;
    if (is_done && scout.wants_help && speaks)
        fputs(usage, stdout);
    if (is_done && !scout.wants_help && !job.is_spare)
        is_done = analyze(&scout, &job, &error);
    if (!is_done && speaks)
        print_diagnostic("%s", error.message);
    fflush(stdout);
    launched_job_leave(&job);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
