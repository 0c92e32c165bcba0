/* CubeLib parses with a grammar of its own, so the order of elements and attributes is fixed, and only attr, parameter
 * and dim may close themselves. */
#include "format/cube/anchor_writer.h"

#include <stdarg.h>
#include <string.h>

#include "base/printable.h"
#include "format/cube/layout.h"
#include "model/tree_order.h"

#define DEFAULT_TOPOLOGY "Process x Thread"

static void put_text(const char *text, FILE *stream)
{
    static const char *const entities[UINT8_MAX + 1] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&apos;"};
    for (const char *end = text + strlen(text); text < end;) {
        for (const char *stop = text + printable_span(text, (size_t)(end - text)); text < stop; text++)
            if (entities[(uint8_t)*text])
                fputs_unlocked(entities[(uint8_t)*text], stream);
            else
                putc_unlocked(*text, stream);
        if (text < end) {
            char spelling[SPELLED_BYTE_SIZE];
            spell_byte(*text++, spelling);
            fwrite_unlocked(spelling, 1, sizeof spelling, stream);
        }
    }
}

static void put_number(uint32_t number, FILE *stream)
{
    char digits[10];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count > 0)
        putc_unlocked(digits[--count], stream);
}

/* Knows only %s, which it escapes, and %u. */
PRINTF_LIKE(2) static void put(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++)
        if (*format != '%')
            putc_unlocked(*format, stream);
        else if (*++format == 's')
            put_text(va_arg(arguments, const char *), stream);
        else
            put_number(va_arg(arguments, uint32_t), stream);
    va_end(arguments);
}

/* Closes the elements from `innermost` up to, but not including, `ancestor`. */
static void close_elements(struct forest forest, uint32_t innermost, uint32_t ancestor, const char *tag, FILE *stream)
{
    for (; innermost != ancestor; innermost = forest_parent(forest, innermost))
        fputs_unlocked(tag, stream);
}

static void write_attribute(const char *key, const char *value, FILE *stream)
{
    put(stream, "<attr key=\"%s\" value=\"%s\"/>\n", key, value);
}

static void write_attributes(const struct profile *profile, FILE *stream)
{
    static const struct attribute standard[] = {
        {"CubePL Version", "1.1"}, {"Cube Version", "4.4"}, {"Cube anchor.xml syntax version", "4.4"},
        {"CUBE_CT_AGGR", "SUM"},   {"CLUSTERING", "OFF"},
    };
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        if (!profile_find_attribute(profile, standard[i].key))
            write_attribute(standard[i].key, standard[i].value, stream);
    for_each (attribute, profile->attributes)
        write_attribute(attribute->key, attribute->value, stream);
}

static void write_metrics(const struct metric *metrics, const uint32_t *order, const struct encoding *encodings,
                          FILE *stream)
{
    uint32_t open = NO_ID;
    put(stream, "<metrics>\n");
    for (uint32_t id = 0; id < arrlenu(metrics); open = order[id++]) {
        const struct metric *metric = &metrics[order[id]];
        close_elements(FOREST_OF(metrics), open, metric->parent, "</metric>\n", stream);
        put(stream, "<metric id=\"%u\" type=\"%s\"", id, metric->includes_callees ? "INCLUSIVE" : "EXCLUSIVE");
        char *dtype = encodings ? encoding_name(encodings[metric - metrics]) : NULL;
        put(stream, ">\n<disp_name>%s</disp_name>\n<uniq_name>%s</uniq_name>\n<dtype>%s</dtype>\n<uom>%s</uom>\n",
            metric->display_name, metric->unique_name, dtype ?: cube_type_word(metric->type), metric->unit);
        free(dtype);
        if (metric->is_void)
            put(stream, "<val>VOID</val>\n");
        put(stream, "<url></url>\n<descr>%s</descr>\n", metric->description);
    }
    close_elements(FOREST_OF(metrics), open, NO_ID, "</metric>\n", stream);
    put(stream, "</metrics>\n");
}

static void write_line(const char *attribute, int32_t line, FILE *stream)
{
    if (line > 0)
        put(stream, " %s=\"%u\"", attribute, (uint32_t)line);
    else
        put(stream, " %s=\"-1\"", attribute);
}

