/* A profile as CSV and as JSON. */
#include <math.h>
#include <string.h>

#include "base/containers.h"
#include "format/cube/layout.h"
#include "report/export/export.h"
#include "report/export/text.h"
#include "report/region_names.h"

enum { EXPORTED_DIGITS = 15 };

/* Spelling out deeper paths would make the output grow with the square of the tree. */
enum { DEEPEST_SPELLED_PATH = 256 };

static const struct metric *metric_at(const struct export *export, size_t index)
{
    return &export->slices->profile->metrics[export->metrics[index]];
}

static size_t row_length(const struct export *export)
{
    return export->is_by_location ? export->slices->values.location_count : 1;
}

static void read_row(const struct export *export, struct slice slice, uint32_t path, double *row)
{
    if (export->is_by_location)
        slices_path_row(export->slices, slice, path, row);
    else
        *row = slices_path_total(export->slices, slice, path);
}

static void put_csv_header(const struct export *export)
{
    fputs("id,parent,depth,region,path,file,line,in_tasks", export->stream);
    fputs(export->is_by_location ? ",location,rank,thread" : "", export->stream);
    for (size_t column = 0; column < 2 * arrlenu(export->metrics); column++) {
        char *heading = format_text("%s%s", metric_at(export, column / 2)->unique_name, column % 2 ? "_inclusive" : "");
        putc(',', export->stream);
        put_csv_field(heading, false, export->stream);
        free(heading);
    }
    putc('\n', export->stream);
}

static void put_csv_path(const struct slices *slices, uint32_t path, struct trail *trail, FILE *stream)
{
    const struct region *region = path_region(slices->profile, path);
    uint32_t parent = slices->profile->tree.paths[path].parent, depth = slices->outline.depths[path];
    fprintf(stream, "%u,", path);
    if (parent != NO_ID)
        put_integer(parent, stream);
    fprintf(stream, ",%u,", depth);
    put_csv_field(region->name, false, stream);
    putc(',', stream);
    if (depth < DEEPEST_SPELLED_PATH) {
        char *label = path_label(slices->profile, path);
        put_csv_field(trail_step(trail, depth, depth ? " > " : "", label), false, stream);
        free(label);
    }
    putc(',', stream);
    put_csv_field(region->file, false, stream);
    fprintf(stream, ",%.0d,%d", region->begin_line, slices->is_in_tasks[path]);
}

static void put_csv_lines(const struct export *export, const char *start, const double *rows)
{
    const struct definitions *definitions = &export->slices->profile->definitions;
    for (size_t place = 0; place < row_length(export); place++) {
        fputs_unlocked(start, export->stream);
        if (export->is_by_location) {
            const struct location *location = &definitions->locations[place];
            fprintf(export->stream, ",%zu,%u,%u", place, definitions->processes[location->process].rank,
                    location->index_in_process);
        }
        for (size_t column = 0; column < 2 * arrlenu(export->metrics); column++) {
            putc_unlocked(',', export->stream);
            put_value(rows[column * row_length(export) + place], metric_at(export, column / 2)->type, EXPORTED_DIGITS,
                      export->stream);
        }
        putc_unlocked('\n', export->stream);
    }
}

void export_csv(struct export *export)
{
    size_t column_count = 2 * arrlenu(export->metrics), start_size;
    double *rows = allocate(column_count * row_length(export), sizeof *rows);
    struct trail trail = {0};
    char *start = NULL; /* of each of a path's lines */
    FILE *start_stream = open_memstream(&start, &start_size);
    put_csv_header(export);
    for (uint32_t path = 0; path < export->slices->values.path_count && !ferror(export->stream); path++) {
        for (size_t column = 0; column < column_count; column++)
            read_row(export, (struct slice){export->metrics[column / 2], column % 2}, path,
                     rows + column * row_length(export));
        rewind(start_stream);
        put_csv_path(export->slices, path, &trail, start_stream);
        putc('\0', start_stream);
        fflush(start_stream);
        put_csv_lines(export, start, rows);
    }
    fclose(start_stream);
    free(start);
    trail_free(&trail);
    free(rows);
}

