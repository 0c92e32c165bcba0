#include "report/diagnosis/diagnosis.h"

#include <math.h>
#include <string.h>

#include "base/sorting.h"
#include "report/diagnosis/circumstances.h"
#include "report/diagnosis/devices.h"
#include "report/diagnosis/efficiencies.h"
#include "report/diagnosis/sites.h"
#include "report/diagnosis/wording.h"

enum { SCHEMA = 1, LISTED_FINDINGS = 12 };

/* A run is healthy if no finding loses the first share of its time, and all together lose less than the second. */
static const double harmless_alone = 0.05, harmless_together = 0.1;

static json_t *describe_run(struct survey *survey)
{
    const double *in_mpi = sums_of(survey, "mpi_init_exit")->by_path;
    double starting = 0, ending = 0, rank_count = fmax(1, (double)arrlenu(survey->leaders));
    for (uint32_t path = 0; path < survey->path_count; path++)
        *(strcasestr(region_at(survey, path)->name, "finalize") ? &ending : &starting) += in_mpi[path];
    json_t *run = json_pack("{sI,sI,sb}", "ranks", (json_int_t)arrlenu(survey->leaders), "locations",
                            (json_int_t)survey->location_count, "is_traced", survey->report->analysis != NULL);
    json_object_set_new(run, "threads", json_integer((json_int_t)survey->thread_count));
    json_object_set_new(run, "seconds", json_number_or_null(survey->run_time));
    json_object_set_new(run, "init_seconds", json_number_or_null(starting / rank_count));
    json_object_set_new(run, "finalize_seconds", json_number_or_null(ending / rank_count));
    json_object_set_new(run, "overhead", json_number_or_null(overhead_share(survey)));
    json_object_set_new(run, "covers", describe_traced_part(survey));
    json_object_set_new(run, "facts", describe_facts(survey));
    return run;
}

/* The parts of time and of execution, which add up to the whole. */
static json_t *describe_time(struct survey *survey)
{
    const struct profile *profile = survey->profile;
    uint32_t time = profile_find_metric(profile, "time"), execution = profile_find_metric(profile, "execution");
    json_t *parts = json_array();
    for (uint32_t id = 0; id < arrlenu(profile->metrics); id++) {
        const struct metric *metric = &profile->metrics[id];
        if (metric->parent == NO_ID || id == execution || (metric->parent != time && metric->parent != execution))
            continue;
        double seconds = sums_of_metric(survey, id)->total;
        if (seconds > 0)
            json_array_append_new(parts,
                                  json_pack("{so,so,so,so}", "metric", json_text(metric->unique_name), "label",
                                            json_text(metric->display_name), "seconds", json_number_or_null(seconds),
                                            "share", json_number_or_null(seconds / survey->total_time)));
    }
    double waiting = survey->waits ? 0 : NAN;
    for_each (metric, survey->waits)
        waiting += sums_of_metric(survey, *metric)->total;
    return json_pack("{so,so,so}", "seconds", json_number_or_null(survey->total_time), "waiting",
                     json_number_or_null(waiting), "parts", parts);
}

static json_t *describe_hot_spots(struct survey *survey)
{
    uint32_t metric = profile_find_metric(survey->profile, "execution");
    const double *by_path = sums_of_metric(survey, metric)->by_path;
    struct top_sites top = {0};
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (survey->paths[path].is_counted && by_path[path] >= SMALLEST_FINDING * survey->total_time)
            offer_site(&top, (struct site){metric, path, by_path[path]});
    json_t *list = json_array();
    for (size_t i = 0; i < top.count; i++) {
        json_t *site = describe_site(survey, top.all[i], NULL);
        json_object_set_new(site, "share", json_number_or_null(top.all[i].seconds / survey->total_time));
        json_array_append_new(list, site);
    }
    return list;
}

static int compare_losses(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    return COMPARE(b->seconds, a->seconds) ?: COMPARE(a->problem, b->problem) ?: COMPARE(a->paths[0], b->paths[0]);
}

