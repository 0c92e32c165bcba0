/* Each row of the result is a sum of stored rows with signs, so integers stay exact in all 64 bits. */
#include "report/algebra/algebra.h"

#include <string.h>
#include <sys/param.h>

#include "base/containers.h"
#include "format/cube/writer.h"
#include "report/algebra/dimensions.h"
#include "report/slices.h"

struct calculation {
    enum operation operation;
    struct profile result;
    struct operand *operands;
    struct term {
        struct operand *operand;
        uint32_t path;
        int sign;
    } * terms; /* growable array: those of one row */
};

static void choose_storage(struct calculation *calculation, uint32_t id)
{
    struct metric *metric = &calculation->result.metrics[id];
    for_each (operand, calculation->operands) {
        if (operand->metrics[id] == NO_ID)
            continue;
        const struct metric *provided = &operand->profile->metrics[operand->metrics[id]];
        metric->includes_callees &= provided->includes_callees;
        if (is_integral(metric->type) && provided->type != metric->type)
            metric->type = is_integral(provided->type) ? VALUE_INT64 : VALUE_DOUBLE;
    }
    if (is_integral(metric->type) && calculation->operation == OPERATION_DIFFERENCE)
        metric->type = VALUE_INT64;
    if (is_integral(metric->type) && calculation->operation == OPERATION_MEAN)
        metric->type = VALUE_DOUBLE;
}

static void add_term(struct calculation *calculation, struct operand *operand, uint32_t metric, uint32_t path, int sign)
{
    if (operand->values.source.has_row(operand->values.source.context, metric, path))
        arrput(calculation->terms, ((struct term){operand, path, sign}));
}

static void add_terms_of(struct calculation *calculation, struct operand *operand, uint32_t metric, uint32_t path)
{
    const struct metric *result = &calculation->result.metrics[metric];
    metric = operand->metrics[metric];
    path = operand->paths[path];
    int sign = calculation->operation == OPERATION_DIFFERENCE && operand != calculation->operands ? -1 : 1;
    add_term(calculation, operand, metric, path, sign);
    if (!operand->profile->metrics[metric].includes_callees) {
        /* A callee's shortest visit says nothing about its caller's. */
        for (uint32_t folded = operand->first_folded[path]; folded != NO_ID && result->type != VALUE_MINIMUM;
             folded = operand->next_folded[folded])
            add_term(calculation, operand, metric, folded, sign);
    } else if (!result->includes_callees && is_additive(result->type)) {
        for (uint32_t callee = operand->values.first_callee[path]; callee != NO_ID;
             callee = operand->values.next_callee[callee])
            add_term(calculation, operand, metric, callee, -sign);
    }
}

/* In a merger, the last input that has the metric and the path gives the values. */
static bool find_terms(void *context, uint32_t metric, uint32_t path)
{
    struct calculation *calculation = context;
    arrsetlen(calculation->terms, 0);
    for_each (operand, calculation->operands) {
        if (operand->metrics[metric] == NO_ID || operand->paths[path] == NO_ID)
            continue;
        if (calculation->operation == OPERATION_MERGE)
            arrsetlen(calculation->terms, 0);
        add_terms_of(calculation, operand, metric, path);
    }
    return arrlenu(calculation->terms) > 0;
}

static bool apply_term(const struct calculation *calculation, struct term term, uint32_t metric, union value *row,
                       struct error *error)
{
    struct values *values = &term.operand->values;
    uint32_t own_metric = term.operand->metrics[metric];
    union value *fetched = memset(values->fetched, 0, values->location_count * sizeof *fetched);
    if (!values->source.fetch(values->source.context, own_metric, &term.path, 1, fetched, error))
        return false;
    enum value_type from = values->profile->metrics[own_metric].type, to = calculation->result.metrics[metric].type;
    const uint32_t *columns = term.operand->columns;
    size_t count = values->location_count;
    if (is_integral(to))
        for (size_t i = 0; i < count; i++)
            row[columns[i]].count += (uint64_t)term.sign * fetched[i].count;
    else if (to == VALUE_MAXIMUM && calculation->operation == OPERATION_CUT && term.path != calculation->terms->path)
        for (size_t i = 0; i < count; i++)
            row[columns[i]].real = MAX(row[columns[i]].real, fetched[i].real);
    else
        for (size_t i = 0; i < count; i++)
            row[columns[i]].real += term.sign * stored_as_real(fetched[i], from);
    return true;
}

static bool fetch(void *context, uint32_t metric, const uint32_t *paths, size_t path_count, union value *rows,
                  struct error *error)
{
    struct calculation *calculation = context;
    size_t length = arrlenu(calculation->result.definitions.locations);
    for (size_t i = 0; i < path_count; i++) {
        find_terms(calculation, metric, paths[i]);
        for_each (term, calculation->terms)
            if (!apply_term(calculation, *term, metric, rows + i * length, error))
                return false;
    }
    if (calculation->operation == OPERATION_MEAN)
        for (size_t i = 0; i < path_count * length; i++)
            rows[i].real /= (double)arrlenu(calculation->operands);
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
    struct calculation calculation = {algebra->operation};
    calculation.operands = unite_dimensions(algebra, &calculation.result);
    keep_common_attributes(&calculation);
    for (uint32_t metric = 0; metric < arrlenu(calculation.result.metrics); metric++)
        choose_storage(&calculation, metric);
    bool is_written =
        cube_write(path, &calculation.result, (struct row_source){fetch, &calculation, find_terms}, error);
    arrfree(calculation.terms);
    operands_free(calculation.operands);
    profile_free(&calculation.result);
    return is_written;
}
