/* A profile as folded stacks, and as a flame chart for Perfetto. Both count in whole units, times in nanoseconds. */
#include <math.h>
#include <string.h>

#include "base/containers.h"
#include "base/printable.h"
#include "report/export/export.h"
#include "report/export/text.h"
#include "report/region_names.h"

static const struct metric *metric_of(const struct export *export)
{
    return &export->slices->profile->metrics[*export->metrics];
}

static bool is_time(const struct metric *metric)
{
    return strcmp(metric->unit, "sec") == 0;
}

/* Stubs hold the time and the counters of tasks a second time. */
static bool is_repeated(const struct export *export, uint32_t path)
{
    return export->slices->is_in_tasks[path] && (is_time(metric_of(export)) || metric_of(export)->includes_callees);
}

static double weight_of(struct export *export, double value)
{
    double weight = round(is_time(metric_of(export)) ? value * 1e9 : value);
    export->has_omitted_negatives |= weight < 0;
    return weight > 0 && isfinite(weight) ? weight : 0;
}

static double path_weight(struct export *export, uint32_t path)
{
    if (is_repeated(export, path))
        return 0;
    return weight_of(export, slices_path_total(export->slices, (struct slice){*export->metrics}, path));
}

/* Readers split at semicolons, skip comments, trim blanks, and take a last word that is a number for a count. */
static bool is_syntax(const char *name, const char *at)
{
    if (*at == ' ')
        return at == name || at[1 + strspn(at + 1, "0123456789.")] == '\0';
    return *at == ';' || (*at == '#' && at == name);
}

/* To be freed. */
static char *frame_name(const char *name)
{
    if (!*name)
        return copy_text("(unnamed)");
    char *frame = allocate(strlen(name) * SPELLED_BYTE_SIZE + 1, 1), *next = frame;
    for (const char *at = name; *at; at++)
        if (is_syntax(name, at)) {
            spell_byte(*at, next);
            next += SPELLED_BYTE_SIZE;
        } else {
            *next++ = *at;
        }
    return frame;
}

static void put_stack(const char *stack, double weight, FILE *stream)
{
    fputs_unlocked(stack, stream);
    putc_unlocked(' ', stream);
    put_value(weight, VALUE_UINT64, 0, stream);
    putc_unlocked('\n', stream);
}

static void put_stacks_by_location(struct export *export, uint32_t path, const char *stack, double *row)
{
    const struct definitions *definitions = &export->slices->profile->definitions;
    slices_path_row(export->slices, (struct slice){*export->metrics}, path, row);
    for_each (location, definitions->locations) {
        double weight = weight_of(export, row[location - definitions->locations]);
        if (weight == 0)
            continue;
        const struct process *process = &definitions->processes[location->process];
        fprintf(export->stream, "%s %u;thread %u;", process->type == PROCESS_ACCELERATOR ? "device" : "rank",
                process->rank, location->index_in_process);
        put_stack(stack, weight, export->stream);
    }
}

void export_folded_stacks(struct export *export)
{
    struct slices *slices = export->slices;
    double *row = allocate(slices->values.location_count, sizeof *row);
    struct trail trail = {0};
    for (uint32_t path = 0; path < slices->values.path_count && !ferror(export->stream); path++) {
        if (is_repeated(export, path))
            continue;
        char *label = path_label(slices->profile, path), *frame = frame_name(label);
        const char *stack =
            trail_step(&trail, slices->outline.depths[path], slices->outline.depths[path] ? ";" : "", frame);
        if (export->is_by_location)
            put_stacks_by_location(export, path, stack, row);
        else if (path_weight(export, path) > 0)
            put_stack(stack, path_weight(export, path), export->stream);
        free(frame);
        free(label);
    }
    trail_free(&trail);
    free(row);
}

void export_flame_chart(struct export *export)
{
    const struct profile *profile = export->slices->profile;
    size_t path_count = export->slices->values.path_count;
    double *widths = allocate(path_count, sizeof *widths), *next_starts = allocate(path_count, sizeof *next_starts);
    for (uint32_t path = (uint32_t)path_count; path-- > 0;) {
        widths[path] += path_weight(export, path);
        if (profile->tree.paths[path].parent != NO_ID)
            widths[profile->tree.paths[path].parent] += widths[path];
    }
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"All locations\"}},\n"
          "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":1,\"args\":{\"name\":",
          export->stream);
    put_json_literal(metric_of(export)->display_name, export->stream);
    fputs("}}", export->stream);
    double next_root_start = 0;
    for (uint32_t path = 0; path < path_count; path++) {
        uint32_t parent = profile->tree.paths[path].parent;
        double *start = parent == NO_ID ? &next_root_start : &next_starts[parent];
        if (widths[path] == 0)
            continue;
        char *label = path_label(profile, path);
        fprintf(export->stream, ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":%.3f,\"dur\":%.3f,\"name\":", *start / 1e3,
                widths[path] / 1e3);
        put_json_literal(label, export->stream);
        putc('}', export->stream);
        free(label);
        next_starts[path] = *start;
        *start += widths[path];
    }
    fputs("\n]}\n", export->stream);
    free(widths);
    free(next_starts);
}
