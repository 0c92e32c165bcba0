/* The call tree as the page shows it: without what is out of focus and, if it is huge, with its smallest parts merged.
 */
#pragma once

#include "report/values.h"

struct outline_node {
    uint32_t parent;       /* NO_ID for a root. The tree of tasks is one, since its time is counted elsewhere too */
    uint32_t path;         /* NO_ID where the node stands for several */
    uint32_t first_member; /* of the paths whose values it has; NO_ID for a mere caller of the focus */
    uint32_t member_count;
    bool is_named; /* by the diagnosis */
};

struct outline {
    struct outline_node *nodes; /* growable array, depth first */
    uint32_t *next_member;      /* by path */
    size_t merged_count;        /* of paths without a node of their own */
};

/* Both arrays are by path. Named paths keep their nodes. */
struct outline outline_create(struct values *values, const bool *is_in_focus, const bool *is_named);
void outline_free(struct outline *outline);
