#include "report/diagnosis/wording.h"

#include <ctype.h>
#include <math.h>

#include "analysis/context.h"
#include "report/diagnosis/advice.h"
#include "report/diagnosis/circumstances.h"
#include "report/diagnosis/devices.h"
#include "report/diagnosis/phrases.h"
#include "report/diagnosis/sites.h"

struct wording {
    const struct survey *survey;
    const struct finding *finding;
    struct advice advice;
    json_t *sites, *cause, *contributors;
    FILE *stream;
};

static bool concerns_threads(const struct wording *wording)
{
    enum problem problem = wording->finding->problem;
    return (problem >= PROBLEM_LATE_THREAD && problem <= PROBLEM_SERIAL_CODE) || problem == PROBLEM_THREAD_IMBALANCE ||
           problem == PROBLEM_IDLE_AMONG_TASKS || (problem >= PROBLEM_THREAD_OVERHEAD && problem <= PROBLEM_LOCK_TIME);
}

static bool print_who(const struct wording *wording, const json_t *site, bool with_threads)
{
    return print_locations(wording->stream, site, arrlenu(wording->survey->leaders) > 1, with_threads);
}

static void print_device(const struct wording *wording, const json_t *site)
{
    fputs("the device", wording->stream);
    if (arrlenu(wording->survey->leaders) > 1) {
        fputs(" of ", wording->stream);
        print_who(wording, site, false);
    }
}

static void print_what(const struct wording *wording)
{
    FILE *stream = wording->stream;
    const struct finding *finding = wording->finding;
    if (finding->problem == PROBLEM_LATE_LAUNCH) {
        print_device(wording, wording->cause);
        fputs(" waits for the next launch, and the host then waits for the device.", stream);
        return;
    }
    if (finding->sites.count == 0) {
        bool is_serial = finding->problem == PROBLEM_SERIAL_CODE;
        if (is_serial)
            fputs(print_who(wording, wording->cause, true) ? " stand idle." : " stands idle.", stream);
        else
            fputs("The others finish early, and have nothing to do.", stream);
        return;
    }
    bool is_plural = print_who(wording, json_array_get(wording->sites, 0), concerns_threads(wording));
    bool waits = finding->problem <= PROBLEM_IDLE_AMONG_TASKS;
    fprintf(stream, " %s%s ", waits ? "wait" : "spend", is_plural ? "" : "s");
    for (size_t i = 0; i < finding->sites.count; i++) {
        if (i > 0)
            fputs(!waits ? ", and " : i == 1 ? "; there is more waiting " : " and ", stream);
        if (!waits) {
            print_seconds(stream, finding->sites.all[i].seconds);
            fputc(' ', stream);
        }
        fputs("in ", stream);
        print_place(stream, json_array_get(wording->sites, i), 0);
    }
    if (finding->caused_waiting > finding->seconds / 10) {
        fputs(". That makes others wait ", stream);
        print_seconds(stream, finding->caused_waiting);
    }
    fputc('.', stream);
}

static bool is_library_function(const struct region *region)
{
    return region->paradigm == PARADIGM_SAMPLING && region->begin_line <= 0;
}

static void print_contributors(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    size_t shared = json_array_size(json_object_get(wording->cause, "call_path"));
    bool is_alone = finding->contributors.count == 1;
    for (size_t i = 0; i < finding->contributors.count; i++) {
        const json_t *site = json_array_get(wording->contributors, i);
        struct site part = finding->contributors.all[i];
        bool is_itself = part.path == finding->cause.path;
        if (is_alone && is_itself)
            return;
        fputs(i == 0 ? ": " : ", ", wording->stream);
        if (is_alone && part.seconds > 0.9 * finding->cause.seconds)
            fputs("in ", wording->stream);
        else
            fprintf(wording->stream, "%.0f%% in ", 100 * part.seconds / finding->cause.seconds);
        size_t depth = json_array_size(json_object_get(site, "call_path"));
        /* Of a library's function, such as sin, a user wants to know the caller too. */
        size_t shown = depth > shared + 1 && is_library_function(region_at(wording->survey, part.path)) ? 2 : 1;
        if (is_itself)
            fputs("its own code", wording->stream);
        else
            print_place(wording->stream, site, depth > shared ? depth - shown : 0);
    }
}

