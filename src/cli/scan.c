/* scan: checks and launches a measurement, then analyses its trace. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/run/archive.h"
#include "cli/run/environment.h"
#include "cli/run/forwarding.h"
#include "cli/run/job.h"
#include "model/launch.h"
#include "model/settings.h"
#include "report/recovery/recovery.h"

static const char usage[] = "Usage: scan [OPTIONS] [LAUNCHER [ITS OPTIONS]] PROGRAM [ARGUMENTS]\n"
                            "\n"
                            "Measures an instrumented program, and analyses its trace.\n"
                            "\n"
                            "  -s         record a profile (default)\n"
                            "  -t         record a trace too, and analyse it\n"
                            "  -q         record neither; -q -t records only a trace\n"
                            "  -a         analyse the trace of an earlier run\n"
                            "  -e DIR     the experiment directory (default scorep_PROGRAM_RANKS_sum or _trace)\n"
                            "  -f FILTER  the filter file\n"
                            "  -l FILE    wait while this file exists\n"
                            "  -n         show what would be run\n"
                            "  -v         show the settings too\n"
                            "  -h         show this text\n";

struct scan {
    bool only_analyzes, is_preview, is_verbose, wants_help;
    const char *lock_file;
    char **words;
    struct settings settings;
    struct launch_line line;
    char *directory;
    int status; /* of the job */
};

static const char *text_of(const char *variable)
{
    const char *text = getenv(variable);
    return text ? text : "";
}

static bool is_on(const char *variable)
{
    const char *text = text_of(variable);
    return strcasecmp(text, "true") == 0 || strcasecmp(text, "yes") == 0 || strcasecmp(text, "on") == 0 ||
           strtol(text, NULL, 10) != 0;
}

/* Options that steer the measurement go straight to its variables. */
static bool parse_options(struct scan *scan, int argc, char **argv, struct error *error)
{
    static const struct option long_options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    for (int option;
         (option = next_option(argc, argv, "+:stqae:f:l:nvhR:M:P:LD:", long_options, error)) != OPTIONS_END;) {
        if (option == OPTION_REFUSED)
            return false;
        if (strchr("RMPLD", option))
            return failure(error, "-%c: multi-run experiments are not supported. Call scan once for each run, with -e.",
                           option);
        if (option == 's' || option == 'q')
            setenv("SCOREP_ENABLE_PROFILING", option == 's' ? "true" : "false", true);
        if (option == 't' || option == 'q')
            setenv("SCOREP_ENABLE_TRACING", option == 't' ? "true" : "false", true);
        if (option == 'e' || option == 'f')
            setenv(option == 'e' ? "SCOREP_EXPERIMENT_DIRECTORY" : "SCOREP_FILTERING_FILE", optarg, true);
        scan->lock_file = option == 'l' ? optarg : scan->lock_file;
        scan->only_analyzes |= option == 'a';
        scan->is_preview |= option == 'n';
        scan->is_verbose |= option == 'v';
        scan->wants_help |= option == 'h';
    }
    scan->words = argv + optind;
    return true;
}

static bool choose_directory(struct scan *scan, struct error *error)
{
    const char *given = scan->settings.experiment_directory;
    /* To analyse a named experiment, only the launcher matters, and the program may be gone. */
    bool needs_program = !scan->only_analyzes || !*given;
    if ((needs_program || *scan->words) && !launch_line_parse(&scan->line, scan->words, ONLY_INSTRUMENTED, error) &&
        needs_program)
        return false;
    if (!scan->only_analyzes && !check_launcher_order(&scan->line, "scan", error))
        return false;
    scan->directory = *given ? without_last_slashes(given)
                             : experiment_name(&scan->line, scan->settings.tracing || scan->only_analyzes);
    return true;
}

static bool check_file_system(const char *parent, struct error *error)
{
    char *allowed = copy_text(text_of("SCAN_TRACE_FILESYS")), *rest = allowed;
    bool is_allowed = !*allowed;
    for (const char *entry; !is_allowed && (entry = strsep(&rest, ":"));)
        is_allowed = is_within(parent, entry);
    free(allowed);
    return is_allowed || failure(error, "a trace may not go to %s: SCAN_TRACE_FILESYS allows only %s", parent,
                                 text_of("SCAN_TRACE_FILESYS"));
}

static bool prepare_directory(const struct scan *scan, struct error *error)
{
    char *parent = directory_name(scan->directory);
    bool is_usable =
        access(parent, W_OK | X_OK) == 0 || failure(error, "cannot create %s: %s", scan->directory, strerror(errno));
    is_usable = is_usable && (!scan->settings.tracing || check_file_system(parent, error));
    free(parent);
    struct stat status;
    if (!is_usable || lstat(scan->directory, &status) != 0)
        return is_usable;
    if (!is_on("SCAN_OVERWRITE"))
        return failure(error,
                       "the experiment %s already exists. Move it away, choose another name with -e, or set "
                       "SCAN_OVERWRITE=1 to delete it.",
                       scan->directory);
    print_diagnostic("%s the earlier %s", scan->is_preview ? "Would delete" : "Deleting", scan->directory);
    return scan->is_preview || archive_remove(scan->directory, error);
}

