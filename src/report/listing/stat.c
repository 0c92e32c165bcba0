/* The three forms of cube_stat. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/containers.h"
#include "report/export/text.h"
#include "report/listing/listing.h"
#include "report/listing/quartiles.h"

enum { CALLEE_COLUMN_WIDTH = 13, REGION_COLUMN_WIDTH = 14, COUNT_WIDTH = 7, INDENT = 2 };

struct sheet {
    struct arithmetic *arithmetic;
    const struct stat_listing *listing;
    FILE *stream;
    int name_width, metric_width;
    bool has_number; /* Cube keeps the trailing zeros of all numbers but the first */
    double *row;
};

static struct sheet open_sheet(struct arithmetic *arithmetic, const struct stat_listing *listing, FILE *stream)
{
    return (struct sheet){arithmetic, listing, stream, .row = arithmetic_new_row(arithmetic)};
}

static const struct metric *metric_of(const struct sheet *sheet, uint32_t id)
{
    return &sheet->arithmetic->profile->metrics[id];
}

static bool is_whole(const struct sheet *sheet, uint32_t metric)
{
    struct encoding encoding = cube_encoding(sheet->arithmetic->cube, metric);
    return is_integral(encoding.type) && encoding.size == sizeof(uint64_t);
}

static const char *name_of(const struct sheet *sheet, uint32_t path)
{
    return path_region(sheet->arithmetic->profile, path)->name;
}

static int width_for(const char *heading, int least)
{
    return MAX((int)strlen(heading) + 1, least);
}

static void put_name(const struct sheet *sheet, int indent, const char *name, int width)
{
    if (sheet->listing->is_table)
        fprintf(sheet->stream, "%*s%-*s", indent, "", width - indent, name);
    else
        put_csv_field(name, false, sheet->stream);
}

static void put_tagged_name(const struct sheet *sheet, int indent, const char *tag, uint32_t path)
{
    char *name = format_text("%s(%s)", tag, name_of(sheet, path));
    put_name(sheet, indent, name, sheet->name_width);
    free(name);
}

static void put_cell(const struct sheet *sheet, const char *text, int width)
{
    if (sheet->listing->is_table) {
        fprintf(sheet->stream, "%*s", width, text);
    } else {
        putc(',', sheet->stream);
        put_csv_field(text, false, sheet->stream);
    }
}

static void put_number(struct sheet *sheet, double value, bool has_no_fraction, int width)
{
    if (isnan(value))
        put_cell(sheet, "", width);
    else if (sheet->listing->is_table)
        fprintf(sheet->stream, " %*.*f", width - 1, has_no_fraction ? 0 : LISTED_DIGITS, value);
    else
        fprintf(sheet->stream, has_no_fraction ? ",%.0f" : sheet->has_number ? ",%#g" : ",%g", value);
    sheet->has_number = true;
}

static int longest_name(const struct sheet *sheet, size_t tag_length)
{
    size_t longest = strlen("Routine");
    for_each (path, sheet->listing->paths) {
        longest = MAX(longest, strlen(name_of(sheet, *path)) + tag_length);
        for_each_callee (callee, &sheet->arithmetic->outline, *path)
            longest = MAX(longest, strlen(name_of(sheet, callee)) + INDENT);
    }
    return (int)longest;
}

static void put_sums(struct sheet *sheet, uint32_t path, bool with_callees)
{
    for_each (id, sheet->listing->metrics) {
        const struct metric *metric = metric_of(sheet, *id);
        arithmetic_numbers(sheet->arithmetic, (struct view){*id, with_callees}, path, sheet->row);
        put_number(sheet, sum_of(sheet->row, sheet->arithmetic->values.location_count), is_whole(sheet, *id),
                   width_for(metric->unique_name, CALLEE_COLUMN_WIDTH));
    }
    putc('\n', sheet->stream);
}

static void put_metric_headings(const struct sheet *sheet, int least_width)
{
    for_each (id, sheet->listing->metrics) {
        const char *name = metric_of(sheet, *id)->unique_name;
        put_cell(sheet, name, width_for(name, least_width));
    }
    putc('\n', sheet->stream);
}

