#include "cli/cube/common.h"

#include <string.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/text_list.h"

static bool refuse_option(int letter, const char *word, struct error *error)
{
    char short_name[] = {'-', (char)optopt, '\0'};
    return failure(error, "the option %s %s; see --help", optopt && strncmp(word, "--", 2) != 0 ? short_name : word,
                   letter == ':' ? "lacks its value" : "is not supported");
}

int run_with_syntax(const struct command_syntax *syntax, void *context, int argc, char **argv)
{
    static const struct option only_help[] = {{"help", no_argument, NULL, 'h'}, {0}};
    struct error error;
    bool succeeded = true;
    for (int letter;
         succeeded && (letter = getopt_long(argc, argv, syntax->letters, syntax->options ?: only_help, NULL)) != -1;) {
        if (letter == 'h' || (letter == '?' && optopt == '?'))
            return fputs(syntax->usage, stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
        succeeded = letter == '?' || letter == ':' ? refuse_option(letter, argv[optind - 1], &error)
                                                   : syntax->take_option(context, letter, optarg, &error);
    }
    if (succeeded && syntax->run(context, argv + optind, argc - optind, &error))
        return EXIT_SUCCESS;
    print_diagnostic("%s", error.message);
    return EXIT_FAILURE;
}

void split_list(char *list, const char ***parts)
{
    append_parts((char ***)parts, list, ",");
}

char *find_profile(const char *name)
{
    static const char *const endings[] = {
        "", ".cubex", "/profile.cubex", "/scout.cubex", "/trace.cubex", "/summary.cubex"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char *path = format_text("%s%s", name, endings[i]);
        struct stat status;
        if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
            return path;
        free(path);
    }
    return NULL;
}

struct cube *open_profile(const char *name, struct error *error)
{
    char *path = find_profile(name);
    struct stat status;
    if (!path && stat(name, &status) == 0) {
        error_format(error, "%s holds no profile.cubex or scout.cubex", name);
        return NULL;
    }
    struct cube *cube = cube_open(path ?: name, error);
    const char *clustering = cube ? profile_find_attribute(cube_profile(cube), "CLUSTERING") : NULL;
    if (clustering && strcmp(clustering, "ON") == 0)
        print_diagnostic("warning: the clusters in %s are not expanded into iterations", path);
    free(path);
    return cube;
}

bool with_cube(struct cube *cube, profile_user *use, void *context, struct error *error)
{
    struct slices slices;
    slices_init(&slices, cube_profile(cube), cube_values(cube));
    bool succeeded = use(context, &slices, error) && values_succeeded(&slices.values, error);
    slices_free(&slices);
    return succeeded;
}

bool with_profile(const char *name, profile_user *use, void *context, struct error *error)
{
    struct cube *cube = open_profile(name, error);
    bool succeeded = cube && with_cube(cube, use, context, error);
    cube_close(cube);
    return succeeded;
}

bool with_arithmetic(const char *name, arithmetic_user *use, void *context, struct error *error)
{
    struct cube *cube = open_profile(name, error);
    if (!cube)
        return false;
    struct arithmetic arithmetic;
    arithmetic_init(&arithmetic, cube);
    bool succeeded = use(context, &arithmetic, error) && values_succeeded(&arithmetic.values, error);
    arithmetic_free(&arithmetic);
    cube_close(cube);
    return succeeded;
}

bool find_metric(const struct profile *profile, const char *name, uint32_t *metric, struct error *error)
{
    *metric = profile_find_metric(profile, name);
    if (*metric == NO_ID)
        return failure(error, "there is no metric '%s'; cube_dump -w lists them", name);
    return !profile->metrics[*metric].is_opaque ||
           failure(error, "the metric '%s' is a formula or not a single number, which is not supported", name);
}

bool find_default_metric(const struct profile *profile, uint32_t *metric, struct error *error)
{
    if (find_metric(profile, "time", metric, error))
        return true;
    for (*metric = 0; *metric < arrlenu(profile->metrics); ++*metric)
        if (!profile->metrics[*metric].is_opaque)
            return true;
    return failure(error, "the profile has no metric with plain numbers");
}

void warn_of_opaque_metrics(const struct profile *profile)
{
    for_each (metric, profile->metrics)
        if (metric->is_opaque)
            print_diagnostic("warning: the metric '%s' is left out, since it is a formula or not a single number",
                             metric->unique_name);
}
