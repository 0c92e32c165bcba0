#include "report/algebra/dimensions.h"

#include <stdio.h>
#include <string.h>

#include "base/containers.h"
#include "report/algebra/path_union.h"

static void extend_ids(uint32_t **ids, size_t count)
{
    while (arrlenu(*ids) < count)
        arrput(*ids, NO_ID);
}

static void set_id(uint32_t **ids, uint32_t index, uint32_t id)
{
    extend_ids(ids, index);
    if (index < arrlenu(*ids))
        (*ids)[index] = id;
    else
        arrput(*ids, id);
}

static void unite_metrics(struct profile *result, struct operand *operand)
{
    const struct metric *metrics = operand->profile->metrics;
    uint32_t *united = allocate(arrlenu(metrics), sizeof *united);
    bool *is_void = allocate(arrlenu(metrics), sizeof *is_void);
    for (uint32_t id = 0; id < arrlenu(metrics); id++) {
        struct metric metric = metrics[id];
        is_void[id] = metric.parent != NO_ID && (metric.is_void || is_void[metric.parent]);
        metric.parent = metric.parent == NO_ID ? NO_ID : united[metric.parent];
        united[id] = metric.parent;
        if (metric.is_opaque || is_void[id])
            continue;
        united[id] = profile_find_metric(result, metric.unique_name);
        if (united[id] == NO_ID)
            united[id] = profile_add_metric(result, metric);
        result->metrics[united[id]].is_empty &= metric.is_empty;
        result->metrics[united[id]].is_void &= metric.is_void;
        if (!metric.is_empty || !is_plain(cube_encoding(operand->arithmetic.cube, id)))
            set_id(&operand->metrics, united[id], id);
    }
    free(is_void);
    free(united);
}

static bool is_pruned(const struct algebra *algebra, const char *name)
{
    for_each (pruned, algebra->pruned)
        if (strcmp(*pruned, name) == 0)
            return true;
    return false;
}

static bool becomes_root(const struct algebra *algebra, const struct profile *profile, uint32_t path)
{
    return algebra->root ? strcmp(path_region(profile, path)->name, algebra->root) == 0
                         : profile->tree.paths[path].parent == NO_ID;
}

/* By the input's path. A path's host is itself, or the caller that it is folded into. */
struct placement {
    uint32_t *united, *hosts;
};

/* As in Cube, a recursive call of the root is copied too, but its values go to the root that it becomes itself. */
static void copy_subtree(const struct algebra *algebra, struct path_union *paths, struct operand *operand,
                         struct placement placed, uint32_t root)
{
    const struct profile *profile = operand->profile;
    const uint32_t *ends = operand->arithmetic.outline.subtree_ends;
    for (uint32_t path = root, recursion_end = 0; path < ends[root]; path++) {
        if (path > root && path >= recursion_end && becomes_root(algebra, profile, path))
            recursion_end = ends[path];
        operand->has_recursive_roots |= path < recursion_end;
        uint32_t parent = profile->tree.paths[path].parent, host = path == root ? NO_ID : placed.hosts[parent];
        if (host == NO_ID || (host == parent && !is_pruned(algebra, path_region(profile, path)->name))) {
            placed.hosts[path] = path;
            placed.united[path] = path_union_add(paths, profile, path, host == NO_ID ? NO_ID : placed.united[host]);
            set_id(&operand->paths, placed.united[path], path < recursion_end ? NO_ID : path);
            continue;
        }
        placed.hosts[path] = host;
        if (path >= recursion_end) {
            operand->next_folded[path] = operand->first_folded[host];
            operand->first_folded[host] = path;
        }
    }
}

static void unite_paths(const struct algebra *algebra, struct path_union *paths, struct operand *operand)
{
    size_t count = arrlenu(operand->profile->tree.paths);
    struct placement placed = {allocate_ids(count), allocate_ids(count)};
    operand->first_folded = allocate_ids(count);
    operand->next_folded = allocate_ids(count);
    for (uint32_t number = 0; number < count; number++) {
        uint32_t path = operand->arithmetic.outline.paths_by_number[number];
        if (becomes_root(algebra, operand->profile, path))
            copy_subtree(algebra, paths, operand, placed, path);
    }
    free(placed.united);
    free(placed.hosts);
}

size_t count_copied_paths(const struct algebra *algebra, const struct profile *profile)
{
    struct call_outline outline = outline_calls(profile);
    size_t count = 0;
    for (uint32_t path = 0; path < arrlenu(profile->tree.paths); path++)
        count += becomes_root(algebra, profile, path) ? outline.subtree_ends[path] - path : 0;
    call_outline_free(&outline);
    return count;
}

struct system_union {
    struct definitions *target;
    struct string_pool process_keys, location_keys; /* numbered like the target's */
    uint32_t only_node;                             /* of a collapsed system, else NO_ID */
};

/* Numbers the keys in order of arrival. One that an input has several times gets as many numbers. */
static uint32_t number_key(struct string_pool *keys, struct id_map *repeats, uint64_t key)
{
    uint32_t repeat = id_map_get(repeats, key) + 1;
    id_map_put(repeats, key, repeat);
    char text[32];
    snprintf(text, sizeof text, "%llx %x", (unsigned long long)key, repeat);
    return string_pool_id(keys, text);
}

