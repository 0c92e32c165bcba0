#include "report/diagnosis/circumstances.h"

#include <math.h>
#include <string.h>

#include "analysis/context.h"
#include "base/text.h"
#include "format/dropped_filter.h"
#include "model/run_notes.h"
#include "report/diagnosis/finding.h"
#include "report/diagnosis/sites.h"
#include "report/region_names.h"

enum { LISTED_OMISSIONS = 5, LISTED_DROPPED = 6 };

/* The analysis of a trace knows less of the run than its profile does. */
static const struct profile *measured_profile(const struct survey *survey)
{
    return survey->report->summary ? cube_profile(survey->report->summary) : survey->profile;
}

static const char *find_attribute(const struct survey *survey, const char *key)
{
    return profile_find_attribute(survey->profile, key) ?: profile_find_attribute(measured_profile(survey), key);
}

json_t *describe_facts(struct survey *survey)
{
    json_t *facts = json_array();
    for_each (attribute, measured_profile(survey)->attributes)
        if (after_prefix(attribute->key, RUN_ATTRIBUTE) && *attribute->value)
            json_array_append_new(facts,
                                  json_pack("{so,so}", "label", json_text(after_prefix(attribute->key, RUN_ATTRIBUTE)),
                                            "value", json_text(attribute->value)));
    double overhead = overhead_share(survey);
    char *estimate = isfinite(overhead) ? format_text("about %.1f%%", 100 * overhead) : copy_text("not recorded");
    json_array_append_new(facts,
                          json_pack("{ss,so}", "label", "Measurement overhead", "value", json_take_text(estimate)));
    return facts;
}

/* NAN if the attribute is absent. */
static double number_of_attribute(const struct survey *survey, const char *key)
{
    const char *text = find_attribute(survey, key);
    return text ? strtod(text, NULL) : NAN;
}

double overhead_share(struct survey *survey)
{
    const double *times = sums_of(survey, "time")->by_path, *idle = sums_of(survey, "omp_idle_threads")->by_path;
    double time = 0;
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (!survey->paths[path].is_in_task_tree)
            time += times[path] - idle[path];
    return number_of_attribute(survey, OVERHEAD_ATTRIBUTE) / time;
}

json_t *describe_traced_part(const struct survey *survey)
{
    const char *text = profile_find_attribute(survey->profile, COVERS_ATTRIBUTE);
    if (!text)
        return json_null();
    char *rest;
    double from = strtod(text, &rest), to = strtod(rest, &rest), total = strtod(rest, NULL);
    return json_pack("{so,so,so}", "from", json_number_or_null(from), "to", json_number_or_null(to), "run_seconds",
                     json_number_or_null(total));
}

#define ADD_NOTE(notes, ...) json_array_append_new(notes, json_take_text(format_text(__VA_ARGS__)))

static void add_omissions(const struct survey *survey, json_t *notes)
{
    size_t count = 0;
    for_each (attribute, survey->profile->attributes)
        if (after_prefix(attribute->key, OMISSION_ATTRIBUTE) && count++ < LISTED_OMISSIONS)
            ADD_NOTE(notes, "The trace is incomplete. Left out: %s.", attribute->value);
    if (count > LISTED_OMISSIONS)
        ADD_NOTE(notes, "The attributes of scout.cubex have %zu more such lines.", count - LISTED_OMISSIONS);
}

static void add_disturbance(struct survey *survey, json_t *notes)
{
    double flushes = sums_of(survey, "overhead")->total, waiting = total_in_class(survey, "delay", IN_OVERHEAD);
    if (flushes + waiting >= SMALLEST_FINDING * survey->total_time && flushes > 0)
        ADD_NOTE(
            notes,
            "The measurement took %.3g s to write its buffers, and made others wait %.3g s; that is in no finding. "
            "A filter or a larger SCOREP_TOTAL_MEMORY helps.",
            flushes, waiting);
}

/* Only a trace still knows their names. */
static void add_dropped(const struct survey *survey, json_t *notes)
{
    double count = number_of_attribute(survey, DROPPED_ATTRIBUTE);
    if (!(count > 0))
        return;
    const struct region *regions =
        survey->report->analysis ? survey->report->analysis->trace.definitions.regions : NULL;
    char *names = copy_text("");
    size_t listed = 0;
    for_each (region, regions)
        if (region->is_dropped && listed++ < LISTED_DROPPED) {
            char *name = short_region_name(region);
            extend_text(&names, "%s %s", listed > 1 ? "," : ":", name);
            free(name);
        }
    ADD_NOTE(notes, "To keep to the overhead budget, %.0f %s%s%s. " DROPPED_FILTER_FILE " lists %s.", count,
             count == 1 ? "function counts as its caller" : "functions count as their callers", names,
             listed > LISTED_DROPPED ? " and others" : "", count == 1 ? "it" : "them");
    free(names);
}

static bool has_source_lines(const struct profile *profile)
{
    for_each (region, profile->definitions.regions)
        if (region->paradigm == PARADIGM_SAMPLING && region->begin_line > 0)
            return true;
    return profile->path_lines != NULL;
}

static void add_method(const struct survey *survey, json_t *notes)
{
    double period = number_of_attribute(survey, SAMPLING_ATTRIBUTE);
    if (period > 0)
        ADD_NOTE(notes,
                 "The times of functions, and so the shares of causes, are estimates from samples %.3g ms apart. MPI, "
                 "OpenMP and I/O calls and their waiting are measured exactly.",
                 1000 * period);
    if (period > 0 && !has_source_lines(survey->profile))
        ADD_NOTE(notes, "The program has no debug information. Build it with -g to see lines and inlined functions.");
    if (profile_find_attribute(survey->profile, COVERS_ATTRIBUTE))
        ADD_NOTE(notes,
                 "The trace met its size limit, so this is the start of the run. profile.cubex has all of it, and "
                 "PARTITUR_TRACE_LIMIT raises the limit.");
    add_dropped(survey, notes);
}

json_t *describe_notes(struct survey *survey)
{
    json_t *notes = json_array();
    const char *partial = find_attribute(survey, PARTIAL_ATTRIBUTE), *clocks = find_attribute(survey, CLOCKS_ATTRIBUTE);
    if (partial)
        ADD_NOTE(notes, "The run did not finish: %s", partial);
    if (clocks)
        ADD_NOTE(notes, "Clocks: %s.", clocks);
    if (find_attribute(survey, LAUNCHES_ATTRIBUTE))
        ADD_NOTE(notes, "%s.", find_attribute(survey, LAUNCHES_ATTRIBUTE));
    add_method(survey, notes);
    add_omissions(survey, notes);
    add_disturbance(survey, notes);
    if (!survey->report->analysis && survey->location_count > 1)
        ADD_NOTE(
            notes, "%s",
            survey->waits
                ? "Without the trace, savings, serialisation, transfer and the sites of causes are rough estimates."
                : "A profile shows no waiting, so findings are rough estimates. A trace gives causes and savings.");
    return notes;
}
