/* Sorting and searching for arrays that are mostly in order already. */
#pragma once

#include "base/compiler.h"

/* The first `index` below `count` for which `condition` holds, or `count`. It must hold for all later ones too. */
#define FIRST_WHERE(index, count, condition)                                                   \
    ({                                                                                         \
        size_t low_ = 0, high_ = (count);                                                      \
        while (low_ < high_) {                                                                 \
            size_t index = low_ + (high_ - low_) / 2; /* NOLINT(bugprone-macro-parentheses) */ \
            if (condition)                                                                     \
                high_ = index;                                                                 \
            else                                                                               \
                low_ = (index) + 1;                                                            \
        }                                                                                      \
        low_;                                                                                  \
    })

/* Like qsort, but takes one pass over what is sorted. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
void sort_numbers(uint64_t *numbers, size_t count);
void sort_reals(double *reals, size_t count);

/* A stable sort, in linear time, of structs whose first field is a uint32_t below `key_limit`. */
void sort_by_first_field(void *items, size_t count, size_t size, size_t key_limit);

/* Turns counts at [1..count] into the places at which each bucket starts. */
void accumulate_counts(uint32_t *counts, size_t count);
