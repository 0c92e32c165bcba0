#include "report/page/totals.h"

#include <string.h>

#include "base/containers.h"

static uint32_t root_of(const struct metric *metrics, uint32_t metric)
{
    while (metrics[metric].parent != NO_ID)
        metric = metrics[metric].parent;
    return metric;
}

static double importance_of(const struct metric *root)
{
    return strcmp(root->unique_name, "time") == 0 ? 1 : is_additive(root->type) ? 1.0 / 16 : 1.0 / 64;
}

/* A cell weighs its share of its tree of metrics, and more where a finding leads to it. */
static void weigh_cells(struct cell **totals, const struct metric *metrics, const struct outline *outline)
{
    enum { NAMED_FACTOR = 1000 };
    double *magnitudes = allocate(arrlenu(metrics), sizeof *magnitudes);
    for (uint32_t metric = 0; metric < arrlenu(metrics); metric++) {
        uint32_t root = root_of(metrics, metric);
        for_each (cell, totals[metric])
            magnitudes[root] += cell->summary.magnitude;
    }
    for (uint32_t metric = 0; metric < arrlenu(metrics); metric++) {
        uint32_t root = root_of(metrics, metric);
        double importance = importance_of(&metrics[root]);
        for_each (cell, totals[metric])
            cell->weight = (float)(importance * cell->summary.magnitude / magnitudes[root] *
                                   (outline->nodes[cell->node].is_named ? NAMED_FACTOR : 1));
    }
    free(magnitudes);
}

struct cell **find_totals(struct own_values *own)
{
    const struct metric *metrics = own->values->profile->metrics;
    struct cell **totals = NULL;
    while (arrlenu(totals) < arrlenu(metrics))
        arrput(totals, NULL);
    for (uint32_t node = (uint32_t)arrlenu(own->outline->nodes); node-- > 0;) {
        own_values_load(own, node);
        for (uint32_t metric = 0; metric < arrlenu(totals); metric++) {
            const double *row = own_values_row(own, metric);
            if (!row)
                continue;
            struct cell cell = {node, .summary = summarize_row(row, own->values->location_count, metrics[metric].type)};
            arrput(totals[metric], cell);
        }
    }
    weigh_cells(totals, metrics, own->outline);
    return totals;
}

void free_totals(struct cell **totals)
{
    for_each (cells, totals)
        arrfree(*cells);
    arrfree(totals);
}