/* A main thread that only waits for its workers loses nothing, unless they end at different times. */
static void drop_harmless_joins(struct survey *survey, struct finding *findings)
{
    for_each (finding, findings)
        if (finding->problem == PROBLEM_JOIN) {
            estimate_savings(survey, finding);
            double share = finding->is_replayed ? finding->saving / survey->run_time : 0;
            finding->seconds = fmin(finding->seconds, share * survey->total_time);
        }
}

/* A growable array, the largest first. */
static struct finding *collect_findings(struct survey *survey)
{
    struct finding *findings = NULL;
    if (!(survey->total_time > 0 && survey->run_time > 0))
        return NULL;
    find_waiting(survey, &findings);
    find_imbalance(survey, &findings);
    find_device_problems(survey, &findings);
    find_costly_calls(survey, &findings);
    find_idleness_among_tasks(survey, &findings);
    drop_harmless_joins(survey, findings);
    sort_items(findings, arrlenu(findings), sizeof *findings, compare_losses);
    while (arrlen(findings) > 0 && !(arrlast(findings).seconds >= SMALLEST_FINDING * survey->total_time)) {
        finding_free(&arrlast(findings));
        (void)arrpop(findings);
    }
    return findings;
}

/* Frees the findings. */
static void add_findings(struct survey *survey, struct finding *findings, json_t *diagnosis)
{
    double lost = 0;
    for_each (finding, findings)
        lost += finding->seconds / survey->total_time;
    bool is_healthy =
        !findings || (lost < harmless_together && findings[0].seconds < harmless_alone * survey->total_time);
    json_t *list = json_array();
    for_each (finding, findings) {
        if (!is_healthy && json_array_size(list) < LISTED_FINDINGS) {
            estimate_savings(survey, finding);
            find_episode(survey->report, finding);
            json_array_append_new(list, describe_finding(survey, finding));
            if (finding->episode.last > 0)
                arrput(survey->report->episodes, finding->episode);
        }
        finding_free(finding);
    }
    size_t count = json_array_size(list);
    char *verdict =
        is_healthy ? format_text("This run is healthy: no wait, imbalance or communication loses %.0f%% of its time.",
                                 100 * harmless_alone)
                   : format_text("%.0f%% of the time is lost to %zu problem%s%s.", 100 * fmin(1, lost),
                                 arrlenu(findings), arrlenu(findings) == 1 ? "" : "s",
                                 count < arrlenu(findings) ? ", of which the largest follow" : "");
    json_object_set_new(diagnosis, "is_healthy", json_boolean(is_healthy));
    char *pace = describe_pace(survey);
    json_object_set_new(diagnosis, "verdict", json_take_text(format_text("%s%s", verdict, pace)));
    free(verdict);
    free(pace);
    json_object_set_new(diagnosis, "findings", list);
    arrfree(findings);
}

bool diagnose(struct report *report, struct error *error)
{
    struct survey survey;
    survey_start(&survey, report);
    json_t *diagnosis = report->diagnosis = json_pack("{si,so,so}", "schema", SCHEMA, "source",
                                                      json_text(report->title), "focus", json_text(report->focus));
    json_object_set_new(diagnosis, "run", describe_run(&survey));
    json_object_set_new(diagnosis, "time", describe_time(&survey));
    json_object_set_new(diagnosis, "hot_spots", describe_hot_spots(&survey));
    json_object_set_new(diagnosis, "devices", describe_devices(&survey));
    struct finding *findings = collect_findings(&survey);
    json_object_set_new(diagnosis, "efficiencies",
                        describe_efficiencies(&survey, seconds_lost_to(findings, PROBLEM_JOIN)));
    add_findings(&survey, findings, diagnosis);
    json_object_set_new(diagnosis, "notes", describe_notes(&survey));
    bool is_read = values_succeeded(&survey.values, error);
    survey_free(&survey);
    return is_read;
}
