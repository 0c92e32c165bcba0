#include "format/cube/anchor_reader.h"

#include <string.h>

#include "base/containers.h"
#include "base/printable.h"
#include "format/cube/layout.h"
#include "format/cube/xml_input.h"

/* The elements that define something. All others are text fields of one of these, or mere wrappers. */
enum element { OTHER, CUBE, METRIC, REGION, CNODE, NODE, PROCESS, LOCATION, TOPOLOGY, POINT };

/* Each metric costs a table over all call paths. */
enum { MOST_METRICS = 10000 };

struct open_element {
    enum element kind;
    uint32_t id; /* in our numbering */
};

struct reader {
    XML_Parser parser;
    struct profile *profile;
    struct definitions *definitions;
    struct metric_storage **storage;
    struct open_element *open; /* growable array */
    char *text;                /* growable array: of the innermost element */
    uint32_t *columns;         /* growable array: each location's id in the file */
    size_t open_paths;
    struct id_map regions, processes_by_name;
    const char **creator_names; /* growable array by process */
    struct error *error;
};

static bool is(const char *text, const char *word)
{
    return *text == *word && strcmp(text, word) == 0;
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (is(*attributes, name))
            return attributes[1];
    return "";
}

/* NO_ID unless the text is a number that fits. */
static uint32_t number(const char *text)
{
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    return end == text || value > NO_ID ? NO_ID : (uint32_t)value;
}

static uint32_t id_of(const char **attributes)
{
    return number(attribute(attributes, *attribute(attributes, "id") ? "id" : "Id"));
}

static int32_t line_of(const char **attributes, const char *name)
{
    uint32_t line = number(attribute(attributes, name));
    return line > INT32_MAX ? 0 : (int32_t)line;
}

static const char *keep(struct reader *reader, const char *text)
{
    size_t length = strlen(text);
    if (printable_span(text, length) == length)
        return string_pool_add(&reader->definitions->strings, text);
    char *printable = printable_copy(text);
    const char *kept = string_pool_add(&reader->definitions->strings, printable);
    free(printable);
    return kept;
}

static struct open_element reject(struct reader *reader, const char *problem)
{
    error_format(reader->error, "line %lu: %s", XML_GetCurrentLineNumber(reader->parser), problem);
    XML_StopParser(reader->parser, false);
    return (struct open_element){OTHER};
}

static uint32_t id_if(struct open_element element, enum element kind)
{
    return element.kind == kind ? element.id : NO_ID;
}

static struct open_element start_metric(struct reader *reader, struct open_element outer, const char **attributes)
{
    if (arrlenu(reader->profile->metrics) == MOST_METRICS)
        return reject(reader, "there are more metrics than the limit of 10000");
    const char *type = attribute(attributes, "type");
    struct metric metric = {.parent = id_if(outer, METRIC),
                            .includes_callees = is(type, "INCLUSIVE"),
                            .is_opaque = strstr(type, "DERIVED") != NULL};
    arrput(*reader->storage,
           ((struct metric_storage){id_of(attributes), is(attribute(attributes, "viztype"), "GHOST")}));
    return (struct open_element){METRIC, profile_add_metric(reader->profile, metric)};
}

static struct open_element start_region(struct reader *reader, const char **attributes)
{
    struct region region = {.file = keep(reader, attribute(attributes, "mod")),
                            .begin_line = line_of(attributes, "begin"),
                            .end_line = line_of(attributes, "end")};
    uint32_t id = add_region(reader->definitions, region);
    id_map_put(&reader->regions, id_of(attributes), id);
    arrput(reader->profile->region_words, ((struct region_words){"unknown", "unknown"}));
    return (struct open_element){REGION, id};
}

static struct open_element start_cnode(struct reader *reader, struct open_element outer, const char **attributes)
{
    uint32_t region = id_map_get(&reader->regions, number(attribute(attributes, "calleeId")));
    if (region == NO_ID)
        return reject(reader, "a call path leads to a region that is not defined");
    if (outer.kind != CNODE && reader->open_paths > 0)
        return reject(reader, "a call path is inside another, but not its child");
    reader->open_paths++;
    /* Not call_tree_add: its index is dear, and nothing looks up the paths of a file. */
    arrput(reader->profile->tree.paths, ((struct call_path){id_if(outer, CNODE), region}));
    arrput(reader->profile->path_numbers, id_of(attributes));
    uint32_t path = (uint32_t)arrlenu(reader->profile->tree.paths) - 1;
    struct path_line place = {attribute(attributes, "mod"), line_of(attributes, "line")};
    if (place.line > 0 && *place.file)
        profile_set_path_line(reader->profile, path, (struct path_line){keep(reader, place.file), place.line});
    return (struct open_element){CNODE, path};
}

