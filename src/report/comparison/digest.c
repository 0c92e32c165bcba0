#include "report/comparison/digest.h"

#include <math.h>
#include <string.h>

#include "base/patterns.h"
#include "format/signature.h"
#include "model/run_notes.h"
#include "report/region_names.h"

static const char *keep(struct digest *digest, char *text)
{
    const char *kept = string_pool_add(&digest->strings, text);
    free(text);
    return kept;
}

static bool is_construct(const struct region *region)
{
    return MATCHES(region->name, "!$* @*:*");
}

/* To be freed. */
static char *family_of(const struct region *region, uint64_t classes)
{
    if (classes & CLASS_BIT(IN_OMP_BARRIER))
        return copy_text("!$omp barrier"); /* not every tool can tell the kinds apart */
    if (is_construct(region))
        return format_text("%.*s", (int)(strstr(region->name, " @") - region->name), region->name);
    char *name = bare_region_name(region);
    size_t length = strlen(name);
    if (length > 1 && name[length - 1] == '_')
        name[length - 1] = '\0'; /* some tools keep Fortran's underscore */
    return name;
}

static struct known_region describe_region(struct digest *digest, const struct region *region, uint64_t classes)
{
    const uint64_t io = CLASS_BIT(IN_POSIX_IO);
    const char *family = keep(digest, family_of(region, classes));
    char *symbol = canonical_symbol(*region->mangled_name ? region->mangled_name : region->name);
    struct known_region known = {
        .label = keep(digest, short_region_name(region)),
        .file = region->begin_line > 0 ? string_pool_add(&digest->strings, region->file) : NULL,
        .line = region->begin_line,
        .family = family,
        .identity = keep(digest, format_text("%s %s", family, symbol)),
        .is_construct = is_construct(region),
        .is_program = region->paradigm == PARADIGM_MEASUREMENT &&
                      !MATCHES(region->name, THREADS_REGION, TASKS_REGION, BUFFER_FLUSH_REGION),
        .is_work = (classes & (CLASS_BIT(IN_COMPUTATION) | io)) == CLASS_BIT(IN_COMPUTATION),
    };
    free(symbol);
    return known;
}

static void add_paths(struct digest *digest, struct survey *survey)
{
    bool *is_timed_work = allocate(survey->path_count, sizeof *is_timed_work);
    arrsetlen(digest->regions, arrlenu(survey->profile->definitions.regions));
    for_each (region, digest->regions)
        *region = (struct known_region){0};
    for (uint32_t id = 0; id < survey->path_count; id++) {
        struct call_path path = survey->profile->tree.paths[id];
        arrput(digest->paths, path);
        if (!digest->regions[path.region].label)
            digest->regions[path.region] = describe_region(digest, region_at(survey, id), survey->paths[id].classes);
        is_timed_work[id] = digest->regions[path.region].is_work && digest->sampling_period == 0;
    }
    digest->fastest_calls = find_fastest_calls(survey, is_timed_work);
    free(is_timed_work);
}

static void add_series(struct digest *digest, struct survey *survey, uint32_t id, bool is_chosen)
{
    const struct metric *metrics = survey->profile->metrics, *metric = &metrics[id];
    struct series series = {string_pool_add(&digest->strings, metric->unique_name),
                            string_pool_add(&digest->strings, metric->display_name),
                            string_pool_add(&digest->strings, metric->unit)};
    for (uint32_t above = metric->parent; above != NO_ID; above = metrics[above].parent)
        series.depth++;
    for_each (wait, survey->waits)
        series.is_wait_state |= *wait == id;
    for (uint32_t path = 0; path < survey->path_count; path++) {
        if (!survey->paths[path].is_counted || !values_has_row(&survey->values, id, path))
            continue;
        const double *row = row_of(survey, id, path);
        series.sums = series.sums ?: allocate(survey->path_count, sizeof *series.sums);
        series.sums[path] = sum_of(row, survey->location_count);
        for (size_t i = 0; is_chosen && i < survey->location_count; i++)
            digest->peaks[path] = fmax(digest->peaks[path], row[i]);
    }
    arrput(digest->series, series);
}

static bool adds_up(const struct metric *metric)
{
    return metric->type != VALUE_MINIMUM && metric->type != VALUE_MAXIMUM && !metric->is_opaque;
}

static bool check_run(const struct profile *profile, const char *metric, struct error *error)
{
    const char *missing = profile_find_attribute(profile, PARTIAL_ATTRIBUTE);
    if (missing)
        return failure(error, "the run did not finish, so its times cannot be compared (%s)", missing);
    uint32_t id = profile_find_metric(profile, metric);
    if (id == NO_ID)
        return failure(
            error, "there is no metric '%s'; names are those of docs/metrics.md, and wait states need a trace", metric);
    return adds_up(&profile->metrics[id]) || failure(error, "the values of the metric '%s' do not add up", metric);
}

bool digest_make(struct digest *digest, struct report *report, const char *metric, bool with_all_metrics,
                 struct error *error)
{
    if (!check_run(cube_profile(report->cube), metric, error))
        return false;
    struct survey survey;
    survey_start(&survey, report);
    const struct profile *profile = survey.profile;
    digest->ranks = (uint32_t)arrlenu(survey.leaders);
    for (size_t id = 0; id < survey.location_count; id++)
        digest->threads += survey.leader_of[id] != NO_ID;
    digest->seconds = survey.run_time;
    digest->sampling_period = fmax(strtod(profile_find_attribute(profile, SAMPLING_ATTRIBUTE) ?: "", NULL), 0);
    digest->drops_functions = profile_find_attribute(profile, DROPPED_ATTRIBUTE) != NULL;
    digest->peaks = allocate(survey.path_count, sizeof *digest->peaks);
    add_paths(digest, &survey);
    bool is_finite = true;
    for (uint32_t id = 0; id < arrlenu(profile->metrics); id++) {
        const char *name = profile->metrics[id].unique_name;
        bool is_chosen = strcmp(name, metric) == 0;
        survey.has_met_non_finite = false;
        if (adds_up(&profile->metrics[id]) && (with_all_metrics || is_chosen || strcmp(name, "time") == 0))
            add_series(digest, &survey, id, is_chosen);
        is_finite &= !(is_chosen && survey.has_met_non_finite);
    }
    bool succeeded = values_succeeded(&survey.values, error) &&
                     (is_finite || failure(error, "the metric '%s' has values that are not finite numbers", metric));
    survey_free(&survey);
    return succeeded && (digest->threads > 0 || failure(error, "the run has no threads"));
}

void digest_free(struct digest *digest)
{
    for_each (series, digest->series)
        free(series->sums);
    arrfree(digest->series);
    arrfree(digest->regions);
    arrfree(digest->paths);
    free(digest->peaks);
    free(digest->fastest_calls.sums);
    string_pool_free(&digest->strings);
}

const struct series *digest_series(const struct digest *digest, const char *metric)
{
    for_each (series, digest->series)
        if (strcmp(series->name, metric) == 0)
            return series;
    return NULL;
}
