#include "symbols/ranges.h"

#include "base/containers.h"
#include "base/sorting.h"

static int compare_ranges(const void *left, const void *right)
{
    const struct address_range *a = left, *b = right;
    return COMPARE(a->begin, b->begin) ?: COMPARE(a->item, b->item);
}

void sort_ranges(struct address_range *ranges)
{
    if (ranges)
        qsort(ranges, arrlenu(ranges), sizeof *ranges, compare_ranges);
}

const struct address_range *find_range(const struct address_range *ranges, uint64_t address)
{
    size_t begun = FIRST_WHERE(i, arrlenu(ranges), ranges[i].begin > address);
    if (begun == 0)
        return NULL;
    const struct address_range *range = &ranges[begun - 1];
    while (range > ranges && range[-1].begin == range->begin)
        range--;
    return address < range->end ? range : NULL;
}
