#include "report/scaling/models.h"

#include <math.h>

#include "base/sorting.h"
#include "report/comparison/samples.h"
#include "report/diagnosis/phrases.h"
#include "report/diagnosis/sites.h"
#include "report/page/document.h"
#include "report/scaling/laws.h"

/* The default target, in multiples of the largest size. */
static const double default_reach = 8;

/* A call path is modelled if it has the first share of some run. It is listed if it has the second, or will have it. */
static const double modelled_share = 1e-4, listed_share = 0.01;

/* A law with a larger error predicts nothing. */
static const double largest_error = 0.2;

/* A call path does not scale if it falls behind the ideal by this factor between the largest size and the target. */
static const double tolerated_loss = 1.15;

static double size_of(const struct study *study, size_t run, const double *given_sizes, enum parameter_kind kind)
{
    return given_sizes ? given_sizes[run] : kind == PARAMETER_RANKS ? study->runs[run].ranks : study->runs[run].threads;
}

static uint32_t place_among(const double *sizes, double size)
{
    uint32_t place = 0;
    while (place < arrlenu(sizes) && sizes[place] < size)
        place++;
    return place;
}

/* Ranks, unless they do not tell the runs' widths apart. */
static enum parameter_kind counted_parameter(const struct study *study)
{
    for_each (run, study->runs)
        if ((uint64_t)run->threads * study->runs->ranks != (uint64_t)study->runs->threads * run->ranks)
            return PARAMETER_THREADS;
    return PARAMETER_RANKS;
}

bool group_by_size(struct study *study, const double *given_sizes, struct scales *scales, struct error *error)
{
    scales->kind = given_sizes ? PARAMETER_SIZE : counted_parameter(study);
    for (size_t run = 0; run < arrlenu(study->runs); run++) {
        double size = size_of(study, run, given_sizes, scales->kind);
        uint32_t place = place_among(scales->sizes, size);
        if (place == arrlenu(scales->sizes) || scales->sizes[place] != size)
            arrins(scales->sizes, place, size);
    }
    for (size_t run = 0; run < arrlenu(study->runs); run++)
        study->runs[run].group = place_among(scales->sizes, size_of(study, run, given_sizes, scales->kind));
    size_t count = arrlenu(scales->sizes);
    if (count < FEWEST_POINTS)
        return failure(error, "a model needs runs at %d different %s or more, and these have %zu%s", FEWEST_POINTS,
                       given_sizes ? "sizes" : "numbers of ranks or threads", count,
                       given_sizes ? "" : ". If they differ in something else, name each as SIZE=DIRECTORY");
    if (scales->target != 0 && scales->target <= arrlast(scales->sizes))
        return failure(error, "--at %g: expected more than the largest measured size, %g", scales->target,
                       arrlast(scales->sizes));
    scales->target = scales->target != 0 ? scales->target : default_reach * arrlast(scales->sizes);
    return true;
}

struct modelling {
    const struct study *study;
    const struct scales *scales;
    size_t count;
    struct samples *samples; /* these three by group */
    struct point *totals, *points;
    double ideal_growth; /* from the largest size to the target */
};

static const char *symbol_of(const struct scales *scales)
{
    return scales->kind == PARAMETER_SIZE ? "n" : "p";
}

static json_t *describe_law(const struct modelling *modelling, const struct law *law, const struct point *points)
{
    json_t *values = json_array(), *errors = json_array();
    for (size_t i = 0; i < modelling->count; i++) {
        json_array_append_new(values, json_number_or_null(points[i].value));
        json_array_append_new(errors, json_number_or_null(points[i].error));
    }
    double predicted = law->error <= largest_error ? law_at(law, modelling->scales->target) : NAN;
    return json_pack("{s:o, s:o, s:o, s:f, s:i, s:o, s:o, s:o, s:o}", "law",
                     json_take_text(law_text(law, symbol_of(modelling->scales))), "constant",
                     json_number_or_null(law->constant), "factor", json_number_or_null(law->factor), "power",
                     (double)law->numerator / law->denominator, "logs", law->logs, "error",
                     json_number_or_null(law->error), "values", values, "standard_errors", errors, "predicted",
                     json_number_or_null(predicted));
}

struct model {
    double weight;
    uint32_t node;
    json_t *description; /* NULL for a call path that does not matter */
};