void list_callees(struct arithmetic *arithmetic, const struct stat_listing *listing, FILE *stream)
{
    struct sheet sheet = open_sheet(arithmetic, listing, stream);
    sheet.name_width = longest_name(&sheet, strlen("INCL()")) + 1;
    put_name(&sheet, 0, "Routine", sheet.name_width);
    put_metric_headings(&sheet, CALLEE_COLUMN_WIDTH);
    for_each (path, listing->paths) {
        put_tagged_name(&sheet, 0, "INCL", *path);
        put_sums(&sheet, *path, true);
        put_tagged_name(&sheet, INDENT, "EXCL", *path);
        put_sums(&sheet, *path, false);
        for_each_callee (callee, &arithmetic->outline, *path) {
            put_name(&sheet, INDENT, name_of(&sheet, callee), sheet.name_width);
            put_sums(&sheet, callee, true);
        }
        putc('\n', stream);
    }
    free(sheet.row);
}

static const struct {
    const char *heading;
    int width;
    bool can_be_whole;
} statistics[] = {{"Sum", 15, true},   {"Mean", 13},   {"Variance", 14},    {"Minimum", 13, true},
                  {"Quartile 25", 15}, {"Median", 13}, {"Quartile 75", 15}, {"Maximum", 13, true}};

/* Cube's formula, which loses the digits of large and nearly equal values. */
static double variance_of(const double *values, size_t count, double sum)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += values[i] * values[i];
    return count > 1 ? (squares - sum * sum / (double)count) / (double)(count - 1) : NAN;
}

static void put_distribution(struct sheet *sheet, struct view view, uint32_t path, int indent)
{
    const struct metric *metric = metric_of(sheet, view.metric);
    size_t count = sheet->arithmetic->values.location_count;
    arithmetic_numbers(sheet->arithmetic, view, path, sheet->row);
    double sum = sum_of(sheet->row, count), mean = sum / (double)count;
    double figures[COUNT_OF(statistics)] = {sum, mean, variance_of(sheet->row, count, sum)};
    estimate_quartiles(sheet->row, count, figures + COUNT_OF(figures) - QUARTILE_COUNT);

    put_name(sheet, 0, metric->unique_name, sheet->metric_width);
    fputs(sheet->listing->is_table ? "" : ",", sheet->stream);
    put_tagged_name(sheet, indent,
                    is_leaf(&sheet->arithmetic->outline, path) ? "LEAF"
                    : view.with_callees                        ? "INCL"
                                                               : "EXCL",
                    path);
    fprintf(sheet->stream, sheet->listing->is_table ? "%7zu" : ",%zu", count);
    for (size_t i = 0; i < COUNT_OF(statistics); i++)
        put_number(sheet, figures[i], statistics[i].can_be_whole && is_whole(sheet, view.metric), statistics[i].width);
    putc('\n', sheet->stream);
}

void list_distributions(struct arithmetic *arithmetic, const struct stat_listing *listing, FILE *stream)
{
    struct sheet sheet = open_sheet(arithmetic, listing, stream);
    sheet.name_width = longest_name(&sheet, 0) + 1 + INDENT;
    for_each (metric, listing->metrics)
        sheet.metric_width = width_for(metric_of(&sheet, *metric)->unique_name, sheet.metric_width);
    put_name(&sheet, 0, "cube::Metric", sheet.metric_width);
    put_cell(&sheet, "Routine", -sheet.name_width);
    put_cell(&sheet, "Count", COUNT_WIDTH);
    for (size_t i = 0; i < COUNT_OF(statistics); i++)
        put_cell(&sheet, statistics[i].heading, statistics[i].width);
    putc('\n', stream);
    for_each (metric, listing->metrics)
        for_each (path, listing->paths) {
            put_distribution(&sheet, (struct view){*metric, true}, *path, 0);
            if (is_leaf(&arithmetic->outline, *path))
                continue;
            put_distribution(&sheet, (struct view){*metric, false}, *path, INDENT);
            for_each_callee (callee, &arithmetic->outline, *path)
                put_distribution(&sheet, (struct view){*metric, true}, callee, INDENT);
            putc('\n', stream);
        }
    free(sheet.row);
}

struct ranked_region {
    uint32_t id;
    double time;
};

static int compare_times(const void *left, const void *right)
{
    const struct ranked_region *a = left, *b = right;
    return COMPARE(b->time, a->time) ?: COMPARE(a->id, b->id);
}

