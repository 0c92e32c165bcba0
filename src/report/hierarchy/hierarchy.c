#include "report/hierarchy/hierarchy.h"

#include <math.h>
#include <string.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "format/cube/writer.h"
#include "report/hierarchy/metric_table.h"

#define IDLE_THREADS_KEY "Partitur::IdleThreads"

/* A formula is flattened into terms, each an input metric or a derivation. */
struct term {
    double factor;
    uint64_t classes; /* that a region must all have */
    uint32_t metric;
    enum derivation derivation;
};

struct output_metric {
    uint32_t copied_metric; /* NO_ID when the terms apply */
    struct term *terms;     /* growable array */
};

struct hierarchy {
    struct values input;
    uint64_t *classes, present_classes;
    struct derived *derived;
    bool *is_excluded;             /* by table row: its conditions, or an ancestor's, do not hold */
    struct profile output;         /* shares all but its metrics and attributes with the input */
    struct output_metric *metrics; /* growable array */
    double *row;
};

static void exclude_rows(struct hierarchy *hierarchy)
{
    size_t count = 0;
    while (metric_table[count].unique_name)
        count++;
    hierarchy->is_excluded = allocate(count, sizeof(bool));
    for (const struct metric_row *row = metric_table; row->unique_name; row++)
        if (!(hierarchy->present_classes & CLASS_BIT(row->only_with)) ||
            (row->only_beside && profile_find_metric(hierarchy->input.profile, row->only_beside) == NO_ID))
            memset(&hierarchy->is_excluded[row - metric_table], true, (size_t)(end_of_subtree(row) - row));
}

static void add_input_term(const struct hierarchy *hierarchy, const char *name, struct term term, struct term **terms)
{
    term.metric = profile_find_metric(hierarchy->input.profile, name);
    if (term.metric == NO_ID || hierarchy->input.profile->metrics[term.metric].is_opaque)
        return;
    arrput(*terms, term);
}

static void flatten(struct hierarchy *hierarchy, const struct metric_row *row, struct term term, struct term **terms);

static void flatten_formula(struct hierarchy *hierarchy, const char *formula, struct term term, struct term **terms)
{
    char *copy = copy_text(formula), *rest = copy;
    double factor = term.factor;
    for (const char *word; (word = strsep(&rest, " "));) {
        if (*word == '+' || *word == '-')
            term.factor = *word == '+' ? factor : -factor;
        else if (*word == '$')
            add_input_term(hierarchy, word + 1, term, terms);
        for (const struct metric_row *row = metric_table; row->unique_name; row++)
            if (strcmp(row->unique_name, word) == 0)
                flatten(hierarchy, row, term, terms);
    }
    free(copy);
}

/* Appends the row's terms, each under the factor and classes of `term`. */
static void flatten(struct hierarchy *hierarchy, const struct metric_row *row, struct term term, struct term **terms)
{
    if (hierarchy->is_excluded[row - metric_table])
        return;
    term.classes |= CLASS_BIT(row->within);
    if (row->derivation) {
        term.derivation = row->derivation;
        if (derived_applies(hierarchy->derived, row->derivation))
            arrput(*terms, term);
    } else if (!row->formula) {
        add_input_term(hierarchy, row->unique_name, term, terms);
    } else if (strcmp(row->formula, SUM_OF_CHILDREN) == 0) {
        for (const struct metric_row *child = row + 1; child->depth > row->depth; child = end_of_subtree(child))
            flatten(hierarchy, child, term, terms);
    } else {
        flatten_formula(hierarchy, row->formula, term, terms);
    }
}

static void drop_zero_terms(const struct hierarchy *hierarchy, struct term *terms)
{
    for (size_t i = arrlenu(terms); i-- > 0;)
        if (terms[i].classes & ~hierarchy->present_classes ||
            (!terms[i].derivation && hierarchy->input.profile->metrics[terms[i].metric].is_empty))
            arrdel(terms, i);
}

static void add_table_metrics(struct hierarchy *hierarchy)
{
    uint32_t ancestors[UINT8_MAX + 1] = {NO_ID}; /* the parent for each depth */
    const char *unit = "sec";
    for (const struct metric_row *row = metric_table; row->unique_name; row++) {
        if (row->depth == 0)
            unit = row->unit ? row->unit : "sec";
        struct term *terms = NULL;
        if (profile_find_metric(&hierarchy->output, row->unique_name) == NO_ID)
            flatten(hierarchy, row, (struct term){.factor = 1}, &terms);
        if (!terms) {
            row = end_of_subtree(row) - 1;
            continue;
        }
        drop_zero_terms(hierarchy, terms);
        struct metric metric = {row->unique_name,
                                row->display_name,
                                unit,
                                row->description,
                                .type = strcmp(unit, "sec") == 0 ? VALUE_DOUBLE : VALUE_INT64,
                                .is_empty = arrlenu(terms) == 0,
                                .parent = ancestors[row->depth]};
        ancestors[row->depth + 1] = (uint32_t)arrlenu(hierarchy->metrics);
        arrput(hierarchy->output.metrics, metric);
        arrput(hierarchy->metrics, ((struct output_metric){NO_ID, terms}));
    }
}

/* Cube wants one type of value within a tree of metrics. */
static uint32_t carried_parent(const struct hierarchy *hierarchy, struct metric metric)
{
    if (metric.parent == NO_ID)
        return NO_ID;
    uint32_t parent =
        profile_find_metric(&hierarchy->output, hierarchy->input.profile->metrics[metric.parent].unique_name);
    return parent != NO_ID && (hierarchy->output.metrics[parent].type == VALUE_DOUBLE) == (metric.type == VALUE_DOUBLE)
               ? parent
               : NO_ID;
}

