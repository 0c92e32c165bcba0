#include "model/profile.h"

#include <string.h>

#include "base/containers.h"

uint32_t profile_add_metric(struct profile *profile, struct metric metric)
{
    struct string_pool *strings = &profile->definitions.strings;
    metric.unique_name = string_pool_add(strings, metric.unique_name);
    metric.display_name = string_pool_add(strings, metric.display_name);
    metric.unit = string_pool_add(strings, metric.unit);
    metric.description = string_pool_add(strings, metric.description);
    arrput(profile->metrics, metric);
    return (uint32_t)arrlenu(profile->metrics) - 1;
}

void profile_add_attribute(struct profile *profile, const char *key, const char *value)
{
    struct string_pool *strings = &profile->definitions.strings;
    struct attribute attribute = {string_pool_add(strings, key), string_pool_add(strings, value)};
    arrput(profile->attributes, attribute);
}

uint32_t profile_find_metric(const struct profile *profile, const char *unique_name)
{
    for_each (metric, profile->metrics)
        if (strcmp(metric->unique_name, unique_name) == 0)
            return (uint32_t)(metric - profile->metrics);
    return NO_ID;
}

const char *profile_find_attribute(const struct profile *profile, const char *key)
{
    for_each (attribute, profile->attributes)
        if (strcmp(attribute->key, key) == 0)
            return attribute->value;
    return NULL;
}

void profile_set_path_line(struct profile *profile, uint32_t path, struct path_line line)
{
    while (arrlenu(profile->path_lines) <= path)
        arrput(profile->path_lines, ((struct path_line){""}));
    profile->path_lines[path] =
        (struct path_line){string_pool_add(&profile->definitions.strings, line.file), line.line};
}

struct path_line profile_path_line(const struct profile *profile, uint32_t path)
{
    return path < arrlenu(profile->path_lines) ? profile->path_lines[path] : (struct path_line){""};
}

const struct parameter *profile_parameters(const struct profile *profile, uint32_t path, size_t *count)
{
    const struct parameter *parameters = profile->parameters;
    size_t first = 0;
    for (size_t end = arrlenu(parameters); first < end;) {
        size_t middle = first + (end - first) / 2;
        if (parameters[middle].path < path)
            first = middle + 1;
        else
            end = middle;
    }
    for (*count = 0; first + *count < arrlenu(parameters) && parameters[first + *count].path == path;)
        ++*count;
    return *count ? &parameters[first] : NULL;
}

void profile_free(struct profile *profile)
{
    definitions_free(&profile->definitions);
    call_tree_free(&profile->tree);
    arrfree(profile->metrics);
    arrfree(profile->attributes);
    arrfree(profile->parameters);
    arrfree(profile->path_lines);
    for_each (topology, profile->topologies) {
        arrfree(topology->dimensions);
        arrfree(topology->points);
    }
    arrfree(profile->topologies);
    arrfree(profile->region_words);
    arrfree(profile->creators);
    arrfree(profile->path_numbers);
}
