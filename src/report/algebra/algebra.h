/* Makes one profile from several: their difference, merger or mean, or a part of one. */
#pragma once

#include "format/cube/reader.h"

enum operation { OPERATION_DIFFERENCE, OPERATION_MERGE, OPERATION_MEAN, OPERATION_CUT };

struct algebra {
    enum operation operation;
    struct cube **inputs;  /* growable array */
    bool collapses_system; /* into one machine with one node */
    const char *root;      /* the name of the region whose calls become the roots, or NULL */
    const char **pruned;   /* growable array: the names of regions whose calls are folded into their callers */
};

/* Opaque metrics are left out, and as in Cube so are void sub-metrics. */
bool algebra_write(const struct algebra *algebra, const char *path, struct error *error);