static bool is_in_table(const char *unique_name)
{
    const struct metric_row *row = metric_table;
    while (row->unique_name && strcmp(row->unique_name, unique_name) != 0)
        row++;
    return row->unique_name != NULL;
}

static void carry_over_metrics(struct hierarchy *hierarchy)
{
    const struct profile *input = hierarchy->input.profile;
    for (uint32_t id = 0; id < arrlenu(input->metrics); id++) {
        struct metric metric = input->metrics[id];
        if (metric.is_opaque || (metric.is_empty && is_in_table(metric.unique_name)) ||
            profile_find_metric(&hierarchy->output, metric.unique_name) != NO_ID)
            continue;
        metric.parent = carried_parent(hierarchy, metric);
        arrput(hierarchy->output.metrics, metric);
        arrput(hierarchy->metrics, ((struct output_metric){id}));
    }
}

static bool term_has_row(const struct hierarchy *hierarchy, const struct term *term, uint32_t path)
{
    if (term->classes & ~hierarchy->classes[hierarchy->output.tree.paths[path].region])
        return false;
    return term->derivation ? derived_has_row(hierarchy->derived, term->derivation, path)
                            : values_has_row(&hierarchy->input, term->metric, path);
}

static bool has_row(void *context, uint32_t metric, uint32_t path)
{
    const struct hierarchy *hierarchy = context;
    struct output_metric output = hierarchy->metrics[metric];
    if (output.copied_metric != NO_ID)
        return hierarchy->input.source.has_row(hierarchy->input.source.context, output.copied_metric, path);
    for_each (term, output.terms)
        if (term_has_row(hierarchy, term, path))
            return true;
    return false;
}

static void compute_row(struct hierarchy *hierarchy, uint32_t metric, uint32_t path, union value *values)
{
    size_t length = hierarchy->input.location_count;
    double *row = memset(hierarchy->row, 0, length * sizeof *row);
    for_each (term, hierarchy->metrics[metric].terms)
        if (!term_has_row(hierarchy, term, path))
            continue;
        else if (term->derivation)
            derived_add_row(hierarchy->derived, term->derivation, path, term->factor, row);
        else
            values_add_row(&hierarchy->input, term->metric, path, term->factor, row);
    if (hierarchy->output.metrics[metric].type == VALUE_DOUBLE)
        memcpy(values, row, length * sizeof *row);
    else
        for (size_t i = 0; i < length; i++)
            values[i].signed_count = fabs(row[i]) < 0x1p63 ? (int64_t)row[i] : INT64_MAX;
}

static bool fetch(void *context, uint32_t metric, const uint32_t *paths, size_t path_count, union value *rows,
                  struct error *error)
{
    struct hierarchy *hierarchy = context;
    struct row_source input = hierarchy->input.source;
    if (hierarchy->metrics[metric].copied_metric != NO_ID)
        return input.fetch(input.context, hierarchy->metrics[metric].copied_metric, paths, path_count, rows, error);
    for (size_t i = 0; i < path_count; i++)
        compute_row(hierarchy, metric, paths[i], rows + i * hierarchy->input.location_count);
    return values_succeeded(&hierarchy->input, error);
}

static void hierarchy_free(struct hierarchy *hierarchy)
{
    for_each (metric, hierarchy->metrics)
        arrfree(metric->terms);
    arrfree(hierarchy->metrics);
    arrfree(hierarchy->output.metrics);
    arrfree(hierarchy->output.attributes);
    derived_free(hierarchy->derived);
    values_free(&hierarchy->input);
    free(hierarchy->classes);
    free(hierarchy->is_excluded);
    free(hierarchy->row);
}

bool hierarchy_write(struct cube *input, const char *path, bool with_idle_threads, struct error *error)
{
    const struct profile *profile = cube_profile(input);
    struct hierarchy hierarchy = {.output = *profile, .present_classes = CLASS_BIT(ANY_REGION)};
    hierarchy.output.metrics = NULL;
    hierarchy.output.attributes = NULL;
    /* The versions are the writer's to give, and the mapping of clusters names call paths by ids that change. */
    for_each (attribute, profile->attributes)
        if (!MATCHES(attribute->key, "Cube*", "CLUSTER*"))
            arrput(hierarchy.output.attributes, *attribute);
    if (!with_idle_threads)
        arrput(hierarchy.output.attributes, ((struct attribute){IDLE_THREADS_KEY, "omitted"}));

    values_init(&hierarchy.input, profile, cube_values(input));
    hierarchy.classes = classify_regions(profile, profile_find_metric(profile, "mpi_latesender") != NO_ID);
    for_each (call_path, profile->tree.paths)
        hierarchy.present_classes |= hierarchy.classes[call_path->region];
    hierarchy.derived = derived_create(&hierarchy.input, hierarchy.classes, with_idle_threads);
    hierarchy.row = allocate(hierarchy.input.location_count, sizeof *hierarchy.row);
    exclude_rows(&hierarchy);
    add_table_metrics(&hierarchy);
    carry_over_metrics(&hierarchy);

    bool written = cube_write(path, &hierarchy.output, (struct row_source){fetch, &hierarchy, has_row}, error);
    hierarchy_free(&hierarchy);
    return written;
}

bool is_post_processed(const struct profile *profile)
{
    return profile_find_metric(profile, "execution") != NO_ID;
}

bool omits_idle_threads(const struct profile *post_processed)
{
    return profile_find_attribute(post_processed, IDLE_THREADS_KEY) != NULL;
}
