#include "model/call_lines.h"

#include <inttypes.h>

#include "base/containers.h"
#include "base/text.h"

/* Followed by the fingerprint of the path, which other tools leave valid when they renumber. The value is LINE:FILE. */
#define LINE_ATTRIBUTE "Partitur::Line::"

/* By path: FNV-1a of the names from the root on. To be freed. */
static uint64_t *fingerprints_of(const struct profile *profile)
{
    const struct call_path *paths = profile->tree.paths;
    uint64_t *all = allocate(arrlenu(paths), sizeof *all);
    for (size_t id = 0; id < arrlenu(paths); id++) {
        all[id] = paths[id].parent == NO_ID ? 0xcbf29ce484222325 : all[paths[id].parent];
        const char *name = profile->definitions.regions[paths[id].region].name;
        do
            all[id] = (all[id] ^ (uint8_t)*name) * 0x100000001b3;
        while (*name++);
    }
    return all;
}

void move_lines_to_attributes(struct profile *profile)
{
    if (!profile->path_lines)
        return;
    uint64_t *fingerprints = fingerprints_of(profile);
    for_each (place, profile->path_lines) {
        if (place->line <= 0)
            continue;
        char *key = format_text(LINE_ATTRIBUTE "%" PRIx64, fingerprints[place - profile->path_lines]),
             *value = format_text("%d:%s", place->line, place->file);
        profile_add_attribute(profile, key, value);
        free(key);
        free(value);
    }
    free(fingerprints);
    arrfree(profile->path_lines);
}

void restore_lines_from_attributes(struct profile *profile)
{
    struct id_map indices = {0};
    for_each (attribute, profile->attributes)
        if (starts_with(attribute->key, LINE_ATTRIBUTE))
            id_map_put(&indices, strtoull(after_prefix(attribute->key, LINE_ATTRIBUTE), NULL, 16),
                       (uint32_t)(attribute - profile->attributes));
    if (indices.count == 0)
        return;
    uint64_t *fingerprints = fingerprints_of(profile);
    for (uint32_t path = 0; path < arrlenu(profile->tree.paths); path++) {
        uint32_t index = id_map_get(&indices, fingerprints[path]);
        if (index == NO_ID)
            continue;
        char *end;
        long line = strtol(profile->attributes[index].value, &end, 10);
        if (*end == ':' && line > 0 && line <= INT32_MAX)
            profile_set_path_line(profile, path, (struct path_line){end + 1, (int32_t)line});
    }
    free(fingerprints);
    id_map_free(&indices);
}
