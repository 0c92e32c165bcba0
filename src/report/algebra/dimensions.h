/* The union of the inputs' metrics, call paths and locations. */
#pragma once

#include "report/algebra/algebra.h"
#include "report/values.h"

/* Where one input lies in the result. NO_ID stands for none. */
struct operand {
    const struct profile *profile;
    struct values values;
    uint32_t *metrics, *paths;            /* growable arrays by the result's ids */
    uint32_t *first_folded, *next_folded; /* by the input's path: the pruned ones that count for it */
    uint32_t *columns;                    /* by the input's location */
};

/* The result's metrics keep the type and storage of the first input that has them. Returns a growable array. */
struct operand *unite_dimensions(const struct algebra *algebra, struct profile *result);
void operands_free(struct operand *operands);
