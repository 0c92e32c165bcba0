#include "report/algebra/path_union.h"

#include "base/containers.h"
#include "report/region_names.h"

static uint32_t unite_region(struct path_union *paths, uint32_t id)
{
    const struct region *region = &paths->source->definitions.regions[id];
    struct definitions *definitions = &paths->target->definitions;
    char *key = format_text("%s" FIELD_SEPARATOR "%s", region->name, region->file);
    uint32_t united = string_pool_id(&paths->region_keys, key);
    free(key);
    if (united < arrlenu(definitions->regions))
        return united;
    struct region_words words = paths->source->region_words[id];
    words.paradigm = string_pool_add(&definitions->strings, words.paradigm);
    words.role = string_pool_add(&definitions->strings, words.role);
    arrput(paths->target->region_words, words);
    return add_region(definitions, *region);
}

static uint32_t copy_path(struct path_union *paths, uint32_t path, uint32_t parent)
{
    const struct profile *source = paths->source;
    struct profile *target = paths->target;
    uint32_t copy = call_tree_add(&target->tree, parent, unite_region(paths, source->tree.paths[path].region));
    arrput(paths->next_twins, NO_ID);
    if (profile_path_line(source, path).line > 0)
        profile_set_path_line(target, copy, profile_path_line(source, path));
    struct string_pool *strings = &target->definitions.strings;
    size_t count;
    for (const struct parameter *parameter = profile_parameters(source, path, &count); count > 0; count--, parameter++)
        arrput(target->parameters,
               ((struct parameter){copy, parameter->is_numeric, string_pool_add(strings, parameter->key),
                                   string_pool_add(strings, parameter->value)}));
    return copy;
}

uint32_t path_union_add(struct path_union *paths, const struct profile *source, uint32_t path, uint32_t parent)
{
    if (paths->source != source) {
        id_map_free(&paths->latest_twins);
        paths->latest_twins = (struct id_map){0};
        paths->source = source;
    }
    char *label = path_label(source, path);
    uint64_t key = pair_key(parent, string_pool_id(&paths->labels, label));
    free(label);
    uint32_t latest = id_map_get(&paths->latest_twins, key);
    uint32_t united = latest == NO_ID ? id_map_get(&paths->first_twins, key) : paths->next_twins[latest];
    if (united == NO_ID) {
        united = copy_path(paths, path, parent);
        if (latest == NO_ID)
            id_map_put(&paths->first_twins, key, united);
        else
            paths->next_twins[latest] = united;
    }
    id_map_put(&paths->latest_twins, key, united);
    return united;
}

void path_union_free(struct path_union *paths)
{
    string_pool_free(&paths->labels);
    string_pool_free(&paths->region_keys);
    id_map_free(&paths->first_twins);
    id_map_free(&paths->latest_twins);
    arrfree(paths->next_twins);
}
