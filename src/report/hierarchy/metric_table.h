/* The metric hierarchy of summary.cubex and trace.cubex.
 *
 * To show a new metric of the analyser, add a row with its depth, names and description below its parent. A row that
 * has no operand in the input is left out, with all below it. */
#pragma once

#include "report/hierarchy/derived.h"
#include "report/hierarchy/region_classes.h"

#define SUM_OF_CHILDREN "children"

/* The fields are in the order in which rows read best. */
struct metric_row { // NOLINT(clang-analyzer-optin.performance.Padding)
    uint8_t depth;  /* a row's parent is the last one before it with less */
    const char *unique_name, *display_name, *description;

    /* Names with " + " and " - " between them: those of other rows, or with a `$` those of the input. Without a formula
     * or a derivation, the row is the input's metric of the same name. */
    const char *formula;
    enum region_class within; /* the value is zero in other regions */
    enum derivation derivation;

    /* Conditions for the row and all below it: a class that the run has, and a metric that the input has. */
    enum region_class only_with;
    const char *only_beside;

    const char *unit;   /* of a root and all below it; "sec" if NULL */
    bool is_wait_state; /* time lost in waiting, not a part of another wait state; square lists the largest */
};

/* Ends with a row without a name. */
extern const struct metric_row metric_table[];

/* The first row after those below `row`. */
const struct metric_row *end_of_subtree(const struct metric_row *row);