/* By node; to be freed. Only the nodes that `is_needed` marks, and those above them, are added. */
static uint32_t *unite_nodes(struct definitions *target, const struct system_node *nodes, bool *is_needed)
{
    for (size_t id = arrlenu(nodes); id-- > 0;)
        if (is_needed[id] && nodes[id].parent != NO_ID)
            is_needed[nodes[id].parent] = true;
    uint32_t *united = allocate_ids(arrlenu(nodes));
    for (size_t id = 0; id < arrlenu(nodes); id++) {
        struct system_node node = nodes[id];
        node.parent = node.parent == NO_ID ? NO_ID : united[node.parent];
        if (is_needed[id])
            united[id] = intern_system_node(target, node);
    }
    return united;
}

/* By process; to be freed. A rank stays on the node where it was seen first. */
static uint32_t *unite_processes(struct system_union *system, const struct definitions *source)
{
    size_t first_new = arrlenu(system->target->processes);
    uint32_t *united = allocate(arrlenu(source->processes), sizeof *united);
    bool *is_needed = allocate(arrlenu(source->system_nodes), sizeof *is_needed);
    struct id_map repeats = {0};
    for (size_t id = 0; id < arrlenu(source->processes); id++) {
        struct process process = source->processes[id];
        united[id] = number_key(&system->process_keys, &repeats, pair_key(process.type, process.rank));
        if (united[id] == arrlenu(system->target->processes)) {
            add_process(system->target, process);
            is_needed[process.system_node] = system->only_node == NO_ID;
        }
    }
    uint32_t *nodes = unite_nodes(system->target, source->system_nodes, is_needed);
    for (size_t id = first_new; id < arrlenu(system->target->processes); id++) {
        uint32_t *node = &system->target->processes[id].system_node;
        *node = system->only_node == NO_ID ? nodes[*node] : system->only_node;
    }
    free(nodes);
    free(is_needed);
    id_map_free(&repeats);
    return united;
}

static void unite_system(struct system_union *system, struct profile *result, struct operand *operand)
{
    const struct definitions *source = &operand->profile->definitions;
    uint32_t *processes = unite_processes(system, source);
    for (size_t id = 0; id < arrlenu(source->processes); id++)
        if (processes[id] == arrlenu(result->creators))
            arrput(result->creators, processes[operand->profile->creators[id]]);
    operand->columns = allocate(arrlenu(source->locations), sizeof *operand->columns);
    struct id_map repeats = {0};
    for (size_t id = 0; id < arrlenu(source->locations); id++) {
        struct location location = source->locations[id];
        location.process = processes[location.process];
        operand->columns[id] =
            number_key(&system->location_keys, &repeats, pair_key(location.process, location.index_in_process));
        if (operand->columns[id] == arrlenu(system->target->locations))
            add_location(system->target, location);
    }
    id_map_free(&repeats);
    free(processes);
}

/* The texts stay the input's. */
static void borrow_topologies(struct profile *result, const struct profile *input)
{
    for_each (topology, input->topologies) {
        struct topology copy = {topology->name};
        for_each (dimension, topology->dimensions)
            arrput(copy.dimensions, *dimension);
        for_each (point, topology->points)
            arrput(copy.points, *point);
        arrput(result->topologies, copy);
    }
}

/* The largest input goes first, so that its locations keep their ids and its topologies stay valid. */
static void unite_systems(const struct algebra *algebra, struct profile *result, struct operand *operands)
{
    struct system_union system = {&result->definitions, .only_node = NO_ID};
    if (algebra->collapses_system) {
        uint32_t machine = add_system_node(system.target, (struct system_node){"Virtual machine", "machine", NO_ID});
        system.only_node = add_system_node(system.target, (struct system_node){"Virtual node", "node", machine});
    }
    struct operand *largest = operands;
    for_each (operand, operands)
        if (operand->arithmetic.values.location_count > largest->arithmetic.values.location_count)
            largest = operand;
    unite_system(&system, result, largest);
    borrow_topologies(result, largest->profile);
    for_each (operand, operands)
        if (operand != largest)
            unite_system(&system, result, operand);
    string_pool_free(&system.process_keys);
    string_pool_free(&system.location_keys);
}

struct operand *unite_dimensions(const struct algebra *algebra, struct profile *result)
{
    struct operand *operands = NULL;
    struct path_union paths = {result};
    for_each (input, algebra->inputs) {
        struct operand operand = {cube_profile(*input)};
        arithmetic_init(&operand.arithmetic, *input);
        if (algebra->operation == OPERATION_MEAN)
            operand.arithmetic.factor = 1 / (double)arrlenu(algebra->inputs);
        unite_metrics(result, &operand);
        unite_paths(algebra, &paths, &operand);
        arrput(operands, operand);
    }
    path_union_free(&paths);
    for_each (operand, operands) {
        extend_ids(&operand->metrics, arrlenu(result->metrics));
        extend_ids(&operand->paths, arrlenu(result->tree.paths));
    }
    if (operands)
        unite_systems(algebra, result, operands);
    return operands;
}

void operands_free(struct operand *operands)
{
    for_each (operand, operands) {
        arithmetic_free(&operand->arithmetic);
        arrfree(operand->metrics);
        arrfree(operand->paths);
        free(operand->first_folded);
        free(operand->next_folded);
        free(operand->columns);
    }
    arrfree(operands);
}
