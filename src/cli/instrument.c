/* partitur instrument, or scorep: reads its own options, then becomes the compiler. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "base/shell_words.h"
#include "cli/commands.h"
#include "cli/instrument/additions.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static const char usage[] =
    "Usage: scorep [OPTIONS] COMPILER [ARGUMENTS]\n"
    "\n"
    "Put it before the commands that compile and link a program: scorep mpicc -O2 -o app app.c\n"
    "\n"
    "  --keep-inlining   leave inlining alone: less overhead, but small functions vanish\n"
    "  --nocompiler      do not instrument functions\n"
    "  --mpp=mpi|none    measure MPI, or do not (default: if the command links an MPI library)\n"
    "  --thread=KIND     omp, pthread (leaves OpenMP unmeasured) or none (default: both)\n"
    "  -v, --verbose     print the command that is run\n"
    "  --dry-run         print it and stop\n"
    "  --version, --help\n";

/* Score-P's options that ask for what happens anyway. */
static const char *const options_without_effect[] = {"--keep-files",      "--nouser",
                                                     "--nopomp",          "--nocuda",
                                                     "--nohip",           "--noopencl",
                                                     "--noopenacc",       "--nokokkos",
                                                     "--nomemory",        "--nopdt",
                                                     "--noonline-access", "--io=none",
                                                     "--mutex=*",

                                                     "--*preprocess",     "--disable-preprocessing",
                                                     "--no-as-needed",    NULL};

struct options {
    struct instrumentation instrumentation;
    bool is_verbose, is_dry_run;
};

static bool read_option(const char *option, struct options *options)
{
    if (MATCHES(option, "-v", "--verbose", "--verbose=[0-9]"))
        options->is_verbose = strcmp(option, "--verbose=0") != 0;
    else if (MATCHES(option, "--dry-run"))
        options->is_dry_run = true;
    else if (MATCHES(option, "--keep-inlining"))
        options->instrumentation.keeps_inlining = true;
    else if (MATCHES(option, "--compiler", "--nocompiler"))
        options->instrumentation.without_functions = MATCHES(option, "--no*");
    else if (MATCHES(option, "--mpp=mpi", "--mpi"))
        options->instrumentation.mpi = CHOICE_YES;
    else if (MATCHES(option, "--mpp=none", "--nompi"))
        options->instrumentation.mpi = CHOICE_NO;
    else if (MATCHES(option, "--thread=omp", "--thread=omp:*", "--openmp"))
        options->instrumentation.openmp = CHOICE_YES;
    else if (MATCHES(option, "--thread=pthread", "--noopenmp"))
        options->instrumentation.openmp = CHOICE_NO;
    else if (MATCHES(option, "--thread=none"))
        options->instrumentation.without_threads = true;
    else
        return matches_any(option, options_without_effect);
    return true;
}

int instrument_command(int argc, char **argv)
{
    struct options options = {0};
    int first = 1;
    for (; first < argc && *argv[first] == '-'; first++) {
        if (MATCHES(argv[first], "-h", "--help", "--version", "--revision")) {
            /* Build scripts read the first number as Score-P's version. */
            fputs(MATCHES(argv[first], "-*h*") ? usage : "Score-P 9.0 (interface), Partitur " PARTITUR_VERSION "\n",
                  stdout);
            return EXIT_SUCCESS;
        }
        if (!read_option(argv[first], &options)) {
            print_diagnostic("the option %s is not supported; see scorep --help", argv[first]);
            return EXIT_FAILURE;
        }
    }
    if (first == argc) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }

    struct error error;
    struct build_command command = read_build_command(argc - first, argv + first);
    char **words = argv + first;
    if ((command.compiles || command.links) &&
        !(words = instrumented_command(&command, &options.instrumentation, &error))) {
        print_diagnostic("%s", error.message);
        return EXIT_FAILURE;
    }
    if (options.is_verbose || options.is_dry_run)
        print_command(options.is_dry_run ? stdout : stderr, words);
    if (options.is_dry_run)
        return EXIT_SUCCESS;
    execvp(*words, words);
    print_diagnostic("cannot run %s: %m", *words);
    return errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