static struct region_words words_for(const struct profile *profile, uint32_t id)
{
    if (id < arrlenu(profile->region_words))
        return profile->region_words[id];
    const struct region *region = &profile->definitions.regions[id];
    bool is_root = arrlenu(profile->tree.paths) > 0 && profile->tree.paths->region == id;
    const char *paradigm = is_heap_call(region) ? "memory"
                           : is_io_call(region) ? "io"
                                                : cube_paradigm_word(region->paradigm);
    return (struct region_words){paradigm, cube_role_word(region->role),
                                 is_root && region->paradigm == PARADIGM_MEASUREMENT};
}

static void write_region(const struct region *region, uint32_t id, struct region_words words, FILE *stream)
{
    put(stream, "<region id=\"%u\" mod=\"%s\"", id, region->file);
    write_line("begin", region->begin_line, stream);
    write_line("end", region->end_line, stream);
    put(stream, ">\n<name>%s</name>\n<mangled_name>%s</mangled_name>\n", region->name,
        *region->mangled_name ? region->mangled_name : region->name);
    put(stream, "<paradigm>%s</paradigm>\n<role>%s</role>\n<url></url>\n<descr>%s</descr>\n", words.paradigm,
        words.role, region->description);
    if (words.is_program || region->argument_count)
        put(stream, "<attr key=\"" ARGUMENT_COUNT_KEY "\" value=\"%u\"/>\n", region->argument_count);
    put(stream, "</region>\n");
}

static void write_parameters(const struct profile *profile, uint32_t path, FILE *stream)
{
    size_t count;
    for (const struct parameter *parameter = profile_parameters(profile, path, &count); count > 0; count--, parameter++)
        put(stream, "<parameter partype=\"%s\" parkey=\"%s\" parvalue=\"%s\"/>\n",
            parameter->is_numeric ? "numeric" : "string", parameter->key, parameter->value);
}

static void write_program(const struct profile *profile, FILE *stream)
{
    const struct region *regions = profile->definitions.regions;
    const struct call_path *paths = profile->tree.paths;
    uint32_t region_count = (uint32_t)arrlenu(regions);
    put(stream, "<program>\n");
    for (uint32_t id = 0; id < region_count; id++)
        write_region(&regions[id], id, words_for(profile, id), stream);
    if (arrlenu(paths) == 0) { /* CubeLib refuses an empty call tree. */
        write_region(&(struct region){"NOTHING MEASURED", "", "", ""}, region_count,
                     (struct region_words){"measurement", "artificial"}, stream);
        put(stream, "<cnode id=\"0\" calleeId=\"%u\">\n</cnode>\n", region_count);
    }

    uint32_t *order = depth_first_order(FOREST_OF(paths)), open = NO_ID;
    for (uint32_t id = 0; id < arrlenu(paths); open = order[id++]) {
        close_elements(FOREST_OF(paths), open, paths[order[id]].parent, "</cnode>\n", stream);
        struct path_line place = profile_path_line(profile, order[id]);
        put(stream, "<cnode id=\"%u\"", id);
        if (place.line > 0)
            put(stream, " line=\"%u\" mod=\"%s\"", (uint32_t)place.line, place.file);
        put(stream, " calleeId=\"%u\">\n", paths[order[id]].region);
        write_parameters(profile, order[id], stream);
    }
    close_elements(FOREST_OF(paths), open, NO_ID, "</cnode>\n", stream);
    put(stream, "</program>\n");
    free(order);
}

/* Who belongs to whom, as lists of ids that end in NO_ID. */
struct members {
    uint32_t *first, *next;
};

static struct members list_members(const uint32_t *first_owner, size_t stride, size_t count, size_t owner_count)
{
    struct members members = {allocate_ids(owner_count), allocate_ids(count)};
    for (uint32_t id = (uint32_t)count; id-- > 0;) {
        uint32_t *first = &members.first[forest_parent((struct forest){first_owner, stride, count}, id)];
        members.next[id] = *first;
        *first = id;
    }
    return members;
}

static void write_process(const struct profile *profile, uint32_t process, uint32_t id_in_file,
                          struct members locations, FILE *stream)
{
    const struct definitions *definitions = &profile->definitions;
    put(stream, "<locationgroup Id=\"%u\">\n<name>%s</name>\n<rank>%u</rank>\n<type>process</type>\n", id_in_file,
        definitions->processes[process].name, definitions->processes[process].rank);
    if (process < arrlenu(profile->creators) && profile->creators[process] != process)
        write_attribute(CREATOR_KEY, definitions->processes[profile->creators[process]].name, stream);
    for (uint32_t id = locations.first[process]; id != NO_ID; id = locations.next[id]) {
        const struct location *location = &definitions->locations[id];
        put(stream, "<location Id=\"%u\">\n<name>%s</name>\n<rank>%u</rank>\n<type>%s</type>\n</location>\n", id,
            location->name, location->index_in_process, cube_location_word(location->type));
    }
    put(stream, "</locationgroup>\n");
}

