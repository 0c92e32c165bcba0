#include "report/diagnosis/circumstances.h"

#include <string.h>

#include "analysis/analysis.h"
#include "report/diagnosis/finding.h"
#include "report/diagnosis/sites.h"

#define RUN_ATTRIBUTE "Partitur::Run::"

enum { LISTED_OMISSIONS = 5 };

/* The analysis of a trace knows less of the run than its profile does. */
static const struct profile *measured_profile(const struct survey *survey)
{
    return survey->report->summary ? cube_profile(survey->report->summary) : survey->profile;
}

static const char *find_attribute(const struct survey *survey, const char *key)
{
    return profile_find_attribute(survey->profile, key) ?: profile_find_attribute(measured_profile(survey), key);
}

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

json_t *describe_facts(const struct survey *survey)
{
    json_t *facts = json_array();
    for_each (attribute, measured_profile(survey)->attributes)
        if (after_prefix(attribute->key, RUN_ATTRIBUTE) && *attribute->value)
            json_array_append_new(facts,
                                  json_pack("{so,so}", "label", json_text(after_prefix(attribute->key, RUN_ATTRIBUTE)),
                                            "value", json_text(attribute->value)));
    return facts;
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

json_t *describe_notes(struct survey *survey)
{
    json_t *notes = json_array();
    const char *partial = find_attribute(survey, "Partitur::Partial"),
               *clocks = find_attribute(survey, CLOCKS_ATTRIBUTE);
    if (partial)
        ADD_NOTE(notes, "The run did not finish: %s", partial);
    if (clocks)
        ADD_NOTE(notes, "Clocks: %s.", clocks);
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
