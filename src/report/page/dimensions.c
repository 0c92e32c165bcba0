#include "report/page/dimensions.h"

#include <string.h>

#include "base/containers.h"
#include "report/hierarchy/activities.h"
#include "report/hierarchy/metric_table.h"
#include "report/region_names.h"

static json_int_t parent_index(uint32_t parent)
{
    return parent == NO_ID ? -1 : (json_int_t)parent;
}

static bool is_wait_state(const struct metric *metric)
{
    for (const struct metric_row *row = metric_table; row->unique_name; row++)
        if (strcmp(row->unique_name, metric->unique_name) == 0)
            return row->is_wait_state;
    return false;
}

json_t *describe_metrics(const struct profile *profile, struct cell **totals)
{
    json_t *metrics = json_array();
    for_each (metric, profile->metrics) {
        const char *combination = metric->type == VALUE_MINIMUM   ? "minimum"
                                  : metric->type == VALUE_MAXIMUM ? "maximum"
                                                                  : "sum";
        json_array_append_new(metrics,
                              json_pack("{s:s, s:s, s:s, s:s, s:s, s:b, s:I, s:I}", "name", metric->unique_name,
                                        "label", metric->display_name, "unit", metric->unit, "description",
                                        metric->description, "combination", combination, "isWaitState",
                                        is_wait_state(metric), "parent", parent_index(metric->parent), "cellCount",
                                        (json_int_t)arrlenu(totals[metric - profile->metrics])));
    }
    return metrics;
}

static json_t *describe_topology(const struct topology *topology)
{
    json_t *dimensions = json_array(), *points = json_array();
    for_each (dimension, topology->dimensions)
        json_array_append_new(dimensions,
                              json_pack("{s:s?, s:I}", "name", dimension->name, "size", (json_int_t)dimension->size));
    for_each (point, topology->points)
        json_array_append_new(points, json_pack("[I, s]", (json_int_t)point->location, point->coordinates));
    return json_pack("{s:s?, s:o, s:o}", "name", topology->name, "dimensions", dimensions, "points", points);
}

json_t *describe_system(const struct profile *profile)
{
    json_t *nodes = json_array(), *processes = json_array(), *locations = json_array(), *topologies = json_array();
    for_each (node, profile->definitions.system_nodes)
        json_array_append_new(nodes, json_pack("[s, I]", node->name, parent_index(node->parent)));
    for_each (process, profile->definitions.processes)
        json_array_append_new(processes, json_pack("[s, I]", process->name, parent_index(process->system_node)));
    for_each (location, profile->definitions.locations)
        json_array_append_new(locations, json_pack("[s, I]", location->name, parent_index(location->process)));
    for_each (topology, profile->topologies)
        if (!topology->name || strcmp(topology->name, "Process x Thread") != 0) /* The page lays that out itself. */
            json_array_append_new(topologies, describe_topology(topology));
    return json_pack("{s:o, s:o, s:o, s:o}", "nodes", nodes, "processes", processes, "locations", locations,
                     "topologies", topologies);
}

/* The name of a colour in web/shell/theme.css. */
static const char *colour_of(const struct region *region, uint64_t classes)
{
    static const char *const colours[ACTIVITY_COUNT] = {
        [ACTIVITY_COMPUTATION] = "computation", [ACTIVITY_DEVICE] = "device",   [ACTIVITY_IO] = "io",
        [ACTIVITY_MEASUREMENT] = "other",       [ACTIVITY_THREADS] = "threads", [ACTIVITY_MPI] = "mpi"};
    return region->role == ROLE_ARTIFICIAL ? "other" : colours[activity_of(region, classes)];
}

static json_t *describe_region(const struct region *region, uint64_t classes)
{
    char *short_name = short_region_name(region);

    json_t *result = json_pack("{s:s, s:s, s:s?, s:i, s:s}", "name", short_name, "fullName", region->name, "file",
                               region->file, "line", region->begin_line, "kind", colour_of(region, classes));
    free(short_name);
    return result;
}

/* Each is a node and a text. */
static json_t *describe_parameters(const struct profile *profile, const struct outline *outline)
{
    json_t *parameters = json_array();
    size_t next = 0;
    for_each (node, outline->nodes)
        for (; node->path != NO_ID && next < arrlenu(profile->parameters); next++) {
            const struct parameter *parameter = &profile->parameters[next];
            if (parameter->path > node->path)
                break;
            if (parameter->path == node->path)
                json_array_append_new(parameters, json_pack("[I, s++]", (json_int_t)(node - outline->nodes),
                                                            parameter->key, "=", parameter->value));
        }
    return parameters;
}

json_t *describe_program(const struct profile *profile, const struct outline *outline, uint32_t *region_of_node)
{
    json_t *regions = json_array(), *task_roots = json_array();
    uint64_t *classes = classify_regions(profile, true);
    uint32_t *positions = allocate(arrlenu(profile->definitions.regions), sizeof *positions); /* counted from 1 */
    for (size_t node = 0; node < arrlenu(outline->nodes); node++) {
        uint32_t path = outline->nodes[node].path;
        region_of_node[node] = NO_ID;
        if (path == NO_ID)
            continue;
        uint32_t region = profile->tree.paths[path].region;
        if (!positions[region]) {
            json_array_append_new(regions, describe_region(&profile->definitions.regions[region], classes[region]));
            positions[region] = (uint32_t)json_array_size(regions);
        }
        region_of_node[node] = positions[region] - 1;
        if (is_task_root(profile, path))
            json_array_append_new(task_roots, json_integer((json_int_t)node));
    }
    free(positions);
    free(classes);
    return json_pack("{s:o, s:o, s:o}", "regions", regions, "taskRoots", task_roots, "parameters",
                     describe_parameters(profile, outline));
}