static void put_member(const char *key, const char *text, FILE *stream)
{
    fprintf(stream, ",\"%s\":", key);
    put_json_literal(text, stream);
}

static void open_object(size_t id, FILE *stream)
{
    fprintf(stream, "%s\n{\"id\":%zu", id ? "," : "", id);
}

static void put_json_metrics(const struct export *export)
{
    for (size_t i = 0; i < arrlenu(export->metrics); i++) {
        const struct metric *metric = metric_at(export, i);
        open_object(i, export->stream);
        put_member("name", metric->unique_name, export->stream);
        put_member("title", metric->display_name, export->stream);
        put_member("unit", metric->unit, export->stream);
        put_member("type", cube_type_word(metric->type), export->stream);
        if (metric->parent != NO_ID)
            put_member("part_of", export->slices->profile->metrics[metric->parent].unique_name, export->stream);
        putc('}', export->stream);
    }
}

static void put_json_locations(const struct definitions *definitions, FILE *stream)
{
    for_each (location, definitions->locations) {
        const struct process *process = &definitions->processes[location->process];
        open_object((size_t)(location - definitions->locations), stream);
        put_member("name", location->name, stream);
        put_member("process", process->name, stream);
        put_member("node", definitions->system_nodes[process->system_node].name, stream);
        fprintf(stream, ",\"rank\":%u,\"thread\":%u}", process->rank, location->index_in_process);
    }
}

static void put_json_values(const struct export *export, char **names, uint32_t path, bool with_callees, double *row)
{
    FILE *stream = export->stream;
    fputs(with_callees ? ",\"inclusive\":{" : ",\"exclusive\":{", stream);
    for (size_t i = 0; i < arrlenu(export->metrics); i++) {
        read_row(export, (struct slice){export->metrics[i], with_callees}, path, row);
        fprintf(stream, "%s%s:%s", i ? "," : "", names[i], export->is_by_location ? "[" : "");
        for (size_t place = 0; place < row_length(export); place++) {
            fputs_unlocked(place ? "," : "", stream);
            if (isfinite(row[place]))
                put_value(row[place], metric_at(export, i)->type, EXPORTED_DIGITS, stream);
            else
                fputs("null", stream);
        }
        fputs(export->is_by_location ? "]" : "", stream);
    }
    putc('}', stream);
}

static void put_json_path(const struct slices *slices, uint32_t path, FILE *stream)
{
    const struct region *region = path_region(slices->profile, path);
    uint32_t parent = slices->profile->tree.paths[path].parent;
    if (parent == NO_ID)
        fputs(",\"parent\":null", stream);
    else
        fprintf(stream, ",\"parent\":%u", parent);
    put_member("region", region->name, stream);
    put_member("file", region->file, stream);
    fprintf(stream, ",\"line\":%d,\"in_tasks\":%s,\"parameters\":{", region->begin_line,
            slices->is_in_tasks[path] ? "true" : "false");
    size_t count;
    const struct parameter *parameters = profile_parameters(slices->profile, path, &count);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", stream);
        put_json_literal(parameters[i].key, stream);
        putc(':', stream);
        put_json_literal(parameters[i].value, stream);
    }
    putc('}', stream);
}

void export_json(struct export *export)
{
    FILE *stream = export->stream;
    fputs("{\"version\":1,\"metrics\":[", stream);
    put_json_metrics(export);
    fputs("],\n\"locations\":[", stream);
    put_json_locations(&export->slices->profile->definitions, stream);
    fputs("],\n\"call_paths\":[", stream);
    char **names = allocate(arrlenu(export->metrics), sizeof *names);
    for (size_t i = 0; i < arrlenu(export->metrics); i++)
        names[i] = json_literal(metric_at(export, i)->unique_name);
    double *row = allocate(row_length(export), sizeof *row);
    for (uint32_t path = 0; path < export->slices->values.path_count && !ferror(stream); path++) {
        open_object(path, stream);
        put_json_path(export->slices, path, stream);
        put_json_values(export, names, path, false, row);
        put_json_values(export, names, path, true, row);
        putc('}', stream);
    }
    fputs("]}\n", stream);
    for (size_t i = 0; i < arrlenu(export->metrics); i++)
        free(names[i]);
    free(names);
    free(row);
}