/* The second names are Cube 3's. */
static struct open_element start_system_element(struct reader *reader, struct open_element outer, const char *name,
                                                const char **attributes)
{
    struct definitions *definitions = reader->definitions;
    if (is(name, "systemtreenode") || is(name, "machine") || is(name, "node"))
        return (struct open_element){NODE,
                                     add_system_node(definitions, (struct system_node){"", name, id_if(outer, NODE)})};
    if (is(name, "locationgroup") || is(name, "process")) {
        if (outer.kind != NODE)
            return reject(reader, "a process is outside the system tree");
        arrput(reader->creator_names, NULL);
        return (struct open_element){PROCESS,
                                     add_process(definitions, (struct process){"", PROCESS_HOST, 0, outer.id})};
    }
    if (is(name, "location") || is(name, "thread")) {
        if (outer.kind != PROCESS)
            return reject(reader, "a location belongs to no process");
        arrput(reader->columns, id_of(attributes));
        return (struct open_element){LOCATION,
                                     add_location(definitions, (struct location){"", LOCATION_THREAD, outer.id})};
    }
    return (struct open_element){OTHER};
}

static struct open_element start_in_topology(struct reader *reader, struct topology *topology, const char *name,
                                             const char **attributes)
{
    uint32_t location = number(attribute(attributes, "locId"));
    if (is(name, "dim")) {
        struct dimension dimension = {keep(reader, attribute(attributes, "name")),
                                      number(attribute(attributes, "size")),
                                      is(attribute(attributes, "periodic"), "true")};
        arrput(topology->dimensions, dimension);
    }
    return (struct open_element){is(name, "coord") && location < arrlenu(reader->columns) ? POINT : OTHER, location};
}

static void take_attribute(struct reader *reader, struct open_element outer, const char *key, const char *value)
{
    if (outer.kind == CUBE)
        profile_add_attribute(reader->profile, keep(reader, key), keep(reader, value));
    if (outer.kind == REGION && is(key, ARGUMENT_COUNT_KEY) && number(value) != NO_ID) {
        reader->definitions->regions[outer.id].argument_count = number(value);
        reader->profile->region_words[outer.id].is_program = true;
    }
    if (outer.kind == PROCESS && is(key, CREATOR_KEY))
        reader->creator_names[outer.id] = keep(reader, value);
}

static struct open_element start(struct reader *reader, struct open_element outer, const char *name,
                                 const char **attributes)
{
    struct profile *profile = reader->profile;
    if (is(name, "cnode"))
        return start_cnode(reader, outer, attributes);
    if (is(name, "region"))
        return start_region(reader, attributes);
    if (is(name, "metric"))
        return start_metric(reader, outer, attributes);
    if (outer.kind == TOPOLOGY)
        return start_in_topology(reader, &profile->topologies[outer.id], name, attributes);
    if (is(name, "cart")) {
        arrput(profile->topologies, ((struct topology){keep(reader, attribute(attributes, "name"))}));
        return (struct open_element){TOPOLOGY, (uint32_t)arrlenu(profile->topologies) - 1};
    }
    if (is(name, "attr"))
        take_attribute(reader, outer, attribute(attributes, "key"), attribute(attributes, "value"));
    if (is(name, "parameter") && outer.kind == CNODE && outer.id + 1 == arrlenu(profile->tree.paths)) {
        struct parameter parameter = {outer.id, is(attribute(attributes, "partype"), "numeric"),
                                      keep(reader, attribute(attributes, "parkey")),
                                      keep(reader, attribute(attributes, "parvalue"))};
        arrput(profile->parameters, parameter);
    }
    return is(name, "cube") ? (struct open_element){CUBE} : start_system_element(reader, outer, name, attributes);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct reader *reader = context;
    struct open_element element = start(reader, arrlast(reader->open), name, attributes);
    arrput(reader->open, element);
    arrdeln(reader->text, 0, arrlenu(reader->text));
}

static void on_text(void *context, const char *text, int length)
{
    struct reader *reader = context;
    enum element kind = arrlast(reader->open).kind;
    if (kind != OTHER && kind != POINT)
        return;
    char *copy = arraddnptr(reader->text, length);
    for (int i = 0; i < length; i++)
        copy[i] = (char)(text[i] == '\n' ? ' ' : text[i]);
}

static void set_metric_field(struct reader *reader, uint32_t id, const char *field, const char *text)
{
    struct metric *metric = &reader->profile->metrics[id];
    if (is(field, "uniq_name"))
        metric->unique_name = keep(reader, text);
    else if (is(field, "disp_name"))
        metric->display_name = keep(reader, text);
    else if (is(field, "uom"))
        metric->unit = keep(reader, text);
    else if (is(field, "descr"))
        metric->description = keep(reader, text);
    else if (is(field, "val"))
        metric->is_void = is(text, "VOID");
    else if (is(field, "dtype"))
        (*reader->storage)[id].encoding = encoding_of(text);
}

