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
    struct slices *slices;
    const struct stat_listing *listing;
    FILE *stream;
    int name_width, metric_width;
    bool has_number; /* Cube keeps the trailing zeros of all numbers but the first */
    double *row;
};

static struct sheet open_sheet(struct slices *slices, const struct stat_listing *listing, FILE *stream)
{
    slices->sums_extremes = true; /* as Cube does, over callees and over locations */
    return (struct sheet){slices, listing, stream, .row = allocate(slices->values.location_count, sizeof(double))};
}

static const struct metric *metric_of(const struct sheet *sheet, uint32_t id)
{
    return &sheet->slices->profile->metrics[id];
}

static const char *name_of(const struct sheet *sheet, uint32_t path)
{
    return path_region(sheet->slices->profile, path)->name;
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

static void put_number(struct sheet *sheet, double value, bool is_whole, int width)
{
    if (isnan(value))
        put_cell(sheet, "", width);
    else if (sheet->listing->is_table)
        fprintf(sheet->stream, " %*.*f", width - 1, is_whole ? 0 : LISTED_DIGITS, value);
    else
        fprintf(sheet->stream, is_whole ? ",%.0f" : sheet->has_number ? ",%#g" : ",%g", value);
    sheet->has_number = true;
}

static int longest_name(const struct sheet *sheet, size_t tag_length)
{
    size_t longest = strlen("Routine");
    for_each (path, sheet->listing->paths) {
        longest = MAX(longest, strlen(name_of(sheet, *path)) + tag_length);
        for_each_callee (callee, sheet->slices, *path)
            longest = MAX(longest, strlen(name_of(sheet, callee)) + INDENT);
    }
    return (int)longest;
}

static void put_sums(struct sheet *sheet, uint32_t path, bool with_callees)
{
    for_each (id, sheet->listing->metrics) {
        const struct metric *metric = metric_of(sheet, *id);
        slices_path_row(sheet->slices, (struct slice){*id, with_callees}, path, sheet->row);
        put_number(sheet, sum_of(sheet->row, sheet->slices->values.location_count), is_integral(metric->type),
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

void list_callees(struct slices *slices, const struct stat_listing *listing, FILE *stream)
{
    struct sheet sheet = open_sheet(slices, listing, stream);
    sheet.name_width = longest_name(&sheet, strlen("INCL()")) + 1;
    put_name(&sheet, 0, "Routine", sheet.name_width);
    put_metric_headings(&sheet, CALLEE_COLUMN_WIDTH);
    for_each (path, listing->paths) {
        put_tagged_name(&sheet, 0, "INCL", *path);
        put_sums(&sheet, *path, true);
        put_tagged_name(&sheet, INDENT, "EXCL", *path);
        put_sums(&sheet, *path, false);
        for_each_callee (callee, slices, *path) {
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

static double variance_of(const double *values, size_t count, double mean)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return count > 1 ? squares / (double)(count - 1) : NAN;
}

static void put_distribution(struct sheet *sheet, struct slice slice, uint32_t path, int indent)
{
    const struct metric *metric = metric_of(sheet, slice.metric);
    size_t count = sheet->slices->values.location_count;
    slices_path_row(sheet->slices, slice, path, sheet->row);
    double sum = sum_of(sheet->row, count), mean = sum / (double)count;
    double figures[COUNT_OF(statistics)] = {sum, mean, variance_of(sheet->row, count, mean)};
    estimate_quartiles(sheet->row, count, figures + COUNT_OF(figures) - QUARTILE_COUNT);

    put_name(sheet, 0, metric->unique_name, sheet->metric_width);
    fputs(sheet->listing->is_table ? "" : ",", sheet->stream);
    put_tagged_name(sheet, indent,
                    slices_is_leaf(sheet->slices, path) ? "LEAF"
                    : slice.with_callees                ? "INCL"
                                                        : "EXCL",
                    path);
    fprintf(sheet->stream, sheet->listing->is_table ? "%7zu" : ",%zu", count);
    for (size_t i = 0; i < COUNT_OF(statistics); i++)
        put_number(sheet, figures[i], statistics[i].can_be_whole && is_integral(metric->type), statistics[i].width);
    putc('\n', sheet->stream);
}

void list_distributions(struct slices *slices, const struct stat_listing *listing, FILE *stream)
{
    struct sheet sheet = open_sheet(slices, listing, stream);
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
            put_distribution(&sheet, (struct slice){*metric, true}, *path, 0);
            if (slices_is_leaf(slices, *path))
                continue;
            put_distribution(&sheet, (struct slice){*metric, false}, *path, INDENT);
            for_each_callee (callee, slices, *path)
                put_distribution(&sheet, (struct slice){*metric, true}, callee, INDENT);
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
    return a->time > b->time ? -1 : a->time < b->time ? 1 : (a->id > b->id) - (a->id < b->id);
}

/* A growable array. A sampled region has time but no visits. */
static struct ranked_region *rank_regions(struct slices *slices, uint32_t time, uint32_t visits, size_t count)
{
    struct ranked_region *ranking = NULL;
    for (uint32_t id = 0; id < arrlenu(slices->profile->definitions.regions); id++) {
        struct ranked_region region = {id, slices_region_total(slices, (struct slice){time}, id)};
        if (region.time != 0 || slices_region_total(slices, (struct slice){visits}, id) != 0)
            arrput(ranking, region);
    }
    if (ranking)
        qsort(ranking, arrlenu(ranking), sizeof *ranking, compare_times);
    if (arrlenu(ranking) > count)
        arrsetlen(ranking, count);
    return ranking;
}

static void put_region_total(struct sheet *sheet, struct slice slice, uint32_t region)
{
    const struct metric *metric = metric_of(sheet, slice.metric);
    put_number(sheet, slices_region_total(sheet->slices, slice, region), is_integral(metric->type),
               width_for(metric->unique_name, REGION_COLUMN_WIDTH));
}

bool list_top_regions(struct slices *slices, const struct stat_listing *listing, size_t count, FILE *stream,
                      struct error *error)
{
    static const char first_heading[] = "cube::Region";
    const struct region *regions = slices->profile->definitions.regions;
    uint32_t time = profile_find_metric(slices->profile, "time"),
             visits = profile_find_metric(slices->profile, "visits");
    if (time == NO_ID || visits == NO_ID)
        return failure(error, "the list of top regions needs the metrics time and visits");
    struct ranked_region *ranking = rank_regions(slices, time, visits, count);
    struct sheet sheet = {slices, listing, stream, .name_width = width_for(first_heading, 0)};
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
        put_region_total(&sheet, (struct slice){visits}, region->id);
        put_region_total(&sheet, (struct slice){time}, region->id);
        put_region_total(&sheet, (struct slice){time, .with_callees = true}, region->id);
        for_each (metric, listing->metrics)
            put_region_total(&sheet, (struct slice){*metric}, region->id);
        putc('\n', stream);
    }
    arrfree(ranking);
    return true;
}
