/* The values by location, cut to a budget.
 *
 * The less a cell weighs, the fewer bytes its row gets, down to none. Rows that are left out are added up in a
 * *remainder* at one of their callers, so that larger parts of the program stay complete. */
#pragma once

#include "report/page/document.h"
#include "report/page/totals.h"

struct losses {
    size_t row_count, rounded_count, left_out_count;
};

/* Adds the block PREFIX/rows/METRIC for each metric that has cells: a row for each cell, and then the remainders, each
 * a row after its node (32 bits) and its total (a double). */
struct losses add_distributions(struct document *document, const char *prefix, struct own_values *own,
                                struct cell **totals, size_t budget);
