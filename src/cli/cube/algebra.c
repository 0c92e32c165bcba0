/* cube_diff, cube_merge, cube_mean and cube_cut. */
#include "report/algebra/algebra.h"

#include <stdio.h>
#include <string.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/cube/common.h"

#define USAGE(name, operands, text)                                                   \
    "Usage: cube_" name " [-o OUTPUT] [-c|-C] " operands "\n\n" text                  \
    "  -o OUTPUT  the file to write, with or without .cubex (default: " name ")\n"    \
    "  -c         changes nothing: locations are always matched by rank and thread\n" \
    "  -C         put all processes on one virtual node\n"

static const struct {
    const char *output, *usage;
    int input_count; /* 0 for any */
} tools[] = {
    [OPERATION_DIFFERENCE] = {"diff", USAGE("diff", "PROFILE PROFILE", "Writes the first minus the second.\n\n"), 2},
    [OPERATION_MERGE] = {"merge", USAGE("merge", "PROFILE...",
                                        "Writes the metrics of all. Where several have a value, the last counts.\n\n")},
    [OPERATION_MEAN] = {"mean", USAGE("mean", "PROFILE...", "Writes the mean. What a profile lacks counts as 0.\n\n")},
    [OPERATION_CUT] = {"cut",
                       USAGE("cut", "[-r REGION] [-p REGION]... PROFILE",
                             "Writes a part of the call tree.\n\n"
                             "  -r REGION  keep only its calls, as roots\n"
                             "  -p REGION  fold its calls, with their callees, into their callers\n"),
                       1},
};

struct request {
    struct algebra algebra;
    const char *output;
};

static bool take_option(void *context, int letter, char *value, struct error *error)
{
    struct request *request = context;
    request->algebra.collapses_system |= letter == 'C';
    if (letter == 'o')
        request->output = value;
    if (letter == 'p')
        arrput(request->algebra.pruned, value);
    if (letter == 'r' && request->algebra.root)
        return failure(error, "-r can be given only once");
    if (letter == 'r')
        request->algebra.root = value;
    return true;
}

static bool is_called(const struct profile *profile, const char *name)
{
    for (uint32_t path = 0; path < arrlenu(profile->tree.paths); path++)
        if (strcmp(path_region(profile, path)->name, name) == 0)
            return true;
    return false;
}

static bool add_input(struct algebra *algebra, const char *name, struct error *error)
{
    struct cube *cube = open_profile(name, error);
    if (!cube)
        return false;
    arrput(algebra->inputs, cube);
    cube_use_stored_metrics(cube);
    warn_of_opaque_metrics(cube_profile(cube));
    for_each (pruned, algebra->pruned)
        if (!is_called(cube_profile(cube), *pruned))
            print_diagnostic("warning: -p %s: %s has no call of that region", *pruned, name);
    return !algebra->root || is_called(cube_profile(cube), algebra->root) ||
           failure(error, "-r %s: %s has no call of that region; cube_calltree lists them", algebra->root, name);
}

static bool run(void *context, char **operands, int operand_count, struct error *error)
{
    struct request *request = context;
    int expected = tools[request->algebra.operation].input_count;
    if (operand_count == 0 || (expected && operand_count != expected))
        return failure(error, "expected %s; see --help",
                       expected == 2 ? "two profiles"
                       : expected    ? "one profile"
                                     : "profiles");
    for (int i = 0; i < operand_count; i++)
        if (!add_input(&request->algebra, operands[i], error))
            return false;
    char *path = format_text("%s%s", request->output, MATCHES(request->output, "*.cubex") ? "" : ".cubex");
    bool is_written = algebra_write(&request->algebra, path, error);
    if (is_written)
        printf("Writing %s done.\n", path);
    free(path);
    return is_written;
}

static int algebra_command(enum operation operation, int argc, char **argv)
{
    struct request request = {{operation}, tools[operation].output};
    struct command_syntax syntax = {tools[operation].usage, operation == OPERATION_CUT ? ":hcCo:p:r:" : ":hcCo:", NULL,
                                    take_option, run};
    int status = run_with_syntax(&syntax, &request, argc, argv);
    for_each (input, request.algebra.inputs)
        cube_close(*input);
    arrfree(request.algebra.inputs);
    arrfree(request.algebra.pruned);
    return status;
}

int cube_diff_command(int argc, char **argv)
{
    return algebra_command(OPERATION_DIFFERENCE, argc, argv);
}

int cube_merge_command(int argc, char **argv)
{
    return algebra_command(OPERATION_MERGE, argc, argv);
}

int cube_mean_command(int argc, char **argv)
{
    return algebra_command(OPERATION_MEAN, argc, argv);
}

int cube_cut_command(int argc, char **argv)
{
    return algebra_command(OPERATION_CUT, argc, argv);
}