static struct model model_node(const struct modelling *modelling, uint32_t node)
{
    struct point *points = modelling->points;
    double share = 0;
    for (size_t i = 0; i < modelling->count; i++) {
        struct estimate estimate = estimate_at(modelling->samples[i], node);
        points[i] = (struct point){modelling->scales->sizes[i], estimate.value, estimate.error};
        share = fmax(share, estimate.value / modelling->totals[i].value);
    }
    if (share < modelled_share)
        return (struct model){0};
    struct law law = choose_law(points, modelling->count);
    const struct point *last = &points[modelling->count - 1];
    bool fits = law.error <= largest_error;
    double predicted = law_at(&law, modelling->scales->target);
    double ideal_total = modelling->totals[modelling->count - 1].value * modelling->ideal_growth;
    if (share < listed_share && (!fits || predicted < listed_share * ideal_total))
        return (struct model){0};
    bool scales = predicted <= tolerated_loss * modelling->ideal_growth * law_at(&law, last->size);
    json_t *description = describe_node(modelling->study, node);
    json_object_set_new(description, "verdict", json_string(!fits ? "no_fit" : scales ? "scales" : "does_not_scale"));
    json_object_update_new(description, describe_law(modelling, &law, points));
    return (struct model){fits ? predicted : last->value, node, description};
}

static int compare_models(const void *first, const void *second)
{
    const struct model *a = first, *b = second;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->node, b->node);
}

static json_t *model_nodes(const struct modelling *modelling)
{
    struct model *models = NULL;
    for (uint32_t node = 0; node < node_count(modelling->study); node++) {
        struct model model = model_node(modelling, node);
        if (model.description)
            arrput(models, model);
    }
    if (models)
        qsort(models, arrlenu(models), sizeof *models, compare_models);
    json_t *result = json_array();
    for_each (model, models)
        json_array_append_new(result, model->description);
    arrfree(models);
    return result;
}

static json_t *describe_sizes(const struct modelling *modelling)
{
    json_t *sizes = json_array();
    for (uint32_t group = 0; group < modelling->count; group++) {
        json_t *size = describe_group(modelling->study, group);
        json_object_set_new(size, "size", json_real(modelling->scales->sizes[group]));
        json_object_set_new(size, "total", json_number_or_null(modelling->totals[group].value));
        json_array_append_new(sizes, size);
    }
    return sizes;
}

/* What a call path's mean over the threads does at best. */
static const struct ideal {
    const char *name, *words;
    int power;
} ideals[] = {[SCALING_UNKNOWN] = {"linear", "grows no faster than the size", 1},
              [SCALING_STRONG] = {"strong", "falls as 1/p (strong scaling)", -1},
              [SCALING_WEAK] = {"weak", "stays the same (weak scaling)", 0}};

json_t *describe_models(struct study *study, const struct scales *scales)
{
    static const char *const parameters[] = {
        [PARAMETER_RANKS] = "ranks", [PARAMETER_THREADS] = "threads", [PARAMETER_SIZE] = "size"};
    uint32_t count = (uint32_t)arrlenu(scales->sizes);
    assess_disturbance(study, count);
    if (!study->scaling && scales->kind != PARAMETER_SIZE)
        study->scaling = detect_scaling(study, 0, count - 1);
    const struct ideal *ideal = &ideals[study->scaling];
    struct modelling modelling = {study,
                                  scales,
                                  count,
                                  allocate(count, sizeof(struct samples)),
                                  allocate(count, sizeof(struct point)),
                                  allocate(count, sizeof(struct point)),
                                  pow(scales->target / scales->sizes[count - 1], ideal->power)};
    for (uint32_t group = 0; group < count; group++) {
        modelling.samples[group] = sample_undisturbed(study, group, study->metric);
        struct estimate total = estimate_total(modelling.samples[group], node_count(study));
        modelling.totals[group] = (struct point){scales->sizes[group], total.value, total.error};
    }
    const struct series *series = digest_series(study->runs, study->metric);
    char *basis = format_text("%s, without callees, mean over the %ss. At best it %s.", study_label(study),
                              study_worker(study), ideal->words);
    json_t *result =
        json_pack("{s:s, s:s, s:o, s:s, s:s, s:s, s:o, s:o, s:f, s:o}", "metric", series->name, "unit", series->unit,
                  "focus", json_text(study->focus), "parameter", parameters[scales->kind], "symbol", symbol_of(scales),
                  "scaling", ideal->name, "basis", json_take_text(basis), "sizes", describe_sizes(&modelling), "target",
                  scales->target, "models", model_nodes(&modelling));
    for (uint32_t group = 0; group < count; group++)
        free(modelling.samples[group].values);
    free(modelling.samples);
    free(modelling.totals);
    free(modelling.points);
    return result;
}

bool write_models_page(json_t *models, const char *path, struct error *error)
{
    char *title = format_text("%s by %s", text_in(models, "metric"), text_in(models, "parameter"));
    struct document document;
    bool is_open = document_open(&document, path, title, error);
    free(title);
    if (!is_open)
        return false;
    document_add_json(&document, "scaling", json_incref(models));
    return document_commit(&document, error);
}
