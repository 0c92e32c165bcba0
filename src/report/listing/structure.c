/* The dimensions of a profile, as cube_dump -w prints them. */
#include <string.h>
#include <sys/param.h>

#include "format/cube/layout.h"
#include "model/tree_order.h"
#include "report/export/text.h"
#include "report/listing/listing.h"

/* `margin` is what stands before each of the node's lines. */
typedef void node_printer(const struct arithmetic *arithmetic, uint32_t id, const char *margin, FILE *stream);

static void put_heading(const char *title, FILE *stream)
{
    fprintf(stream, "\n\n =============== %s ============= \n", title);
}

static void put_forest(const struct arithmetic *arithmetic, struct forest forest, node_printer *put_node, FILE *stream)
{
    uint32_t *order = depth_first_order(forest), *depths = allocate(forest.count, sizeof *depths),
             *last_children = allocate(forest.count, sizeof *last_children);
    for (uint32_t id = 0; id < forest.count; id++)
        if (forest_parent(forest, id) != NO_ID) {
            depths[id] = depths[forest_parent(forest, id)] + 1;
            last_children[forest_parent(forest, id)] = id;
        }
    struct trail margin = {0};
    for (size_t i = 0; i < forest.count && !ferror(stream); i++) {
        uint32_t id = order[i], parent = forest_parent(forest, id);
        const char *text = trail_step(&margin, depths[id], "", "");
        fputs_unlocked(text, stream);
        fputs_unlocked(parent == NO_ID ? "" : "  |-", stream);
        put_node(arithmetic, id, text, stream);
        trail_step(&margin, depths[id], "", parent == NO_ID ? "" : last_children[parent] == id ? "  " : "  |");
    }
    trail_free(&margin);
    free(last_children);
    free(depths);
    free(order);
}

static void put_metric(const struct arithmetic *arithmetic, uint32_t id, const char *margin, FILE *stream)
{
    (void)margin;
    const struct metric *metric = &arithmetic->profile->metrics[id];
    char *type = encoding_name(cube_encoding(arithmetic->cube, id));
    type[strcspn(type, "(")] = '\0';
    fprintf(stream, "%s  ( id=%u, %s, %s, %s, , %s, %s convertible, cacheable)\n", metric->display_name, id,
            metric->unique_name, metric->unit, type, metric->description,
            metric->includes_callees ? "INCLUSIVE" : "EXCLUSIVE");
    free(type);
}

static void put_region_details(const struct profile *profile, uint32_t id, FILE *stream)
{
    const struct region *region = &profile->definitions.regions[id];
    fprintf(stream, "%d, %d, paradigm=%s, role=%s, url=, descr=%s", region->begin_line ?: -1, region->end_line ?: -1,
            profile->region_words[id].paradigm, profile->region_words[id].role, region->description);
}

static void put_path(const struct arithmetic *arithmetic, uint32_t id, const char *margin, FILE *stream)
{
    const struct profile *profile = arithmetic->profile;
    const struct region *region = path_region(profile, id);
    fprintf(stream, "%s  [ ( id=%u,   mod=%s), ", region->name, arithmetic->outline.numbers[id],
            profile_path_line(profile, id).file);
    put_region_details(profile, profile->tree.paths[id].region, stream);
    fprintf(stream, ", mode=%s]\n", region->file);
    size_t count;
    for (const struct parameter *parameter = profile_parameters(profile, id, &count); count > 0; count--, parameter++)
        fprintf(stream, "%s  |     Parameter (%s): \"%s\"->\"%s\"\n", margin, parameter->is_numeric ? "num" : "str",
                parameter->key, parameter->value);
}

/* Most lines are these, so they do without printf. */
static void put_ranked(const char *name, uint32_t id, const char *type, uint32_t rank, const char *ending, FILE *stream)
{
    char text[NUMBER_SIZE], *end = spell_integer(stpcpy(text, " (id="), id);
    end = spell_integer(stpcpy(stpcpy(stpcpy(end, ", type="), type), ", rank="), rank);
    stpcpy(end, ending);
    fputs_unlocked(name, stream);
    fputs_unlocked(text, stream);
}

/* The nodes come first in this numbering, then the processes, then the locations. */
static void put_system_element(const struct arithmetic *arithmetic, uint32_t id, const char *margin, FILE *stream)
{
    (void)margin;
    const struct definitions *definitions = &arithmetic->profile->definitions;
    if (id < arrlenu(definitions->system_nodes)) {
        const struct system_node *node = &definitions->system_nodes[id];
        fprintf(stream, "%s %s (id=%u, class=%s, description= )\n", node->class_name, node->name, id, node->class_name);
        return;
    }
    id -= (uint32_t)arrlenu(definitions->system_nodes);
    if (id < arrlenu(definitions->processes)) {
        const struct process *process = &definitions->processes[id];
        put_ranked(process->name, id, "process", process->rank, " )\n", stream);
        return;
    }
    id -= (uint32_t)arrlenu(definitions->processes);
    const struct location *location = &definitions->locations[id];
    put_ranked(location->name, id, cube_location_word(location->type), location->index_in_process, ")\n", stream);
}

static void put_system(const struct arithmetic *arithmetic, FILE *stream)
{
    const struct definitions *definitions = &arithmetic->profile->definitions;
    uint32_t *parents = NULL;
    for_each (node, definitions->system_nodes)
        arrput(parents, node->parent);
    for_each (process, definitions->processes)
        arrput(parents, process->system_node);
    for_each (location, definitions->locations)
        arrput(parents, (uint32_t)arrlenu(definitions->system_nodes) + location->process);
    put_forest(arithmetic, (struct forest){parents, sizeof *parents, arrlenu(parents)}, put_system_element, stream);
    arrfree(parents);
}

void list_structure(const struct arithmetic *arithmetic, FILE *stream)
{
    const struct profile *profile = arithmetic->profile;
    put_heading("CUBE ATTRIBUTES", stream);
    int key_width = 0;
    for_each (attribute, profile->attributes)
        key_width = MAX(key_width, (int)strlen(attribute->key));
    for_each (attribute, profile->attributes)
        fprintf(stream, "%-*s : %s\n", key_width, attribute->key, attribute->value);
    put_heading("CUBE MIRRORS", stream);
    put_heading("METRIC DIMENSION", stream);
    put_forest(arithmetic, FOREST_OF(profile->metrics), put_metric, stream);
    put_heading("CALLTREE DIMENSION", stream);
    fputs(" -------------------------- LIST OF REGIONS --------------------------\n", stream);
    for (uint32_t id = 0; id < arrlenu(profile->definitions.regions); id++) {
        const struct region *region = &profile->definitions.regions[id];
        fprintf(stream, "\t%s:%s\t   ( id=%u, ", region->name, region->mangled_name, id);
        put_region_details(profile, id, stream);
        fprintf(stream, ", mod=%s)\n", region->file);
    }
    fputs(" -------------------------- CALL TREE --------------------------------\n", stream);
    put_forest(arithmetic, FOREST_OF(profile->tree.paths), put_path, stream);
    put_heading("SYSTEM DIMENSION", stream);
    put_system(arithmetic, stream);
    put_heading("TOPOLOGIES", stream);
    for_each (topology, profile->topologies) {
        fprintf(stream, "%s:", topology->name);
        for_each (dimension, topology->dimensions)
            fprintf(stream, "%s %u", dimension == topology->dimensions ? "" : " x", dimension->size);
        putc('\n', stream);
    }
}
