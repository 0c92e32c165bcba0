#include "report/algebra/algebra.h"

#include <string.h>
#include <sys/param.h>

#include "base/containers.h"
#include "format/cube/writer.h"
#include "report/algebra/dimensions.h"

enum { MOST_REPEATED_PATHS = 10000000 };

struct calculation {
    enum operation operation;
    struct profile result;
    struct operand *operands;
    struct encoding *encodings; /* growable array by the result's metric */
    uint8_t *row, *missing_row; /* of the result */
    uint8_t *term, *converted;  /* rows of an operand, in its encoding and in the result's */
    uint32_t missing_metric;    /* the one that `missing_row` is cleared for */
};

static struct encoding encoding_in(const struct operand *operand, uint32_t metric)
{
    return cube_encoding(operand->arithmetic.cube, operand->metrics[metric]);
}

/* That of the first input, unless numbers of different types meet. */
static struct encoding choose_encoding(const struct calculation *calculation, uint32_t metric)
{
    struct encoding chosen = {0};
    for_each (operand, calculation->operands) {
        uint32_t own = profile_find_metric(operand->profile, calculation->result.metrics[metric].unique_name);
        if (own == NO_ID || operand->profile->metrics[own].is_opaque)
            continue;
        struct encoding provided = cube_encoding(operand->arithmetic.cube, own);
        if (chosen.stride == 0)
            chosen = provided;
        else if (is_integral(chosen.type) && !is_same_encoding(chosen, provided))
            chosen = is_integral(provided.type) ? encoding_of("INT64") : REAL_ENCODING;
    }
    if (is_integral(chosen.type) && calculation->operation == OPERATION_DIFFERENCE)
        chosen.type = VALUE_INT64;
    return chosen;
}

static void choose_storage(struct calculation *calculation)
{
    size_t widest = sizeof(double), length = arrlenu(calculation->result.definitions.locations);
    for (uint32_t id = 0; id < arrlenu(calculation->result.metrics); id++) {
        arrput(calculation->encodings, choose_encoding(calculation, id));
        /* Some paths then have no values: that is not the sum of their callees', and for a minimum it is not 0. */
        if (calculation->operands->has_recursive_roots) {
            calculation->result.metrics[id].includes_callees = false;
            calculation->result.metrics[id].is_empty &= is_plain(arrlast(calculation->encodings));
        }
        widest = MAX(widest, arrlast(calculation->encodings).stride);
        for_each (operand, calculation->operands)
            if (operand->metrics[id] != NO_ID && encoding_in(operand, id).stride > widest)
                widest = encoding_in(operand, id).stride;
    }
    calculation->row = allocate(length, widest);
    calculation->missing_row = allocate(length, widest);
    calculation->term = allocate(length, widest);
    calculation->converted = allocate(length, widest);
}

/* Adds `term` to the row. Neighbouring locations mostly stay neighbours. */
static void add_term(struct calculation *calculation, const struct operand *operand, uint32_t metric)
{
    struct encoding given = encoding_in(operand, metric), wanted = calculation->encodings[metric];
    size_t count = operand->arithmetic.values.location_count;
    uint8_t *term = is_same_encoding(given, wanted) ? calculation->term : calculation->converted;
    if (term != calculation->term && !form_convert(given, calculation->term, wanted, term, count))
        return;
    if (calculation->operation == OPERATION_DIFFERENCE && operand != calculation->operands)
        form_scale(wanted, term, count, -1);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && operand->columns[end] == operand->columns[end - 1] + 1;)
            end++;
        form_add(wanted, calculation->row + (size_t)operand->columns[first] * wanted.stride, 1,
                 term + first * wanted.stride, end - first);
    }
}

static bool takes_shares(const struct calculation *calculation)
{
    return calculation->operation == OPERATION_MEAN || calculation->operation == OPERATION_CUT;
}

/* Cube adds shares to a row that it has filled with zero bytes on writing the first location. So the minima of the
 * other locations become 0. */
static void begin_row(struct calculation *calculation, uint32_t metric)
{
    struct encoding encoding = calculation->encodings[metric];
    size_t length = arrlenu(calculation->result.definitions.locations);
    if (takes_shares(calculation))
        memset(calculation->row, 0, length * encoding.stride);
    form_clear(encoding, calculation->row, takes_shares(calculation) ? 1 : length);
}

