/* partitur run: measures a program as it is, and reports on it. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/options.h"
#include "cli/run/environment.h"
#include "cli/run/forwarding.h"
#include "cli/run/job.h"
#include "model/launch.h"

static const char usage[] =
    "Usage: partitur run [OPTIONS] [LAUNCHER [ITS OPTIONS]] PROGRAM [ARGUMENTS]\n"
    "\n"
    "Measures a program, which need not be rebuilt, and says where it waits and why. The findings follow the\n"
    "program's own output on standard error, and are in DIR/report.html.\n"
    "\n"
    "  -e DIR            the experiment directory (default scorep_PROGRAM_RANKS_trace)\n"
    "  -s                record a profile only, and no trace\n"
    "  -f FILTER         a filter file, which names functions to count as their callers\n"
    "  --budget PERCENT  the overhead allowed, beyond which hot functions and calls are dropped (default 5)\n"
    "  -h                show this text\n";

struct run {
    bool wants_help;
    struct settings settings;
    struct launch_line line;
    char *directory, *gate; /* the second is NULL if all programs are instrumented */
    int status;             /* of the job */
};

/* Options that steer the measurement go straight to its variables. */
static bool parse_options(struct run *run, int argc, char **argv, struct error *error)
{
    static const struct option long_options[] = {
        {"help", no_argument, NULL, 'h'}, {"budget", required_argument, NULL, 'b'}, {0}};
    setenv("SCOREP_ENABLE_PROFILING", "true", true);
    setenv("SCOREP_ENABLE_TRACING", "true", true);
    setenv("PARTITUR_BUDGET", "5", false);
    for (int option; (option = next_option(argc, argv, "+:e:sf:h", long_options, error)) != OPTIONS_END;) {
        if (option == OPTION_REFUSED)
            return false;
        if (option == 'b')
            setenv("PARTITUR_BUDGET", optarg, true);
        if (option == 's')
            setenv("SCOREP_ENABLE_TRACING", "false", true);
        if (option == 'e' || option == 'f')
            setenv(option == 'e' ? "SCOREP_EXPERIMENT_DIRECTORY" : "SCOREP_FILTERING_FILE", optarg, true);
        run->wants_help |= option == 'h';
    }
    return true;
}

/* A later run of the same command gets a number after the name. */
static char *unused_name(const struct run *run)
{
    char *plain = experiment_name(&run->line, run->settings.tracing);
    char *name = path_exists(plain) ? numbered_path(plain, 2) : copy_text(plain);
    free(plain);
    return name;
}

static bool choose_directory(struct run *run, struct error *error)
{
    const char *given = run->settings.experiment_directory;
    run->directory = *given ? without_last_slashes(given) : unused_name(run);
    char *parent = directory_name(run->directory);
    int problem = access(parent, W_OK | X_OK) == 0 ? 0 : errno;
    free(parent);
    if (problem)
        return failure(error, "cannot create %s: %s", run->directory, strerror(problem));
    return !path_exists(run->directory) || rmdir(run->directory) == 0 ||
           failure(error, "%s already exists. Move it away, or choose another name with -e.", run->directory);
}

static bool has_mpi_adapter(const char *soname)
{
    char *adapter = installed_mpi_adapter(soname);
    bool is_there = path_exists(adapter);
    free(adapter);
    return is_there;
}

static bool check_plain_program(const struct launch_part *part, struct error *error)
{
    if (MATCHES(base_name(part->target_word), "ld-linux*.so*", "ld.so"))
        return failure(error,
                       "%s is the dynamic loader, and a program that is given to it cannot be measured as it is. Start "
                       "the program itself, with LD_LIBRARY_PATH if need be.",
                       part->target_word);
    if (part->target.is_static)
        return failure(error,
                       "%s is linked statically, so the measurement cannot be loaded into it. Link it dynamically, or "
                       "build it with scorep before the compiler.",
                       part->target_word);
    return !*part->target.mpi_library || has_mpi_adapter(part->target.mpi_library) ||
           failure(error,
                   "%s uses %s, for which this Partitur was not built. Build it again with that MPI's mpicc on PATH.",
                   part->target_word, part->target.mpi_library);
}

