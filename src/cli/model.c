/* partitur model: how each call path grows with the scale, from runs at several. */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/diff/arguments.h"
#include "report/scaling/models.h"

static const char usage[] =
    "Usage: partitur model [OPTIONS] RUN...\n"
    "       partitur model [OPTIONS] SIZE=RUN...\n"
    "\n"
    "Fits each call path to c0 + c1 * p^i * log2(p)^j, and lists those that will not scale. Each run is an experiment\n"
    "directory, a .cubex or an .otf2 file. p is its number of ranks or threads, unless a size is given. At least five\n"
    "different sizes are needed; runs of the same size are repetitions.\n"
    "\n"
    "  --at SIZE              predict for this size (default: 8 times the largest)\n"
    "  -m, --metric NAME      model this instead of time, such as visits, bytes or mpi_latesender\n"
    "  --focus REGION         model that region and its callees only\n"
    "  --scaling strong|weak  whether all ranks share the same work, or each has the same (default: whichever fits)\n"
    "  --json                 print the result as JSON\n"
    "  -o FILE                also write a page with plots\n"
    "  -h, --help             show this text\n";

enum { OPTION_AT = OPTION_OWN };

/* Keeps every power of a size finite. */
static const double largest_size = 1e18;

struct model_request {
    struct study_request request;
    struct scales scales;
    double *given_sizes; /* growable array */
};

static bool check_size(double size, const char *text, struct error *error)
{
    return (size >= 1 && size <= largest_size) ||
           failure(error, "%s: expected a size from 1 to %g", text, largest_size);
}

static bool take_option(void *context, int option, char *value, struct error *error)
{
    struct model_request *command = context;
    if (option == OPTION_AT)
        return check_size(parse_real(value, "", &command->scales.target) ? command->scales.target : 0, value, error) ||
               failure_in(error, "--at");
    char *end;
    double size = strtod(value, &end);
    bool has_size = end > value && *end == '=' && access(value, F_OK) != 0;
    if (has_size)
        arrput(command->given_sizes, size);
    arrput(command->request.study.runs, ((struct digest){has_size ? end + 1 : value}));
    return !has_size || check_size(size, value, error);
}

static bool run(struct model_request *command, struct error *error)
{
    struct study *study = &command->request.study;
    if (!study->runs)
        return failure(error, "expected runs at five sizes or more; see partitur model --help");
    if (command->given_sizes && arrlenu(command->given_sizes) != arrlenu(study->runs))
        return failure(error, "either all runs need a SIZE= before them, or none");
    if (!read_runs(study, false, error) || !group_by_size(study, command->given_sizes, &command->scales, error))
        return false;
    study_join(study, false);
    json_t *models = describe_models(study, &command->scales);
    print_result(&command->request, models, print_models);
    bool succeeded = !command->request.page_path || write_models_page(models, command->request.page_path, error);
    json_decref(models);
    return succeeded;
}

int model_command(int argc, char **argv)
{
    static const struct option options[] = {{"at", required_argument, NULL, OPTION_AT}, STUDY_OPTIONS, {0}};
    struct model_request command = {0};
    struct error error;
    bool succeeded = parse_study_options(&command.request, argc, argv, options, take_option, &command, &error);
    if (command.request.wants_help)
        succeeded = fputs(usage, stdout) >= 0;
    else
        succeeded = succeeded && run(&command, &error);
    if (!succeeded)
        print_diagnostic("%s", error.message);
    study_free(&command.request.study);
    arrfree(command.scales.sizes);
    arrfree(command.given_sizes);
    return !succeeded;
}
