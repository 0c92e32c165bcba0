/* cube_dump. */
#include <string.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/cube/common.h"
#include "cli/cube/selection.h"
#include "cli/destination.h"
#include "report/listing/listing.h"

static const char usage[] =
    "Usage: cube_dump [OPTIONS] PROFILE\n"
    "\n"
    "Prints values by call path and location. Lists have commas between their items.\n"
    "\n"
    "  -m METRICS    unique names, or all\n"
    "  -c PATHS      ids, ranges such as 5-10, all (default), roots, leafs, level<N, level=N, level>N, name=/REGEX/\n"
    "  -t LOCATIONS  ids, ranges, all (default), or aggr for their total\n"
    "  -x incl|excl  with (default) or without the sub-metrics\n"
    "  -z incl|excl  with or without (default) the callees\n"
    "  -r            list regions instead of call paths\n"
    "  -s STYLE      human (default), csv, csv2 or gnuplot\n"
    "  -w            print the metrics, regions, call tree and system tree\n"
    "  -o FILE       write there instead of to standard output\n";

struct request {
    const char **metrics, **paths, **locations; /* growable arrays */
    const char *output;
    bool wants_structure;
    struct dump_listing listing;
};

static bool take_style(struct dump_listing *listing, const char *word, struct error *error)
{
    static const char *const words[] = {
        [DUMP_HUMAN] = "human", [DUMP_GNUPLOT] = "gnuplot", [DUMP_CSV] = "csv", [DUMP_CSV2] = "csv2"};
    for (listing->style = 0; listing->style < COUNT_OF(words); listing->style++)
        if (strcmp(word, words[listing->style]) == 0)
            return true;
    return failure(error, "the option -s %s is not supported; there are human, csv, csv2 and gnuplot", word);
}

static bool take_option(void *context, int letter, char *value, struct error *error)
{
    struct request *request = context;
    request->wants_structure |= letter == 'w';
    request->listing.is_flat |= letter == 'r';
    if (letter == 'o')
        request->output = value;
    else if (letter == 'c' && MATCHES(value, "name=/*/"))
        arrput(request->paths, value);
    else if (letter == 't' && strcmp(value, "aggr") == 0)
        request->listing.is_aggregated = true;
    else if (strchr("mct", letter))
        split_list(value, letter == 'm' ? &request->metrics : letter == 'c' ? &request->paths : &request->locations);
    else if (letter == 's')
        return take_style(&request->listing, value, error);
    else if (letter == 'x' && MATCHES(value, "incl", "excl"))
        request->listing.without_submetrics = *value == 'e';
    else if (letter == 'z' && MATCHES(value, "incl", "excl", "stored")) /* Cube takes the last for excl too */
        request->listing.with_callees = *value == 'i';
    else if (letter == 'x' || letter == 'z')
        return failure(error, "-%c needs incl or excl, not '%s'", letter, value);
    return true;
}

/* Cube prints named metrics from the last to the first, and scripts count on the columns. */
static bool choose_metrics(struct request *request, const struct arithmetic *arithmetic, struct error *error)
{
    const struct profile *profile = arithmetic->profile;
    for (size_t i = arrlenu(request->metrics); i-- > 0;) {
        uint32_t metric;
        if (strcmp(request->metrics[i], "all") == 0) {
            warn_of_opaque_metrics(profile);
            for (metric = 0; metric < arrlenu(profile->metrics); metric++)
                if (!profile->metrics[metric].is_opaque && !cube_is_ghost(arithmetic->cube, metric))
                    arrput(request->listing.metrics, metric);
        } else if (strpbrk(request->metrics[i], "($") && profile_find_metric(profile, request->metrics[i]) == NO_ID) {
            return failure(error, "-m %s: CubePL expressions are not supported", request->metrics[i]);
        } else if (find_metric(profile, request->metrics[i], &metric, error)) {
            arrput(request->listing.metrics, metric);
        } else {
            return false;
        }
    }
    return true;
}

static bool choose_places(struct request *request, const struct arithmetic *arithmetic, struct error *error)
{
    if (!request->paths)
        arrput(request->paths, "all");
    if (!request->locations)
        arrput(request->locations, "all");
    for_each (word, request->paths)
        if (!select_paths(*word, arithmetic, &request->listing.paths, error))
            return failure_in(error, "-c");
    for_each (path, request->listing.paths)
        *path = arithmetic->outline.paths_by_number[*path];
    for_each (word, request->locations)
        if (!select_ids(*word, arithmetic->values.location_count, &request->listing.locations, error))
            return failure_in(error, "-t");
    return true;
}

static bool print_listing(void *context, struct arithmetic *arithmetic, struct error *error)
{
    struct request *request = context;
    struct destination destination;
    if (!choose_metrics(request, arithmetic, error) || !choose_places(request, arithmetic, error) ||
        !destination_open(&destination, request->output, error))
        return false;
    if (request->wants_structure)
        list_structure(arithmetic, destination.stream);
    if (request->listing.metrics)
        list_values(arithmetic, &request->listing, destination.stream);
    return destination_close(&destination, values_succeeded(&arithmetic->values, error), error);
}

static bool run(void *context, char **operands, int operand_count, struct error *error)
{
    const struct request *request = context;
    if (operand_count != 1)
        return failure(error, "expected one profile; see --help");
    if (!request->metrics && !request->wants_structure)
        return failure(error, "name metrics with -m, or ask for the structure with -w");
    return with_arithmetic(*operands, print_listing, context, error);
}

int cube_dump_command(int argc, char **argv)
{
    struct request request = {0};
    int status = run_with_syntax(&(struct command_syntax){usage, ":hm:c:t:x:z:rs:wo:", NULL, take_option, run},
                                 &request, argc, argv);
    arrfree(request.metrics);
    arrfree(request.paths);
    arrfree(request.locations);
    arrfree(request.listing.metrics);
    arrfree(request.listing.paths);
    arrfree(request.listing.locations);
    return status;
}
