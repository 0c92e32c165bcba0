/* partitur instrument, or scorep: reads its own options, then becomes the compiler. */
#include <stdio.h>
#include <string.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/instrument/stages.h"

static const char usage[] =
    "Usage: scorep [OPTIONS] COMPILER [ARGUMENTS]\n"
    "\n"
    "Put it before the commands that compile and link a program: scorep mpicc -O2 -o app app.c\n"
    "\n" INSTRUMENTATION_OPTIONS_HELP "  --pomp            turn on #pragma pomp inst and !POMP$ INST, with OPARI2\n"
    "  --opari=OPTIONS   pass these to OPARI2\n"
    "  --instrument-filter=FILE  apply a filter file while compiling\n"
    "  -v, --verbose     print the commands that are run\n"
    "  --dry-run         print them and stop\n"
    "  --keep-files      keep temporary files\n"
    "  --version, --help\n";

static bool read_option(const char *option, struct build *build)
{
    if (MATCHES(option, "-v", "--verbose", "--verbose=[0-9]"))
        build->runner.is_verbose = strcmp(option, "--verbose=0") != 0;
    else if (MATCHES(option, "--dry-run"))
        build->runner.is_dry_run = true;
    else if (MATCHES(option, "--keep-files"))
        build->keeps_files = true;
    else if (MATCHES(option, "--instrument-filter=?*"))
        build->filter_file = strchr(option, '=') + 1;
    else if (MATCHES(option, "--opari=*"))
        build->opari_options = strchr(option, '=') + 1;
    else
        return MATCHES(option, "--opari") || read_instrumentation_option(option, &build->wanted);
    return true;
}

/* A trial program needs our headers, and our runtime if it links an instrumented library, but measures nothing. From a
 * verbose link, build systems learn the compiler's own libraries, which ours must not be mistaken for. */
static void reduce_for_probe(struct build *build)
{
    build->filter_file = NULL;
    build->wanted = (struct instrumentation){.with_user_macros = build->wanted.with_user_macros,
                                             .without_functions = true,
                                             .without_threads = true,
                                             .mpi = CHOICE_NO,
                                             .opencl = CHOICE_NO};
    build->command.links &= !HAS_ARGUMENT(&build->command, "-v", "--verbose", "-###");
}

static int run_build(struct build *build, char **given_words, struct error *error)
{
    const struct build_command *command = &build->command;
    if (command->is_probe)
        reduce_for_probe(build);
    if (command->links)
        warn_of_unsupported_option(&build->wanted);
    if (!command->preprocesses && !command->compiles && !command->links)
        return become_command(&build->runner, given_words);
    if ((command->compiles || command->links) && !command->is_probe)
        build->toolchain = find_toolchain(command);
    build->toolchain.prefers_few_words &= !build->runner.is_verbose && !build->runner.is_dry_run;
    if (needs_stages(build))
        return build_in_stages(build, error);
    char **words = instrumented_command(command, &build->toolchain, &build->wanted, error);
    return words ? become_command(&build->runner, words) : EXIT_FAILURE;
}

int instrument_command(int argc, char **argv)
{
    struct build build = {.opari_options = ""};
    int first = 1;
    for (; first < argc && *argv[first] == '-'; first++) {
        if (MATCHES(argv[first], "-h", "--help", "--version", "--revision")) {
            fputs(MATCHES(argv[first], "-*h*") ? usage : VERSION_LINE, stdout);
            return EXIT_SUCCESS;
        }
        if (!read_option(argv[first], &build)) {
            print_diagnostic("there is no option %s; see scorep --help", argv[first]);
            return EXIT_FAILURE;
        }
    }
    if (first == argc) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }

    /* The compiler may be one of our wrappers, or call one. */
    setenv("SCOREP_WRAPPER", "off", true);
    build.command = read_build_command(argc - first, argv + first);
    struct error error = {""};
    int status = run_build(&build, argv + first, &error);
    if (*error.message)
        print_diagnostic("%s", error.message);
    build_command_free(&build.command);
    return status;
}