static void set_region_field(struct reader *reader, uint32_t id, const char *field, const char *text)
{
    struct region *region = &reader->definitions->regions[id];
    struct region_words *words = &reader->profile->region_words[id];
    if (is(field, "name"))
        region->name = keep(reader, text);
    else if (is(field, "mangled_name"))
        region->mangled_name = keep(reader, text);
    else if (is(field, "descr"))
        region->description = keep(reader, text);
    else if (is(field, "paradigm"))
        region->paradigm = cube_paradigm_of(words->paradigm = keep(reader, text));
    else if (is(field, "role"))
        region->role = cube_role_of(words->role = keep(reader, text));
}

static void set_node_field(struct reader *reader, struct system_node *node, const char *field, const char *text)
{
    if (is(field, "name")) {
        node->name = keep(reader, text);
    } else if (is(field, "class")) {
        node->class_name = keep(reader, text);
        size_t length = strlen(node->class_name);
        if (strncmp(node->name, node->class_name, length) == 0 && node->name[length] == ' ')
            node->name = keep(reader, node->name + length + 1);
    }
}

static void set_process_field(struct reader *reader, uint32_t id, const char *field, const char *text)
{
    struct process *process = &reader->definitions->processes[id];
    if (is(field, "name")) {
        process->name = keep(reader, text);
        id_map_put(&reader->processes_by_name, (uintptr_t)process->name, id);
    } else if (is(field, "rank")) {
        process->rank = number(text);
    } else if (is(field, "type") && is(text, "accelerator")) {
        process->type = PROCESS_ACCELERATOR;
    }
}

static void set_location_field(struct reader *reader, struct location *location, const char *field, const char *text)
{
    if (is(field, "name"))
        location->name = keep(reader, text);
    else if (is(field, "rank"))
        location->index_in_process = number(text);
    else if (is(field, "type") && !is(text, "thread"))
        location->type = is(text, "metric") ? LOCATION_METRIC : LOCATION_STREAM;
}

static void on_end(void *context, const char *name)
{
    struct reader *reader = context;
    struct open_element element = arrpop(reader->open), outer = arrlast(reader->open);
    reader->open_paths -= element.kind == CNODE;
    if (element.kind != OTHER && element.kind != POINT)
        return;
    arrput(reader->text, '\0');
    if (element.kind == POINT)
        arrput(reader->profile->topologies[outer.id].points,
               ((struct grid_point){element.id, keep(reader, reader->text)}));
    else if (outer.kind == METRIC)
        set_metric_field(reader, outer.id, name, reader->text);
    else if (outer.kind == REGION)
        set_region_field(reader, outer.id, name, reader->text);
    else if (outer.kind == NODE)
        set_node_field(reader, &reader->definitions->system_nodes[outer.id], name, reader->text);
    else if (outer.kind == PROCESS)
        set_process_field(reader, outer.id, name, reader->text);
    else if (outer.kind == LOCATION)
        set_location_field(reader, &reader->definitions->locations[outer.id], name, reader->text);
}

/* A location's id must be its column in the rows. */
static bool order_locations(struct reader *reader)
{
    size_t count = arrlenu(reader->columns);
    if (count == 0)
        return failure(reader->error, "no location is defined");
    struct location *ordered = allocate(count, sizeof *ordered);
    size_t placed = 0;
    for (; placed < count && reader->columns[placed] < count && !ordered[reader->columns[placed]].name; placed++)
        ordered[reader->columns[placed]] = reader->definitions->locations[placed];
    if (placed == count)
        memcpy(reader->definitions->locations, ordered, count * sizeof *ordered);
    free(ordered);
    return placed == count || failure(reader->error, "the locations are not numbered from 0 to %zu", count - 1);
}

static void find_creators(struct reader *reader)
{
    for (uint32_t process = 0; process < arrlenu(reader->creator_names); process++) {
        uint32_t creator = id_map_get(&reader->processes_by_name, (uintptr_t)reader->creator_names[process]);
        arrput(reader->profile->creators, creator == NO_ID ? process : creator);
    }
}

bool anchor_read(struct mapped_file anchor, struct profile *profile, struct metric_storage **storage,
                 struct error *error)
{
    struct reader reader = {XML_ParserCreate("UTF-8"), profile, &profile->definitions, storage, .error = error};
    if (!reader.parser)
        return failure(error, "out of memory");
    arrput(reader.open, (struct open_element){OTHER});
    arrsetcap(reader.text, 256);
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    bool parsed = xml_input_parse(reader.parser, anchor, error) && order_locations(&reader);
    find_creators(&reader);
    XML_ParserFree(reader.parser);
    arrfree(reader.open);
    arrfree(reader.text);
    arrfree(reader.columns);
    arrfree(reader.creator_names);
    id_map_free(&reader.regions);
    id_map_free(&reader.processes_by_name);
    return parsed;
}