/* Where python is itself a script, as under pyenv, the interpreter is known by the script that it is given. */
static const char *script_behind_shim(const struct launch_line *line)
{
    const struct launch_part *part = line->parts;
    const char *next = line->words[part->target_index + 1];
    bool is_shim = part->target.is_script && MATCHES(base_name(part->target_word), "python*", "pypy*");
    return is_shim && next && MATCHES(next, "*.py") ? next : NULL;
}

/* The gate finds MPI programs by itself, and needs to be told only of others. */
static void export_target(const struct launch_line *line)
{
    const struct launch_part *part = line->parts;
    const char *script = script_behind_shim(line);
    char *path = script ? copy_text(script) : find_program(part->target_word, line->directory);
    char *real_path = path ? realpath(path, NULL) : NULL;
    unsetenv(TARGET_VARIABLE);
    if (real_path && (!part->target.is_script || MATCHES(path, "*.py")) &&
        !is_wrapper_program(base_name(part->target_word))) {
        const char *chosen = getenv("SCAN_TARGET");
        char *target = format_text("%s%s", chosen && *chosen ? TARGET_IS_ONLY : "", real_path);
        setenv(TARGET_VARIABLE, target, true);
        free(target);
    }
    free(path);
    free(real_path);
}

static bool prepare_preloading(struct run *run, struct error *error)
{
    bool is_needed = false;
    for_each (part, run->line.parts) {
        if (!part->target.is_instrumented && !check_plain_program(part, error))
            return false;
        is_needed |= !part->target.is_instrumented;
    }
    if (!is_needed)
        return true;
    export_target(&run->line);
    run->gate = preloadable_library(GATE_LIBRARY, error);
    return run->gate != NULL;
}

static bool measure(struct run *run, struct error *error)
{
    if (!export_settings(&run->settings, run->directory, error))
        return false;
    export_command(&run->line);
    char *own_preloads = copy_text(getenv("LD_PRELOAD") ?: "");
    struct string_pool texts = {0};
    char **command = command_with_forwarding(&run->line, run->gate, &texts);
    bool has_started = job_run(command, NULL, &run->status, error);
    setenv("LD_PRELOAD", own_preloads, true);
    free(own_preloads);
    arrfree(command);
    string_pool_free(&texts);
    return has_started;
}

/* In a process of its own, so that nothing that happens to it can lose the job's status. */
static bool report(const struct run *run, struct error *error)
{
    if (!path_exists(run->directory) && run->status != 0)
        return failure(error, "the run failed with status %d before anything was measured", run->status);
    if (!path_exists(run->directory))
        return failure(error,
                       "nothing was measured. A script must start a dynamically linked program and keep LD_PRELOAD; "
                       "SCAN_TARGET can name that program. Rank 0 must see this file system.");
    char *partitur = installed_path("bin/partitur");
    int status = job_run_on_standard_error((char *[]){partitur, "report", "--", run->directory, NULL});
    free(partitur);
    return status == 0 || failure(error, "there is no report; the measurement is kept in %s", run->directory);
}

int run_command(int argc, char **argv)
{
    struct run run = {0};
    struct error error;
    bool succeeded = parse_options(&run, argc, argv, &error);
    if (run.wants_help || argc == 1) {
        fputs(usage, run.wants_help ? stdout : stderr);
        return run.wants_help ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    succeeded = succeeded && settings_read(&run.settings, false, &error) &&
                launch_line_parse(&run.line, argv + optind, ANY_PROGRAM, &error) &&
                check_launcher_order(&run.line, "partitur run", &error) && prepare_preloading(&run, &error) &&
                choose_directory(&run, &error) && measure(&run, &error);
    if (!succeeded || !report(&run, &error))
        print_diagnostic("%s", error.message);
    launch_line_free(&run.line);
    free(run.directory);
    free(run.gate);
    return run.status ? run.status : !succeeded;
}
