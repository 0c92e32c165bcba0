#include "report/comparison/difference.h"

#include <math.h>
#include <string.h>

#include "base/patterns.h"
#include "report/diagnosis/sites.h"

static json_t *with_values(json_t *object, double before, double after)
{
    json_object_set_new(object, "before", json_number_or_null(before));
    json_object_set_new(object, "after", json_number_or_null(after));
    json_object_set_new(object, "change", json_number_or_null((after - before) / fabs(before)));
    return object;
}

static json_t *describe_change(const struct comparison *comparison, const struct change *change)
{
    static const char *const scopes[] = {
        [SCOPE_PATH] = "path",           [SCOPE_NEW] = "new",       [SCOPE_GONE] = "gone",
        [SCOPE_PEAK] = "slowest_thread", [SCOPE_REGION] = "region", [SCOPE_SUBTREE] = "subtree"};
    json_t *result = with_values(describe_node(comparison->study, change->node), change->before, change->after);
    const char *kind = change->kind == CHANGE_WITH_SCALE    ? "scale"
                       : change->kind == CHANGE_UNCONFIRMED ? "unconfirmed"
                       : change->after > change->before     ? "regression"
                                                            : "improvement";
    json_object_set_new(result, "kind", json_string(kind));
    json_object_set_new(result, "scope", json_string(scopes[change->scope]));
    return result;
}

/* The parts of time that everyone knows, wait states, and whatever is not a time. */
static bool is_listed(const struct series *series)
{
    if (strcmp(series->unit, "sec") != 0)
        return series->depth == 0;
    return series->is_wait_state || MATCHES(series->name, "comp", "mpi", "omp_time", "pthread_time", "omp_idle_threads",
                                            "io_time", "mpi_io", "cuda_time", "opencl_time", "hip_time");
}

static json_t *describe_metric(const struct comparison *comparison, const struct series *series)
{
    struct estimate totals[SIDES];
    for (uint32_t side = 0; side < SIDES; side++) {
        struct samples samples = comparison_samples(comparison, side, series->name);
        totals[side] = estimate_total(samples, node_count(comparison->study));
        free(samples.values);
    }
    if (totals[BEFORE].value == 0 && totals[AFTER].value == 0)
        return NULL;
    double run = comparison->seconds[BEFORE].value * comparison->factors[BEFORE];
    double least = strcmp(series->unit, "sec") == 0 ? erratic_share(comparison) * run : 0;
    json_t *metric =
        json_pack("{s:s, s:s, s:s, s:b}", "name", series->name, "label", series->label, "unit", series->unit,
                  "has_changed", trend_of(comparison, totals[BEFORE], totals[AFTER], least) != 0);
    return with_values(metric, totals[BEFORE].value, totals[AFTER].value);
}

static json_t *describe_metrics(const struct comparison *comparison)
{
    json_t *metrics = json_array();
    for_each (series, comparison->study->runs->series) {
        json_t *metric = is_listed(series) && study_has_metric(comparison->study, series->name)
                             ? describe_metric(comparison, series)
                             : NULL;
        if (metric)
            json_array_append_new(metrics, metric);
    }
    return metrics;
}

static json_t *describe_side(const struct comparison *comparison, uint32_t side)
{
    json_t *result = describe_group(comparison->study, side);
    json_object_set_new(result, "seconds", json_number_or_null(comparison->seconds[side].value));
    json_object_set_new(result, "total", json_number_or_null(comparison->totals[side].value));
    return result;
}

static char *describe_basis(const struct comparison *comparison)
{
    const struct digest *run = comparison->study->runs;
    const char *label = study_label(comparison->study);
    const char *worker = study_worker(comparison->study);
    if (!comparison->has_two_scales)
        return run->threads == 1 ? format_text("%s", label) : format_text("%s, mean over the %ss", label, worker);
    if (comparison->study->scaling == SCALING_STRONG)
        return format_text("%s, summed over the %ss, which share the same work (strong scaling)", label, worker);
    return format_text("%s, mean over the %ss, each with the same work (weak scaling)", label, worker);
}

static char *describe_verdict(const struct comparison *comparison, bool has_regression, bool has_improvement)
{
    double percent = 100 * comparison->limits.threshold;
    if (has_regression)
        return format_text("Regression of more than %g%%%s.", percent, has_improvement ? ", beside improvements" : "");
    if (has_improvement)
        return format_text("Improvement of more than %g%%, and no regression.", percent);
    return format_text(
        "No change of more than %g%% stands out from the noise%s.", percent,
        comparison->changes && !comparison->study->is_disturbed ? ", but for those that come with the scale" : "");
}

json_t *describe_difference(const struct comparison *comparison)
{
    const struct study *study = comparison->study;
    bool has_regression = comparison->run_trend > 0, has_improvement = comparison->run_trend < 0;
    json_t *changes = json_array();
    for_each (change, comparison->changes) {
        json_array_append_new(changes, describe_change(comparison, change));
        has_regression |= change->kind == CHANGE_REAL && change->after > change->before;
        has_improvement |= change->kind == CHANGE_REAL && change->after < change->before;
    }
    const char *scaling = study->scaling == SCALING_STRONG ? "strong" : "weak";
    return json_pack("{s:o, s:o, s:s, s:s, s:o, s:s?, s:o, s:f, s:f, s:b, s:b, s:o, s:o, s:o}", "before",
                     describe_side(comparison, BEFORE), "after", describe_side(comparison, AFTER), "metric",
                     study->metric, "unit", digest_series(study->runs, study->metric)->unit, "focus",
                     json_text(study->focus), "scaling", comparison->has_two_scales ? scaling : NULL, "basis",
                     json_take_text(describe_basis(comparison)), "threshold", comparison->limits.threshold, "min_share",
                     comparison->limits.min_share, "is_disturbed", study->is_disturbed, "has_regression",
                     has_regression, "verdict",
                     json_take_text(describe_verdict(comparison, has_regression, has_improvement)), "changes", changes,
                     "metrics", describe_metrics(comparison));
}
