/* Profiles and traces in other tools' formats. Everything is written as it is read. */
#pragma once

#include <stdio.h>

#include "report/slices.h"

struct export
{
    struct slices *slices;
    uint32_t *metrics; /* growable array; stacks and flame charts take the first */
    bool is_by_location;
    FILE *stream;
    bool has_omitted_negatives; /* a result: stacks and flame charts cannot show them */
};

void export_csv(struct export *export);
void export_json(struct export *export);
void export_folded_stacks(struct export *export);
void export_flame_chart(struct export *export);

/* In Chrome's trace event format, which Perfetto reads. `path` is an anchor file or its folder. */
bool export_trace(const char *path, FILE *stream, struct error *error);