static void write_system_tree(const struct profile *profile, FILE *stream)
{
    const struct definitions *definitions = &profile->definitions;
    const struct system_node *nodes = definitions->system_nodes;
    size_t process_count = arrlenu(definitions->processes);
    struct members processes =
        list_members(&definitions->processes->system_node, sizeof(struct process), process_count, arrlenu(nodes));
    struct members locations = list_members(&definitions->locations->process, sizeof(struct location),
                                            arrlenu(definitions->locations), process_count);

    /* CubeLib refuses a process without locations, and gaps in the ids. */
    uint32_t *process_ids = allocate(process_count, sizeof *process_ids);
    for (uint32_t process = 1; process < process_count; process++)
        process_ids[process] = process_ids[process - 1] + (locations.first[process - 1] != NO_ID);

    uint32_t *order = depth_first_order(FOREST_OF(nodes)), open = NO_ID;
    for (uint32_t id = 0; id < arrlenu(nodes); open = order[id++]) {
        const struct system_node *node = &nodes[order[id]];
        close_elements(FOREST_OF(nodes), open, node->parent, "</systemtreenode>\n", stream);
        put(stream, "<systemtreenode Id=\"%u\">\n<name>%s%s%s</name>\n<class>%s</class>\n", id, node->class_name,
            *node->class_name ? " " : "", node->name, node->class_name);
        for (uint32_t process = processes.first[order[id]]; process != NO_ID; process = processes.next[process])
            if (locations.first[process] != NO_ID)
                write_process(profile, process, process_ids[process], locations, stream);
    }
    close_elements(FOREST_OF(nodes), open, NO_ID, "</systemtreenode>\n", stream);
    free(order);
    free(process_ids);
    free(processes.first);
    free(processes.next);
    free(locations.first);
    free(locations.next);
}

static void write_dimension(struct dimension dimension, FILE *stream)
{
    put(stream, "<dim name=\"%s\" size=\"%u\" periodic=\"%s\"/>\n", dimension.name, dimension.size,
        dimension.is_periodic ? "true" : "false");
}

static void write_default_topology(const struct definitions *definitions, FILE *stream)
{
    uint32_t thread_count = 0;
    for_each (location, definitions->locations)
        if (location->index_in_process >= thread_count)
            thread_count = location->index_in_process + 1;
    put(stream, "<cart name=\"" DEFAULT_TOPOLOGY "\" ndims=\"2\">\n");
    write_dimension((struct dimension){"Process", (uint32_t)arrlenu(definitions->processes)}, stream);
    write_dimension((struct dimension){"Thread", thread_count}, stream);
    for_each (location, definitions->locations)
        put(stream, "<coord locId=\"%u\">%u %u</coord>\n", (uint32_t)(location - definitions->locations),
            location->process, location->index_in_process);
    put(stream, "</cart>\n");
}

static void write_topologies(const struct profile *profile, FILE *stream)
{
    put(stream, "<topologies>\n");
    write_default_topology(&profile->definitions, stream);
    for_each (topology, profile->topologies) {
        if (strcmp(topology->name, DEFAULT_TOPOLOGY) == 0 || arrlenu(topology->dimensions) == 0)
            continue;
        put(stream, "<cart name=\"%s\" ndims=\"%u\">\n", topology->name, (uint32_t)arrlenu(topology->dimensions));
        for_each (dimension, topology->dimensions)
            write_dimension(*dimension, stream);
        for_each (point, topology->points)
            put(stream, "<coord locId=\"%u\">%s</coord>\n", point->location, point->coordinates);
        put(stream, "</cart>\n");
    }
    put(stream, "</topologies>\n");
}

void anchor_write(const struct profile *profile, const uint32_t *metric_order, const struct encoding *encodings,
                  FILE *stream)
{
    put(stream, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n<cube version=\"4.4\">\n");
    write_attributes(profile, stream);
    put(stream, "<doc>\n<mirrors>\n</mirrors>\n</doc>\n");
    write_metrics(profile->metrics, metric_order, encodings, stream);
    write_program(profile, stream);
    put(stream, "<system>\n");
    write_system_tree(profile, stream);
    write_topologies(profile, stream);
    put(stream, "</system>\n</cube>\n");
}
