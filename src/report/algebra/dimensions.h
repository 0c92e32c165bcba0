/* The union of the inputs' metrics, call paths and locations. */
#pragma once

#include "report/algebra/algebra.h"
#include "report/arithmetic/arithmetic.h"

/* Where one input lies in the result. NO_ID stands for none. */
struct operand {
    const struct profile *profile;
    struct arithmetic arithmetic;
    uint32_t *metrics, *paths;            /* growable arrays by the result's ids */
    uint32_t *first_folded, *next_folded; /* by the input's path: the pruned ones that count for it */
    uint32_t *columns;                    /* by the input's location */
    bool has_recursive_roots;
};

/* More than it has, where a recursive region becomes the root. */
size_t count_copied_paths(const struct algebra *algebra, const struct profile *profile);

/* The result's metrics keep the type and storage of the first input that has them. Returns a growable array. */
struct operand *unite_dimensions(const struct algebra *algebra, struct profile *result);
void operands_free(struct operand *operands);
