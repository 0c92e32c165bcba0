/* The values that cube_dump prints. An item is a call path, or in a flat profile a region. */
#include <string.h>
#include <sys/param.h>

#include "base/containers.h"
#include "report/export/text.h"
#include "report/listing/listing.h"

enum { CELL_PADDING = 12, RULE_LENGTH = 79 };

static const char subroutines_caption[] = "   Subroutines     ";

/* One item's values of one metric: by location, or only the total. */
struct column {
    struct encoding encoding;
    uint8_t *own;
    uint8_t *subroutines; /* in a flat profile only */
    bool has_subroutines;
};

struct dump {
    struct arithmetic *arithmetic;
    const struct dump_listing *listing;
    FILE *stream;
    uint32_t *items, *places; /* growable arrays; a place is an index into a column */
    struct column *columns;   /* growable array: one for each metric that stands on the same line */
};

static uint32_t *choose_items(const struct arithmetic *arithmetic, const struct dump_listing *listing)
{
    size_t region_count = arrlenu(arithmetic->profile->definitions.regions);
    bool *is_called = allocate(region_count, sizeof *is_called);
    uint32_t *items = NULL;
    for_each (path, listing->paths)
        if (listing->is_flat)
            is_called[arithmetic->profile->tree.paths[*path].region] = true;
        else
            arrput(items, *path);
    for (uint32_t region = 0; region < region_count; region++)
        if (is_called[region])
            arrput(items, region);
    free(is_called);
    return items;
}

static void read_column(const struct dump *dump, uint32_t metric, uint32_t item, struct column *column)
{
    const struct dump_listing *listing = dump->listing;
    struct view view = {metric, listing->with_callees && !listing->is_flat, listing->without_submetrics,
                        listing->is_aggregated};
    column->encoding = cube_encoding(dump->arithmetic->cube, metric);
    if (!listing->is_flat) {
        arithmetic_path(dump->arithmetic, view, item, column->own);
        return;
    }
    arithmetic_region(dump->arithmetic, view, item, column->own);
    view.with_callees = true;
    column->has_subroutines = arithmetic_region(dump->arithmetic, view, item, column->subroutines);
}

/* Returns the length. */
static size_t put_cell(const struct dump *dump, const struct column *column, const uint8_t *values, uint32_t place)
{
    if (values == column->subroutines && !column->has_subroutines)
        return (size_t)fprintf(dump->stream, "0.");
    return form_print(column->encoding, values + (size_t)place * column->encoding.stride, dump->stream);
}

static uint32_t number_of(const struct dump *dump, uint32_t item)
{
    return dump->listing->is_flat ? item : dump->arithmetic->outline.numbers[item];
}

/* To be freed. */
static char *caption_of(const struct dump *dump, uint32_t item)
{
    const struct profile *profile = dump->arithmetic->profile;
    const struct region *region =
        dump->listing->is_flat ? &profile->definitions.regions[item] : path_region(profile, item);
    return format_text("%s(id=%u)", region->name, number_of(dump, item));
}

static void put_lines(const struct dump *dump, uint32_t item, char separator)
{
    for_each (place, dump->places) {
        put_integer(number_of(dump, item), dump->stream);
        if (!dump->listing->is_aggregated) {
            putc_unlocked(separator, dump->stream);
            put_integer(*place, dump->stream);
        }
        for_each (column, dump->columns) {
            putc_unlocked(separator, dump->stream);
            put_cell(dump, column, column->own, *place);
            if (dump->listing->is_flat) {
                putc_unlocked(separator, dump->stream);
                put_cell(dump, column, column->subroutines, *place);
            }
        }
        putc_unlocked('\n', dump->stream);
    }
}

static void put_all_metrics(const struct dump *dump)
{
    const struct dump_listing *listing = dump->listing;
    fprintf(dump->stream, "%s ID%s", listing->is_flat ? "Region" : "Cnode",
            listing->is_aggregated ? "" : ", Thread ID");
    for_each (metric, listing->metrics) {
        putc(',', dump->stream);
        put_csv_field(dump->arithmetic->profile->metrics[*metric].unique_name, false, dump->stream);
        fputs(listing->is_flat ? ",Subroutines" : "", dump->stream);
    }
    putc('\n', dump->stream);
    for_each (item, dump->items) {
        for (size_t i = 0; i < arrlenu(dump->columns); i++)
            read_column(dump, listing->metrics[i], *item, &dump->columns[i]);
        put_lines(dump, *item, ',');
    }
}