/* Returns whether there was anything to add. A missing minimum is the largest number, and is multiplied as that. */
static bool add_path(struct calculation *calculation, struct operand *operand, uint32_t metric, uint32_t path,
                     bool is_first)
{
    struct arithmetic *arithmetic = &operand->arithmetic;
    struct view view = {operand->metrics[metric], calculation->result.metrics[metric].includes_callees};
    bool counts_missing = !is_plain(encoding_in(operand, metric)) &&
                          (calculation->operation != OPERATION_CUT || operand->profile->metrics[view.metric].is_empty);
    if (!counts_missing && !values_has_row(&arithmetic->values, view.metric, path) &&
        (!view.with_callees || is_leaf(&arithmetic->outline, path)))
        return false;
    if (is_first)
        begin_row(calculation, metric);
    (takes_shares(calculation) ? arithmetic_share : arithmetic_path)(arithmetic, view, path, calculation->term);
    add_term(calculation, operand, metric);
    return true;
}

static bool is_missing(struct calculation *calculation, uint32_t metric)
{
    struct encoding encoding = calculation->encodings[metric];
    size_t length = arrlenu(calculation->result.definitions.locations);
    if (calculation->missing_metric != metric)
        form_clear(encoding, calculation->missing_row, length);
    calculation->missing_metric = metric;
    return memcmp(calculation->row, calculation->missing_row, length * encoding.stride) == 0;
}

static bool provides(const struct operand *operand, uint32_t metric, uint32_t path)
{
    return operand->metrics[metric] != NO_ID && operand->paths[path] != NO_ID;
}

/* In a merger, the last input that has the path and values of the metric gives them. Otherwise NULL. */
static const struct operand *only_operand(const struct calculation *calculation, uint32_t metric, uint32_t path)
{
    const struct operand *only = NULL;
    for_each (operand, calculation->operands)
        if (calculation->operation == OPERATION_MERGE && provides(operand, metric, path) &&
            (!only || !operand->profile->metrics[operand->metrics[metric]].is_empty))
            only = operand;
    return only;
}

static bool fetch_encoded(void *context, uint32_t metric, uint32_t path, const void **row, struct error *error)
{
    struct calculation *calculation = context;
    bool has_terms = false, has_folded = !calculation->result.metrics[metric].includes_callees;
    const struct operand *only = only_operand(calculation, metric, path);
    for_each (operand, calculation->operands) {
        if (only ? operand != only : !provides(operand, metric, path))
            continue;
        uint32_t own = operand->paths[path];
        has_terms |= add_path(calculation, operand, metric, own, !has_terms);
        for (uint32_t folded = operand->first_folded[own]; has_folded && folded != NO_ID;
             folded = operand->next_folded[folded])
            has_terms |= add_path(calculation, operand, metric, folded, !has_terms);
        if (!values_succeeded(&operand->arithmetic.values, error))
            return false;
    }
    *row = has_terms && !is_missing(calculation, metric) ? calculation->row : NULL;
    /* A metric without any row would read as zero bytes. */
    if (!*row && path == 0 && !is_plain(calculation->encodings[metric])) {
        form_clear(calculation->encodings[metric], calculation->row,
                   arrlenu(calculation->result.definitions.locations));
        *row = calculation->row;
    }
    return true;
}

/* What a file says of its run holds for the result only if all inputs say the same. */
static void keep_common_attributes(struct calculation *calculation)
{
    for_each (attribute, calculation->operands->profile->attributes) {
        bool is_common = true;
        for_each (operand, calculation->operands) {
            const char *value = profile_find_attribute(operand->profile, attribute->key);
            is_common &= value && strcmp(value, attribute->value) == 0;
        }
        if (is_common)
            profile_add_attribute(&calculation->result, attribute->key, attribute->value);
    }
}

bool algebra_write(const struct algebra *algebra, const char *path, struct error *error)
{
    const struct profile *first = cube_profile(*algebra->inputs);
    if (count_copied_paths(algebra, first) > arrlenu(first->tree.paths) + MOST_REPEATED_PATHS)
        return failure(error, "-r %s: each of its recursive calls becomes a root, which would add over %d call paths",
                       algebra->root, MOST_REPEATED_PATHS);
    struct calculation calculation = {algebra->operation, .missing_metric = NO_ID};
    calculation.operands = unite_dimensions(algebra, &calculation.result);
    keep_common_attributes(&calculation);
    choose_storage(&calculation);
    bool is_written = cube_write_encoded(
        path, &calculation.result, (struct encoded_source){calculation.encodings, fetch_encoded, &calculation}, error);
    arrfree(calculation.encodings);
    free(calculation.row);
    free(calculation.missing_row);
    free(calculation.term);
    free(calculation.converted);
    operands_free(calculation.operands);
    profile_free(&calculation.result);
    return is_written;
}
