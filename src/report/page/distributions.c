#include "report/page/distributions.h"

#include <math.h>

#include "base/containers.h"

/* In units of the least weight that gets a row. */
enum { REMAINDER_WEIGHT = 8, FINE_WEIGHT = 1 << 6, EXACT_WEIGHT = 1 << 14 };

struct remainder {
    uint32_t node;
    double weight;
    double *row;
};

struct metric_output {
    const struct cell *next_cell, *end;
    uint8_t *rows, *remainders; /* growable arrays */
    struct remainder *pending;  /* growable array, by depth: those that wait for the walk to reach their node */
};

struct distributions {
    struct own_values *own;
    size_t length;
    double least_weight;
    struct metric_output *outputs; /* by metric */
    struct losses losses;
};

static enum row_width width_of(const struct cell *cell, double least_weight)
{
    return best_width(&cell->summary, cell->weight < least_weight                  ? WIDTH_LEFT_OUT
                                      : cell->weight < least_weight * FINE_WEIGHT  ? WIDTH_COARSE
                                      : cell->weight < least_weight * EXACT_WEIGHT ? WIDTH_FINE
                                                                                   : WIDTH_EXACT);
}

/* The first root takes what is left. */
static bool gets_remainder(uint32_t node, double weight, double least_weight)
{
    return node == 0 || weight >= least_weight * REMAINDER_WEIGHT;
}

/* `left_out` has the weight by node, and is zeroed. */
static size_t count_remainders(const struct outline *outline, double *left_out, double least_weight)
{
    size_t count = 0;
    for (uint32_t node = (uint32_t)arrlenu(outline->nodes); node-- > 0;) {
        if (left_out[node] == 0)
            continue;
        if (gets_remainder(node, left_out[node], least_weight))
            count++;
        else if (outline->nodes[node].parent != NO_ID)
            left_out[outline->nodes[node].parent] += left_out[node];
        left_out[node] = 0;
    }
    return count;
}

static size_t size_of_all(const struct own_values *own, struct cell **totals, double least_weight)
{
    enum { REMAINDER_HEAD_SIZE = 32 };
    size_t size = 0, remainder_count = 0;
    double *left_out = allocate(arrlenu(own->outline->nodes), sizeof *left_out);
    for_each (cells, totals) {
        bool has_left_out = false;
        for_each (cell, *cells) {
            enum row_width width = width_of(cell, least_weight);
            size += encoded_row_size(&cell->summary, width);
            if (width == WIDTH_LEFT_OUT) {
                left_out[cell->node] = cell->weight;
                has_left_out = true;
            }
        }
        if (has_left_out)
            remainder_count += count_remainders(own->outline, left_out, least_weight);
    }
    free(left_out);
    return size + remainder_count * (REMAINDER_HEAD_SIZE + own->values->location_count * WIDTH_FINE);
}

static double find_least_weight(const struct own_values *own, struct cell **totals, size_t budget)
{
    if (size_of_all(own, totals, 0) <= budget)
        return 0;
    double too_low = -60, enough = 12; /* powers of two */
    while (enough - too_low > 0.001) {
        double middle = (too_low + enough) / 2;
        if (size_of_all(own, totals, exp2(middle)) <= budget)
            enough = middle;
        else
            too_low = middle;
    }
    return exp2(enough);
}

static enum value_type type_of(const struct distributions *all, uint32_t metric)
{
    return all->own->values->profile->metrics[metric].type;
}

static void add_to_remainder(struct distributions *all, uint32_t metric, uint32_t node, double weight,
                             const double *row)
{
    struct metric_output *output = &all->outputs[metric];
    if (arrlenu(output->pending) == 0 || arrlast(output->pending).node != node)
        arrput(output->pending, ((struct remainder){node, 0, allocate(all->length, sizeof(double))}));
    arrlast(output->pending).weight += weight;
    combine_rows(type_of(all, metric), arrlast(output->pending).row, row, all->length);
}

static void write_cell(struct distributions *all, uint32_t metric, const struct cell *cell)
{
    const double *row = own_values_row(all->own, metric);
    enum row_width width = row ? width_of(cell, all->least_weight) : WIDTH_LEFT_OUT;
    encode_row(&all->outputs[metric].rows, row, &cell->summary, width);
    all->losses.row_count++;
    all->losses.rounded_count += is_rounded(&cell->summary, width);
    all->losses.left_out_count += width == WIDTH_LEFT_OUT;
    if (row && width == WIDTH_LEFT_OUT)
        add_to_remainder(all, metric, cell->node, cell->weight, row);
}

/* Writes the node's remainder if it is large enough or can go no further, and else passes it to the caller. */
static void settle_remainder(struct distributions *all, uint32_t metric, uint32_t node)
{
    struct metric_output *output = &all->outputs[metric];
    if (arrlenu(output->pending) == 0 || arrlast(output->pending).node != node)
        return;
    struct remainder remainder = arrpop(output->pending);
    uint32_t parent = all->own->outline->nodes[node].parent;
    if (gets_remainder(node, remainder.weight, all->least_weight)) {
        struct row_summary summary = summarize_row(remainder.row, all->length, type_of(all, metric));
        append_bytes(&output->remainders, &node, sizeof node);
        append_bytes(&output->remainders, &summary.total, sizeof summary.total);
        encode_row(&output->remainders, remainder.row, &summary, best_width(&summary, WIDTH_FINE));
    } else if (parent != NO_ID) {
        add_to_remainder(all, metric, parent, remainder.weight, remainder.row);
    }
    free(remainder.row);
}

static void add_block(struct document *document, const char *prefix, uint32_t metric, struct metric_output *output)
{
    append_bytes(&output->rows, output->remainders, arrlenu(output->remainders));
    char *name = format_text("%s/rows/%u", prefix, metric);
    document_add_bytes(document, name, output->rows, arrlenu(output->rows));
    free(name);
    arrfree(output->rows);
    arrfree(output->remainders);
    arrfree(output->pending);
}

struct losses add_distributions(struct document *document, const char *prefix, struct own_values *own,
                                struct cell **totals, size_t budget)
{
    size_t metric_count = arrlenu(totals), length = own->values->location_count;
    struct distributions all = {own, length, find_least_weight(own, totals, budget),
                                allocate(metric_count, sizeof *all.outputs)};
    uint32_t *used_metrics = NULL;
    for (uint32_t metric = 0; metric < metric_count; metric++) {
        if (!totals[metric])
            continue;
        arrput(used_metrics, metric);
        all.outputs[metric] = (struct metric_output){totals[metric], totals[metric] + arrlenu(totals[metric])};
    }
    for (uint32_t node = (uint32_t)arrlenu(own->outline->nodes); node-- > 0;) {
        own_values_load(own, node);
        for_each (metric, used_metrics) {
            struct metric_output *output = &all.outputs[*metric];
            if (output->next_cell < output->end && output->next_cell->node == node)
                write_cell(&all, *metric, output->next_cell++);
            settle_remainder(&all, *metric, node);
        }
    }
    for_each (metric, used_metrics)
        add_block(document, prefix, *metric, &all.outputs[*metric]);
    arrfree(used_metrics);
    free(all.outputs);
    return all.losses;
}
