/* Matches the call paths of runs whose programs, filters or tools differ. */
#include "base/sorting.h"
#include "report/comparison/study.h"

enum { IN_FIRST_GROUP = 1, IN_OTHER_GROUP = 2, IN_BOTH_GROUPS = 3 };

static const struct known_region program = {"(program)", .family = "", .identity = "", .is_work = true};

/* Which runs have a family. */
struct occurrence {
    uint8_t groups;
    uint32_t dropping_runs;
    const struct digest *last_run;
};

struct joining {
    struct string_pool names;       /* numbers families and identities */
    struct occurrence *occurrences; /* growable array by family */
    uint32_t dropping_runs;
    bool bridges_gaps;
};

/* A call tree whose region ids are the numbers of identities. */
struct named_tree {
    struct call_tree tree;
    const struct known_region **regions; /* growable array by node */
};

static struct occurrence *occurrence_of(struct joining *joining, const struct known_region *region)
{
    uint32_t family = string_pool_id(&joining->names, region->family);
    while (arrlenu(joining->occurrences) <= family)
        arrput(joining->occurrences, (struct occurrence){0});
    return &joining->occurrences[family];
}

static void count_families(struct joining *joining, const struct digest *run)
{
    joining->dropping_runs += run->drops_functions;
    for_each (region, run->regions) {
        struct occurrence *occurrence = region->label ? occurrence_of(joining, region) : NULL;
        if (!occurrence || occurrence->last_run == run)
            continue;
        occurrence->groups |= run->group ? IN_OTHER_GROUP : IN_FIRST_GROUP;
        occurrence->dropping_runs += run->drops_functions;
        occurrence->last_run = run;
    }
}

static uint32_t named_child(struct joining *joining, struct named_tree *named, uint32_t parent,
                            const struct known_region *region)
{
    uint32_t node = call_tree_child(&named->tree, parent, string_pool_id(&joining->names, region->identity));
    if (node == arrlenu(named->regions))
        arrput(named->regions, region);
    return node;
}

/* Puts a run's paths below one root, merges those that differ only in parameters, and folds the functions that
 * the overhead budget may have folded in another run. Sets `nodes` by path. */
static struct named_tree simplify(struct joining *joining, const struct digest *run, uint32_t *nodes)
{
    struct named_tree named = {0};
    named_child(joining, &named, NO_ID, &program);
    uint32_t *anchors = allocate(arrlenu(run->paths), sizeof *anchors); /* by path: where shared callees go */
    for (size_t id = 0; id < arrlenu(run->paths); id++) {
        uint32_t caller = run->paths[id].parent;
        const struct known_region *region = &run->regions[run->paths[id].region];
        struct occurrence occurrence = *occurrence_of(joining, region);
        bool is_dropped = region->is_work && !region->is_construct && occurrence.dropping_runs < joining->dropping_runs;
        bool is_gap = joining->bridges_gaps && occurrence.groups != IN_BOTH_GROUPS;
        uint32_t anchor = caller == NO_ID ? 0 : anchors[caller], parent = caller == NO_ID ? 0 : nodes[caller];
        if (is_dropped || (region->is_program && caller == NO_ID)) {
            nodes[id] = parent;
            anchors[id] = anchor;
        } else {
            nodes[id] = named_child(joining, &named, is_gap ? parent : anchor, region);
            anchors[id] = is_gap && region->is_work ? anchor : nodes[id];
        }
    }
    free(anchors);
    return named;
}

/* The nodes of a tree, with the siblings of each family side by side in the order of their lines. */
struct families {
    struct member {
        uint64_t key; /* parent and family */
        int32_t line;
        uint32_t node;
    } * members;
    uint32_t *places; /* by node: in `members` */
    struct id_map starts, sizes;
};

static int compare_members(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->node, b->node);
}

static struct families find_families(struct joining *joining, const struct named_tree *named)
{
    size_t count = arrlenu(named->regions);
    struct families families = {allocate(count, sizeof *families.members), allocate(count, sizeof *families.places)};
    for (uint32_t node = 0; node < count; node++) {
        uint32_t family = string_pool_id(&joining->names, named->regions[node]->family);
        families.members[node] =
            (struct member){pair_key(named->tree.paths[node].parent, family), named->regions[node]->line, node};
    }
    qsort(families.members, count, sizeof *families.members, compare_members);
    for (uint32_t place = 0, start = 0; place < count; place++) {
        uint64_t key = families.members[place].key;
        start = key == families.members[start].key ? start : place;
        families.places[families.members[place].node] = place;
        id_map_put(&families.starts, key, start);
        id_map_put(&families.sizes, key, place - start + 1);
    }
    return families;
}

static void families_free(struct families *families)
{
    free(families->members);
    free(families->places);
    id_map_free(&families->starts);
    id_map_free(&families->sizes);
}

/* A function keeps its node when its parameters change, and constructs keep theirs when their lines move. Only where
 * that is ambiguous does the identity decide. The result is by node of `own`, and is to be freed. */
static uint32_t *merge(struct joining *joining, struct named_tree *joint, const struct named_tree *own)
{
    struct families known = find_families(joining, joint), added = find_families(joining, own);
    uint32_t *merged = allocate(arrlenu(own->regions), sizeof *merged);
    for (uint32_t node = 1; node < arrlenu(own->regions); node++) {
        uint32_t parent = merged[own->tree.paths[node].parent], place = added.places[node];
        uint64_t key = added.members[place].key, joint_key = pair_key(parent, (uint32_t)key);
        uint32_t size = id_map_get(&added.sizes, key);
        if (size == id_map_get(&known.sizes, joint_key) && (size == 1 || own->regions[node]->is_construct))
            merged[node] =
                known.members[id_map_get(&known.starts, joint_key) + place - id_map_get(&added.starts, key)].node;
        else
            merged[node] = named_child(joining, joint, parent, own->regions[node]);
        joint->regions[merged[node]] = own->regions[node];
    }
    families_free(&known);
    families_free(&added);
    return merged;
}

void study_join(struct study *study, bool bridges_gaps)
{
    struct joining joining = {.bridges_gaps = bridges_gaps};
    for_each (run, study->runs)
        count_families(&joining, run);
    struct named_tree joint = {0};
    named_child(&joining, &joint, NO_ID, &program);
    for_each (run, study->runs) {
        uint32_t *nodes = allocate(arrlenu(run->paths), sizeof *nodes);
        struct named_tree own = simplify(&joining, run, nodes);
        uint32_t *merged = merge(&joining, &joint, &own);
        for (size_t id = 0; id < arrlenu(run->paths); id++)
            nodes[id] = merged[nodes[id]];
        arrput(study->nodes, nodes);
        free(merged);
        call_tree_free(&own.tree);
        arrfree(own.regions);
    }
    study->tree = joint.tree;
    study->regions = joint.regions;
    string_pool_free(&joining.names);
    arrfree(joining.occurrences);
}
