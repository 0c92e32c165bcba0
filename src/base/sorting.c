#include "base/sorting.h"

#include <string.h>

#include "base/memory.h"

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    for (size_t i = 1; i < count; i++)
        if (compare((char *)items + (i - 1) * size, (char *)items + i * size) > 0) {
            qsort(items, count, size, compare);
            return;
        }
}

static int compare_numbers(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

void sort_numbers(uint64_t *numbers, size_t count)
{
    sort_items(numbers, count, sizeof *numbers, compare_numbers);
}

static int compare_reals(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

void sort_reals(double *reals, size_t count)
{
    qsort(reals, count, sizeof *reals, compare_reals);
}

static uint32_t key_at(const void *items, size_t index, size_t size)
{
    uint32_t key;
    memcpy(&key, (const char *)items + index * size, sizeof key);
    return key;
}

void accumulate_counts(uint32_t *counts, size_t count)
{
    for (size_t i = 1; i <= count; i++)
        counts[i] += counts[i - 1];
}

void sort_by_first_field(void *items, size_t count, size_t size, size_t key_limit)
{
    size_t in_order = 1;
    while (in_order < count && key_at(items, in_order - 1, size) <= key_at(items, in_order, size))
        in_order++;
    if (in_order >= count)
        return;
    uint32_t *places = allocate(key_limit + 1, sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[key_at(items, i, size) + 1]++;
    accumulate_counts(places, key_limit);
    char *copy = memcpy(reallocate(NULL, count * size), items, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + (size_t)places[key_at(copy, i, size)]++ * size, copy + i * size, size);
    free(copy);
    free(places);
}