static void print_cause(const struct wording *wording)
{
    FILE *stream = wording->stream;
    enum problem problem = wording->finding->problem;
    if (problem == PROBLEM_SERIAL_CODE) {
        fputs("Only the master runs ", stream);
    } else if (is_gap(wording->survey, wording->finding->cause.path)) {
        print_device(wording, wording->cause);
        fputs(" has work queued meanwhile, and has not started it.", stream);
        return;
    } else if (wording->survey->paths[wording->finding->cause.path].is_on_device) {
        print_device(wording, wording->cause);
        fputs(problem == PROBLEM_DEVICE_COPY ? " is busy with " : " is late from ", stream);
    } else {
        bool is_plural = print_who(wording, wording->cause, concerns_threads(wording) || has_threads(wording->survey));
        if (problem == PROBLEM_LOCK)
            fprintf(stream, " hold%s the lock during ", is_plural ? "" : "s");
        else
            fprintf(stream, " %s late from ", is_plural ? "are" : "is");
    }
    print_place(stream, wording->cause, 0);
    print_contributors(wording);
    fputc('.', stream);
}

static void print_saving(const struct wording *wording)
{
    FILE *stream = wording->stream;
    const struct finding *finding = wording->finding;
    double run_time = wording->survey->run_time;
    if (finding->saving < run_time / 1000) {
        fprintf(stream, "%s would not shorten the run by itself", wording->advice.fix);
    } else {
        fprintf(stream, "%s would save %s", wording->advice.fix, finding->is_replayed ? "" : "roughly ");
        print_seconds(stream, finding->saving);
        fprintf(stream, " (%.*f%% of the run)", finding->saving < run_time / 10, 100 * finding->saving / run_time);
    }
    if (finding->saving_if_removed > 1.1 * finding->saving + run_time / 1000) {
        fputs("; without the excess, ", stream);
        print_seconds(stream, finding->saving_if_removed);
    }
    fputc('.', stream);
}

static void print_title(const struct wording *wording)
{
    json_t *coverage = describe_traced_part(wording->survey);
    fputs(wording->advice.title, wording->stream);
    if (json_is_object(coverage)) {
        fputs(", in the first ", wording->stream);
        print_seconds(wording->stream, number_in(coverage, "to"));
        fputs(" of ", wording->stream);
        print_seconds(wording->stream, number_in(coverage, "run_seconds"));
    }
    json_decref(coverage);
}

static json_t *sentence(struct wording *wording, void (*print)(const struct wording *))
{
    char *text;
    size_t size;
    wording->stream = open_memstream(&text, &size);
    print(wording);
    fclose(wording->stream);
    *text = (char)toupper((unsigned char)*text);
    return json_take_text(text);
}

static json_t *describe_sites(struct survey *survey, const struct top_sites *sites)
{
    json_t *list = json_array();
    for (size_t i = 0; i < sites->count; i++)
        json_array_append_new(list, describe_site(survey, sites->all[i], NULL));
    return list;
}

static json_t *describe_episode(const struct report *report, struct episode episode)
{
    if (episode.last == 0 || report->cube_locations[episode.location] == NO_ID)
        return json_null();
    const struct trace *trace = &report->analysis->trace;
    return json_pack("{sI,sf,sf}", "location", (json_int_t)report->cube_locations[episode.location], "from",
                     (double)excess(episode.first, trace->start_time) / (double)trace->ticks_per_second, "to",
                     (double)excess(episode.last, trace->start_time) / (double)trace->ticks_per_second);
}

json_t *describe_finding(struct survey *survey, const struct finding *finding)
{
    bool has_cause = finding->cause.path != NO_ID;
    struct wording wording = {survey,
                              finding,
                              advice_for(survey, finding),
                              describe_sites(survey, &finding->sites),
                              has_cause ? describe_site(survey, finding->cause, finding->cause_by_location)
                                        : json_null(),
                              describe_sites(survey, &finding->contributors)};
    json_t *text = json_object();
    json_object_set_new(text, "what", sentence(&wording, print_what));
    json_object_set_new(text, "cause", has_cause ? sentence(&wording, print_cause) : json_null());
    json_object_set_new(text, "advice", json_text(wording.advice.text));
    json_object_set_new(text, "saving", isnan(finding->saving) ? json_null() : sentence(&wording, print_saving));
    json_t *result = json_object();
    json_object_set_new(result, "kind", json_text(wording.advice.kind));
    json_object_set_new(result, "title", sentence(&wording, print_title));
    json_object_set_new(result, "seconds", json_number_or_null(finding->seconds));
    json_object_set_new(result, "share", json_number_or_null(finding->seconds / survey->total_time));
    json_object_set_new(result, "text", text);
    json_object_set_new(result, "saving", json_number_or_null(finding->saving));
    json_object_set_new(result, "saving_if_removed", json_number_or_null(finding->saving_if_removed));
    json_object_set_new(result, "sites", wording.sites);
    json_object_set_new(result, "cause", wording.cause);
    json_object_set_new(result, "contributors", wording.contributors);
    json_object_set_new(result, "episode", describe_episode(survey->report, finding->episode));
    return result;
}
