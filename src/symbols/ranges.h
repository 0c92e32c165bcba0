/* Things that occupy ranges of addresses, in a growable array. */
#pragma once

#include "base/compiler.h"

struct address_range {
    uint64_t begin, end;
    uint64_t item;
};

/* Ranges with the same beginning end up in order of `item`. */
void sort_ranges(struct address_range *ranges);

/* Of the sorted ranges that begin last at or before the address, the first; NULL unless it covers the address. */
const struct address_range *find_range(const struct address_range *ranges, uint64_t address);