static bool prepare_settings(const struct scan *scan, struct error *error)
{
    if (!export_settings(&scan->settings, scan->directory, error))
        return false;
    export_command(&scan->line);
    for (char **variable = environ; (scan->is_verbose || scan->is_preview) && *variable; variable++)
        if (MATCHES(*variable, "SCOREP_*", "PARTITUR_*", "SCAN_*") && !MATCHES(*variable, COMMAND_VARIABLE "=*"))
            print_diagnostic("%s", *variable);
    return true;
}

static void wait_for_lock(const char *path)
{
    if (!path || access(path, F_OK) != 0)
        return;
    print_diagnostic("Waiting until %s is removed", path);
    while (access(path, F_OK) == 0)
        usleep(100000);
}

/* The runtime would rename a directory that is already there, so the log moves in afterwards. */
static bool run_job(struct scan *scan, char **command, struct error *error)
{
    char *early_log = format_text("%s.%d.log", scan->directory, getpid()),
         *log = format_text("%s/scorep.log", scan->directory);
    time_t start = time(NULL);
    bool started = job_run(command, early_log, &scan->status, error);
    if (started) {
        print_diagnostic("Collect done (status=%d) %lds", scan->status, time(NULL) - start);
        const char *awaited = scan->settings.tracing ? "traces.otf2" : ".";
        for (long left = strtol(text_of("SCAN_WAIT"), NULL, 10);
             left > 0 && !scan->status && !folder_has(scan->directory, awaited); left--)
            sleep(1);
        if (rename(early_log, log) != 0)
            print_diagnostic("The output of the run is in %s", early_log);
    }
    free(early_log);
    free(log);
    return started;
}

static bool check_results(const struct scan *scan, struct error *error)
{
    bool has_directory = folder_has(scan->directory, ".");
    if (has_directory && !recover_if_needed(scan->directory, error))
        return false;
    if (scan->status != 0)
        return failure(error, "the run failed with status %d%s%s", scan->status,
                       has_directory ? "; what it recorded is kept in " : "", has_directory ? scan->directory : "");
    char *profile = format_text("%s.cubex", scan->settings.profile_base_name);
    const char *missing = scan->settings.profiling && !folder_has(scan->directory, profile)       ? "profile"
                          : scan->settings.tracing && !folder_has(scan->directory, "traces.otf2") ? "trace"
                                                                                                  : NULL;
    free(profile);
    return !missing || failure(error,
                               "the run left no %s in %s. An MPI program must reach MPI_Finalize, and rank 0 must see "
                               "this file system.",
                               missing, scan->directory);
}

static bool measure(struct scan *scan, struct error *error)
{
    if (!scan->is_preview)
        wait_for_lock(scan->lock_file);
    if (!prepare_settings(scan, error) || !prepare_directory(scan, error))
        return false;
    struct string_pool texts = {0};
    char **command = command_with_forwarding(&scan->line, NULL, &texts);
    print_diagnostic("Partitur " PARTITUR_VERSION ", experiment archive %s", scan->directory);
    job_announce(scan->is_preview ? "Would run" : "Collect start", command);
    bool measured = scan->is_preview || (run_job(scan, command, error) && check_results(scan, error));
    arrfree(command);
    string_pool_free(&texts);
    return measured;
}

static bool analyze(const struct scan *scan, struct error *error)
{
    if (scan->only_analyzes && !folder_has(scan->directory, "traces.otf2"))
        return failure(error, "there is no trace to analyse in %s", scan->directory);
    if (!scan->only_analyzes && (!scan->settings.tracing || strcmp(text_of("SCAN_TRACE_ANALYZER"), "none") == 0))
        return true;
    if (!archive_analyze(scan->directory, &scan->line, scan->is_preview, error))
        return false;
    bool cleans = !scan->is_preview && is_on("SCAN_CLEAN") && folder_has(scan->directory, "scout.cubex");
    return !cleans || archive_remove_trace(scan->directory, error);
}

int scan_command(int argc, char **argv)
{
    set_message_prefix(SCAN_PREFIX);
    struct scan scan = {0};
    struct error error;
    bool succeeded = parse_options(&scan, argc, argv, &error);
    if (scan.wants_help || argc == 1) {
        fputs(usage, scan.wants_help ? stdout : stderr);
        return scan.wants_help ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    /* In a real run the program itself warns about its settings. */
    succeeded = succeeded && settings_read(&scan.settings, scan.is_preview, &error) &&
                choose_directory(&scan, &error) && (scan.only_analyzes || measure(&scan, &error)) &&
                analyze(&scan, &error);
    if (!succeeded)
        print_diagnostic("Abort: %s", error.message);
    else if (!scan.is_preview)
        print_diagnostic("%s complete.", scan.directory);
    launch_line_free(&scan.line);
    free(scan.directory);
    return scan.status ? scan.status : !succeeded;
}
