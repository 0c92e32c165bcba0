/* cube_calltree. */
#include "base/containers.h"
#include "cli/commands.h"
#include "cli/cube/common.h"
#include "report/listing/listing.h"

static const char usage[] = "Usage: cube_calltree [-m METRIC [-i] [-p] [-t PERCENT]] [-c [-a]] [-f] PROFILE...\n"
                            "\n"
                            "Prints the call tree.\n"
                            "\n"
                            "  -m METRIC   put this metric's values first\n"
                            "  -i          include the callees in the values\n"
                            "  -p          add the share of the total\n"
                            "  -t PERCENT  leave out what has a smaller share, with its callees\n"
                            "  -c          add the whole call path\n"
                            "  -a          put its class before it: MPI, OMP, COM or USR\n";

struct request {
    const char *metric;
    const char **inputs; /* growable array */
    struct tree_listing listing;
};

static bool take_option(void *context, int letter, char *value, struct error *error)
{
    struct request *request = context;
    request->listing.with_callees |= letter == 'i';
    request->listing.with_shares |= letter == 'p';
    request->listing.with_paths |= letter == 'c';
    request->listing.with_classes |= letter == 'a';
    if (letter == 'm')
        request->metric = value;
    if (letter == 'f')
        arrput(request->inputs, value);
    if (letter != 't')
        return true;
    char *end;
    double percent = strtod(value, &end);
    request->listing.has_threshold = true;
    request->listing.threshold = percent / 100;
    return (end != value && !*end && percent >= 0 && percent <= 100) ||
           failure(error, "-t needs a percentage from 0 to 100, not '%s'", value);
}

static bool print_listing(void *context, struct arithmetic *arithmetic, struct error *error)
{
    struct request *request = context;
    if (request->metric && !find_metric(arithmetic->profile, request->metric, &request->listing.metric, error))
        return false;
    list_call_tree(arithmetic, &request->listing, stdout);
    return true;
}

static bool run(void *context, char **operands, int operand_count, struct error *error)
{
    struct request *request = context;
    for (int i = 0; i < operand_count; i++)
        arrput(request->inputs, operands[i]);
    if (request->listing.has_threshold && !request->metric)
        return failure(error, "-t needs a metric from -m");
    for_each (input, request->inputs)
        if (!with_arithmetic(*input, print_listing, request, error))
            return false;
    return request->inputs || failure(error, "expected a profile; see --help");
}

int cube_calltree_command(int argc, char **argv)
{
    struct request request = {.listing.metric = NO_ID};
    int status =
        run_with_syntax(&(struct command_syntax){usage, ":hacipf:m:t:", NULL, take_option, run}, &request, argc, argv);
    arrfree(request.inputs);
    return status;
}
