/* The explorer with one view, web/diff, which shows a difference and both call trees in one. */
#include <math.h>
#include <string.h>

#include "report/comparison/difference.h"
#include "report/diagnosis/sites.h"
#include "report/page/document.h"

/* A smaller call path becomes part of its caller, unless it is a change. */
static const double least_share = 1e-5;

enum { MOST_NODES = 20000 };

/* By node: the larger of its two shares of the study's metric, with callees; to be freed. */
static double *weigh_nodes(const struct comparison *comparison)
{
    const struct study *study = comparison->study;
    double *weights = allocate(node_count(study), sizeof *weights);
    for (uint32_t side = 0; side < SIDES; side++) {
        struct samples samples = comparison_samples(comparison, side, study->metric);
        for (size_t node = node_count(study); node-- > 1;) {
            weights[node] = fmax(weights[node], estimate_at(samples, node).value / comparison->totals[side].value);
            samples_add(samples, study->tree.paths[node].parent, samples, node);
        }
        free(samples.values);
    }
    for_each (change, comparison->changes)
        weights[change->node] = INFINITY;
    for (size_t node = node_count(study); node-- > 1;)
        weights[study->tree.paths[node].parent] = fmax(weights[study->tree.paths[node].parent], weights[node]);
    return weights;
}

static double least_weight(const double *weights, size_t count)
{
    double least = count <= MOST_NODES ? 0 : least_share;
    for (;; least *= 2) {
        size_t kept = 0;
        for (size_t node = 0; node < count; node++)
            kept += weights[node] >= least;
        if (kept <= MOST_NODES || least > 1)
            return least;
    }
}

/* Each row is a parent's row and a name. Sets `rows` by node. */
static json_t *describe_rows(const struct comparison *comparison, uint32_t *rows)
{
    const struct study *study = comparison->study;
    double *weights = weigh_nodes(comparison), least = least_weight(weights, node_count(study));
    json_t *result = json_array();
    for (size_t node = 0; node < node_count(study); node++) {
        json_int_t parent = node ? (json_int_t)rows[study->tree.paths[node].parent] : -1;
        bool is_kept = node == 0 || weights[node] >= least;
        rows[node] = (uint32_t)(is_kept ? (json_int_t)json_array_size(result) : parent);
        if (is_kept)
            json_array_append_new(result, json_pack("[I, o]", parent, json_text(study->regions[node]->label)));
    }
    free(weights);
    return result;
}

/* The block has the own values of all rows before, then after. */
static void add_values(struct document *document, const struct comparison *comparison, const char *metric, size_t index,
                       const uint32_t *rows, size_t row_count)
{
    float *values = allocate(SIDES * row_count, sizeof *values);
    for (uint32_t side = 0; side < SIDES; side++) {
        struct samples samples = comparison_samples(comparison, side, metric);
        for (size_t node = 0; node < node_count(comparison->study); node++)
            values[side * row_count + rows[node]] += (float)estimate_at(samples, node).value;
        free(samples.values);
    }
    char *name = format_text("diff/%zu", index);
    document_add_bytes(document, name, values, SIDES * row_count * sizeof *values);
    free(name);
    free(values);
}

static bool is_shown(const struct study *study, const char *metric)
{
    bool has_values = strcmp(metric, study->metric) == 0;
    if (!study_has_metric(study, metric))
        return false;
    for_each (run, study->runs)
        has_values |= digest_series(run, metric)->sums != NULL;
    return has_values;
}

static void add_tree(struct document *document, const struct comparison *comparison)
{
    const struct study *study = comparison->study;
    uint32_t *rows = allocate(node_count(study), sizeof *rows);
    json_t *described = describe_rows(comparison, rows), *metrics = json_array(), *changed = json_array();
    size_t row_count = json_array_size(described);
    if (row_count < node_count(study))
        document_note_omission(document, "diff", "The %zu smallest call paths count as part of their callers.",
                               node_count(study) - row_count);
    for_each (series, study->runs->series) {
        if (!is_shown(study, series->name))
            continue;
        add_values(document, comparison, series->name, json_array_size(metrics), rows, row_count);
        json_array_append_new(metrics, json_pack("{s:s, s:s, s:s, s:i}", "name", series->name, "label", series->label,
                                                 "unit", series->unit, "depth", (int)series->depth));
    }
    for_each (change, comparison->changes)
        json_array_append_new(changed, json_integer(rows[change->node]));
    document_add_json(document, "diff/tree",
                      json_pack("{s:o, s:o, s:o}", "rows", described, "metrics", metrics, "changedRows", changed));
    free(rows);
}

bool write_difference_page(const struct comparison *comparison, json_t *difference, const char *path,
                           struct error *error)
{
    char *title =
        format_text("%s → %s", study_run(comparison->study, BEFORE)->title, study_run(comparison->study, AFTER)->title);
    struct document document;
    bool is_open = document_open(&document, path, title, error);
    free(title);
    if (!is_open)
        return false;
    document_add_json(&document, "diff", json_incref(difference));
    add_tree(&document, comparison);
    return document_commit(&document, error);
}