/* The locations of a node combine as the metric's type says, and the nodes as numbers. */
static double sum_of_nodes(const struct definitions *definitions, struct encoding encoding, const uint8_t *row)
{
    size_t node_count = arrlenu(definitions->system_nodes);
    uint8_t *totals = allocate(node_count, encoding.stride);
    bool *is_used = allocate(node_count, sizeof *is_used);
    form_clear(encoding, totals, node_count);
    for (size_t i = 0; i < arrlenu(definitions->locations); i++) {
        size_t node = definitions->processes[definitions->locations[i].process].system_node;
        form_add(encoding, totals + node * encoding.stride, 1, row + i * encoding.stride, 1);
        is_used[node] = true;
    }
    double sum = 0;
    for (size_t node = 0; node < node_count; node++)
        sum += is_used[node] ? form_number(encoding, totals + node * encoding.stride) : 0;
    free(is_used);
    free(totals);
    return sum;
}

static double path_total(const struct sheet *sheet, struct view view, uint32_t path)
{
    struct arithmetic *arithmetic = sheet->arithmetic;
    struct encoding encoding = cube_encoding(arithmetic->cube, view.metric);
    if (is_plain(encoding) || view.with_callees) {
        arithmetic_numbers(arithmetic, view, path, sheet->row);
        return sum_of(sheet->row, arithmetic->values.location_count);
    }
    arithmetic_path(arithmetic, view, path, sheet->row);
    return sum_of_nodes(&arithmetic->profile->definitions, encoding, (const uint8_t *)sheet->row);
}

/* Recursive calls count once. */
static double region_total(const struct sheet *sheet, struct view view, uint32_t region)
{
    struct arithmetic *arithmetic = sheet->arithmetic;
    double total = 0;
    for (uint32_t path = arithmetic->first_of_region[region]; path != NO_ID; path = arithmetic->next_of_region[path])
        if (!view.with_callees || !arithmetic->is_recursion[path])
            total += path_total(sheet, view, path);
    return total;
}

/* A growable array. A sampled region has time but no visits. */
static struct ranked_region *rank_regions(const struct sheet *sheet, uint32_t time, uint32_t visits, size_t count)
{
    struct ranked_region *ranking = NULL;
    for (uint32_t id = 0; id < arrlenu(sheet->arithmetic->profile->definitions.regions); id++) {
        struct ranked_region region = {id, region_total(sheet, (struct view){time}, id)};
        if (region.time != 0 || region_total(sheet, (struct view){visits}, id) != 0)
            arrput(ranking, region);
    }
    if (ranking)
        qsort(ranking, arrlenu(ranking), sizeof *ranking, compare_times);
    if (arrlenu(ranking) > count)
        arrsetlen(ranking, count);
    return ranking;
}

static void put_region_total(struct sheet *sheet, struct view view, uint32_t region)
{
    const struct metric *metric = metric_of(sheet, view.metric);
    put_number(sheet, region_total(sheet, view, region), is_whole(sheet, view.metric),
               width_for(metric->unique_name, REGION_COLUMN_WIDTH));
}

bool list_top_regions(struct arithmetic *arithmetic, const struct stat_listing *listing, size_t count, FILE *stream,
                      struct error *error)
{
    static const char first_heading[] = "cube::Region";
    const struct region *regions = arithmetic->profile->definitions.regions;
    uint32_t time = profile_find_metric(arithmetic->profile, "time"),
             visits = profile_find_metric(arithmetic->profile, "visits");
    if (time == NO_ID || visits == NO_ID)
        return failure(error, "the list of top regions needs the metrics time and visits");
    struct sheet sheet = open_sheet(arithmetic, listing, stream);
    struct ranked_region *ranking = rank_regions(&sheet, time, visits, count);
    sheet.name_width = width_for(first_heading, 0);
    for_each (region, ranking)
        sheet.name_width = width_for(regions[region->id].name, sheet.name_width);
    put_name(&sheet, 0, first_heading, sheet.name_width);
    fputs(listing->is_table ? " NumberOfCalls ExclusiveTime InclusiveTime"
                            : ",Number of Calls,Exclusive Time,Inclusive Time",
          stream);
    put_metric_headings(&sheet, REGION_COLUMN_WIDTH);
    for_each (region, ranking) {
        if (listing->is_table)
            put_name(&sheet, 0, regions[region->id].name, sheet.name_width);
        else
            put_csv_field(regions[region->id].name, true, stream);
        put_region_total(&sheet, (struct view){visits}, region->id);
        put_region_total(&sheet, (struct view){time}, region->id);
        put_region_total(&sheet, (struct view){time, .with_callees = true}, region->id);
        for_each (metric, listing->metrics)
            put_region_total(&sheet, (struct view){*metric}, region->id);
        putc('\n', stream);
    }
    arrfree(ranking);
    free(sheet.row);
    return true;
}