static void put_blocks(const struct dump *dump, uint32_t metric)
{
    bool is_csv = dump->listing->style == DUMP_CSV;
    if (!is_csv)
        fprintf(dump->stream, "# Print out the data of the metric %s\n\n",
                dump->arithmetic->profile->metrics[metric].unique_name);
    for_each (item, dump->items) {
        char *caption = caption_of(dump, *item);
        if (is_csv)
            fputs("\n\n", dump->stream);
        else
            fprintf(dump->stream, "\n#%s%s\n", caption, dump->listing->is_flat ? "   Subroutines " : "");
        free(caption);
        read_column(dump, metric, *item, dump->columns);
        put_lines(dump, *item, is_csv ? ',' : '\t');
    }
    putc('\n', dump->stream);
}

static void repeat(char character, size_t from, size_t to, FILE *stream)
{
    for (; from < to; from++)
        putc_unlocked(character, stream);
}

static void put_table_line(const struct dump *dump, const char *caption, int caption_width, const uint8_t *values)
{
    const struct location *locations = dump->arithmetic->profile->definitions.locations;
    fprintf(dump->stream, "%-*s", caption_width, caption);
    for_each (place, dump->places) {
        size_t length = put_cell(dump, dump->columns, values, *place);
        if (!dump->listing->is_aggregated)
            repeat(' ', length, MAX(strlen(locations[*place].name) + CELL_PADDING, length + 1), dump->stream);
    }
    putc('\n', dump->stream);
}

static void put_table(const struct dump *dump, uint32_t metric)
{
    const struct profile *profile = dump->arithmetic->profile;
    int caption_width = 0;
    for_each (item, dump->items) {
        char *caption = caption_of(dump, *item);
        caption_width = MAX(caption_width, (int)strlen(caption) + 1);
        free(caption);
    }
    fprintf(dump->stream, "Print out the data of the metric %s\n\n%*s", profile->metrics[metric].unique_name,
            caption_width, "");
    for_each (place, dump->places)
        if (dump->listing->is_aggregated)
            fputs("All threads", dump->stream);
        else
            fprintf(dump->stream, "%s%*s", profile->definitions.locations[*place].name,
                    dump->listing->is_flat ? 22 : 13, "");
    putc('\n', dump->stream);
    repeat('-', 0, RULE_LENGTH, dump->stream);
    putc('\n', dump->stream);
    for_each (item, dump->items) {
        char *caption = caption_of(dump, *item);
        read_column(dump, metric, *item, dump->columns);
        put_table_line(dump, caption, caption_width, dump->columns->own);
        if (dump->listing->is_flat)
            put_table_line(dump, subroutines_caption, caption_width, dump->columns->subroutines);
        free(caption);
    }
}

static void put_metrics(const struct dump *dump)
{
    static const char *const titles[][2] = {
        [DUMP_HUMAN] = {"\n\n ===================== DATA =================== \n",
                        "\n\n =============== FLAT PROFILE ============= \n"},
        [DUMP_GNUPLOT] = {"\n\n# ===================== DATA =================== \n",
                          "\n\n# ===================== FLAT PROFILE  =================== \n"},
        [DUMP_CSV] = {"", ""}};
    fputs(titles[dump->listing->style][dump->listing->is_flat], dump->stream);
    for_each (metric, dump->listing->metrics)
        (dump->listing->style == DUMP_HUMAN ? put_table : put_blocks)(dump, *metric);
}

void list_values(struct arithmetic *arithmetic, const struct dump_listing *listing, FILE *stream)
{
    struct dump dump = {arithmetic, listing, stream, choose_items(arithmetic, listing)};
    if (listing->is_aggregated)
        arrput(dump.places, 0);
    else
        for_each (location, listing->locations)
            arrput(dump.places, *location);
    do
        arrput(dump.columns,
               ((struct column){.own = arithmetic_new_row(arithmetic), .subroutines = arithmetic_new_row(arithmetic)}));
    while (listing->style == DUMP_CSV2 && arrlenu(dump.columns) < arrlenu(listing->metrics));
    (listing->style == DUMP_CSV2 ? put_all_metrics : put_metrics)(&dump);
    for_each (column, dump.columns) {
        free(column->own);
        free(column->subroutines);
    }
    arrfree(dump.columns);
    arrfree(dump.places);
    arrfree(dump.items);
}
