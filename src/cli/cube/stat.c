/* cube_stat. */
#include <string.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/cube/common.h"
#include "report/listing/listing.h"

static const char usage[] = "Usage: cube_stat [-p] [-m METRICS] [-%] [-r ROUTINES] PROFILE\n"
                            "       cube_stat [-p] [-m METRICS] -t COUNT PROFILE\n"
                            "\n"
                            "Lists the values of routines and their callees, or of the top regions, as CSV.\n"
                            "\n"
                            "  -m METRICS   unique names, with commas between (default: time)\n"
                            "  -r ROUTINES  names, with commas between (default: the roots)\n"
                            "  -%           give statistics over the locations\n"
                            "  -t COUNT     list the regions with the most time of their own; inf lists all\n"
                            "  -p           print a table instead of CSV\n";

struct request {
    const char **metrics, **routines; /* growable arrays */
    bool wants_statistics;
    size_t top_count;
    struct stat_listing listing;
};

static bool take_option(void *context, int letter, char *value, struct error *error)
{
    struct request *request = context;
    request->listing.is_table |= letter == 'p';
    request->wants_statistics |= letter == '%';
    if (letter == 'm' || letter == 'r')
        split_list(value, letter == 'm' ? &request->metrics : &request->routines);
    if (letter != 't')
        return true;
    bool is_number = !value[strspn(value, "0123456789")];
    request->top_count = MATCHES(value, "inf", "infinite", "unlimited") ? SIZE_MAX
                         : is_number                                    ? strtoul(value, NULL, 10)
                                                                        : 0;
    return request->top_count > 0 || failure(error, "-t needs a positive whole number or inf, not '%s'", value);
}

/* As in Cube, a name that is absent is no error while another is there. */
static bool choose_metrics(struct request *request, const struct profile *profile, struct error *error)
{
    uint32_t metric;
    if (!request->metrics && !request->top_count) {
        if (!find_default_metric(profile, &metric, error))
            return false;
        arrput(request->listing.metrics, metric);
    }
    for_each (name, request->metrics)
        if (find_metric(profile, *name, &metric, error))
            arrput(request->listing.metrics, metric);
        else if (arrlenu(request->metrics) == 1)
            return false;
        else
            print_diagnostic("warning: %s", error->message);
    return request->listing.metrics || request->top_count || failure(error, "none of the metrics is there");
}

static bool choose_paths(struct request *request, const struct arithmetic *arithmetic, struct error *error)
{
    uint32_t **paths = &request->listing.paths;
    for (uint32_t root = 0; !request->routines && root < arithmetic->values.path_count;
         root = arithmetic->outline.subtree_ends[root])
        arrput(*paths, root);
    for_each (name, request->routines) {
        size_t count_before = arrlenu(*paths);
        for (uint32_t number = 0; number < arithmetic->values.path_count; number++)
            if (strcmp(path_region(arithmetic->profile, arithmetic->outline.paths_by_number[number])->name, *name) == 0)
                arrput(*paths, arithmetic->outline.paths_by_number[number]);
        if (arrlenu(*paths) == count_before)
            print_diagnostic("warning: there is no routine '%s'; cube_calltree lists them", *name);
    }
    return *paths || failure(error, "none of the routines is there");
}

static bool print_listing(void *context, struct arithmetic *arithmetic, struct error *error)
{
    struct request *request = context;
    if (!choose_metrics(request, arithmetic->profile, error))
        return false;
    if (request->top_count)
        return list_top_regions(arithmetic, &request->listing, request->top_count, stdout, error);
    if (!choose_paths(request, arithmetic, error))
        return false;
    (request->wants_statistics ? list_distributions : list_callees)(arithmetic, &request->listing, stdout);
    return true;
}

static bool run(void *context, char **operands, int operand_count, struct error *error)
{
    const struct request *request = context;
    if (request->top_count && (request->routines || request->wants_statistics))
        return failure(error, "-t goes with neither -r nor -%%");
    if (operand_count != 1)
        return failure(error, "expected one profile; see --help");
    return with_arithmetic(*operands, print_listing, context, error);
}

int cube_stat_command(int argc, char **argv)
{
    struct request request = {0};
    int status =
        run_with_syntax(&(struct command_syntax){usage, ":hm:pr:t:%", NULL, take_option, run}, &request, argc, argv);
    arrfree(request.metrics);
    arrfree(request.routines);
    arrfree(request.listing.metrics);
    arrfree(request.listing.paths);
    return status;
}
