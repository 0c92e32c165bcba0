/* Picks the subcommand from the name that the program was called by, or from its first argument. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/files.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/run/target.h"

static const struct command {
    const char *name, *established_name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "", "measure any program as it is, and say where it waits and why", run_command},
    {"instrument", "scorep", "prefix for compile and link commands", instrument_command},
    {"wrapper", "scorep-wrapper", "make compilers such as scorep-mpicc, for CMake and autoconf", wrapper_command},
    {"config", "scorep-config", "print the flags that instrument a program", config_command},
    {"scalasca", "scalasca", "instrument, scan or report, as its first option says", scalasca_command},
    {"info", "scorep-info", "list the settings, and what this installation supports", info_command},
    {"scan", "scan", "launch an instrumented program and measure it exactly", scan_command},
    {"score", "scorep-score", "estimate the size of a trace, and try or write filters", score_command},
    {"analyze", "scout", "find the wait states in a trace, and their causes", analyze_command},
    {"report", "square", "say where the time went and what to fix, and write report.html", report_command},
    {"diff", "", "say what became slower or faster between two runs", diff_command},
    {"model", "", "say what will not scale, from runs at several sizes", model_command},
    {"recover", "", "make the results of a run that crashed or was killed", recover_command},
    {"top", "", "show where a running job spends its time", top_command},
    {"export", "", "write a profile or trace for Perfetto, flame graphs, spreadsheets or scripts", export_data_command},
    {"stat", "cube_stat", "list a routine's callees, their distribution, or the top regions", cube_stat_command},
    {"dump", "cube_dump", "print a profile's values or its structure", cube_dump_command},
    {"calltree", "cube_calltree", "print a profile's call tree", cube_calltree_command},
    {"subtract", "cube_diff", "write the difference of two profiles", cube_diff_command},
    {"merge", "cube_merge", "write one profile with the metrics of several", cube_merge_command},
    {"mean", "cube_mean", "write the mean of several profiles", cube_mean_command},
    {"cut", "cube_cut", "write a profile with a new root or pruned call paths", cube_cut_command},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: partitur COMMAND [ARGUMENTS]\n"
          "       partitur --version\n"
          "\n"
          "Measures parallel programs, and says where they wait and why. Start with: partitur run mpirun -np 4 ./app\n"
          "\n"
          "Commands, and the established names that also run them:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-11s %-15s %s\n", commands[i].name, commands[i].established_name, commands[i].summary);
    fputs("\nEach command explains itself with --help.\n", stream);
}

/* A suffix after a dot, as in scout.mpi, makes no difference. */
static const struct command *find_command(const char *name)
{
    size_t length = strcspn(name, ".");
    for (const struct command *command = commands; command < commands + COUNT_OF(commands); command++)
        if (strcmp(name, command->name) == 0 || (length > 0 && strlen(command->established_name) == length &&
                                                 strncmp(name, command->established_name, length) == 0))
            return command;
    return NULL;
}

static const struct command *find_linked_command(const char *name)
{
    if (MATCHES(name, "skin"))
        return find_command("scorep");
    if (MATCHES(name, "scorep-backend-info"))
        return find_command("scorep-info");
    return find_command(name) ?: MATCHES(name, "scorep-?*") ? find_command("scorep-wrapper") : NULL;
}

static int dispatch(int argc, char **argv)
{
    const struct command *command = find_linked_command(base_name(argv[0]));
    if (command) {
        set_message_prefix(command->established_name);
        return command->run(argc, argv);
    }
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_FAILURE;
    }
    command = MATCHES(argv[1], "help") && argc > 2 ? find_command(argv[2]) : NULL;
    if (command)
        return command->run(2, (char *[]){argv[2], "--help", NULL});
    if (MATCHES(argv[1], "--help", "-h", "help")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (MATCHES(argv[1], "--version", "-V")) {
        puts("Partitur " PARTITUR_VERSION);
        return EXIT_SUCCESS;
    }
    command = find_command(argv[1]);
    if (command)
        return command->run(argc - 1, argv + 1);
    char *program = find_program(argv[1], ".");
    if (program)
        print_diagnostic("'%s' is a program; to measure it, write partitur run %s ...", argv[1], argv[1]);
    else
        print_diagnostic("there is no %s '%s'; see partitur --help", *argv[1] == '-' ? "option" : "command", argv[1]);
    free(program);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    print_diagnostic("cannot write to standard output: %m");
    return EXIT_FAILURE;
}
