#include "format/otf2/location_tables.h"

#include <errno.h>
#include <unistd.h>

#include "base/containers.h"
#include "format/otf2/record_stream.h"

static void mapping_free(struct mapping *mapping)
{
    arrfree(mapping->global_ids);
    id_map_free(&mapping->sparse);
    mapping->dense_count = 0;
}

static bool read_mapping(struct location_tables *tables, struct payload *payload)
{
    uint64_t kind = take_field(payload, 'b'), count = take_field(payload, 'C');
    bool is_sparse = take_field(payload, 'b');
    if (kind >= MAPPING_KIND_COUNT)
        return true;
    struct mapping *mapping = &tables->mappings[kind];
    mapping_free(mapping);
    for (uint64_t i = 0; i < count; i++) {
        if (payload->at >= payload->end)
            return false;
        if (is_sparse)
            id_map_put(&mapping->sparse, take_field(payload, 'C'), (uint32_t)i);
        arrput(mapping->global_ids, take_field(payload, 'C'));
    }
    mapping->dense_count = is_sparse ? 0 : count;
    return true;
}

static void read_clock_offset(struct location_tables *tables, struct payload *payload)
{
    struct clock_offset point = {.time = take_field(payload, 'T')};
    point.offset = (int64_t)take_field(payload, 'S');
    if (arrlen(tables->clock_offsets) == 0 || point.time > arrlast(tables->clock_offsets).time)
        arrput(tables->clock_offsets, point);
}

bool location_tables_read(struct location_tables *tables, char *path, uint64_t chunk_size, struct error *error)
{
    *tables = (struct location_tables){0};
    struct record_stream stream;
    if (!record_stream_open(&stream, path, chunk_size, error)) {
        bool is_absent = access(path, F_OK) != 0 && errno == ENOENT;
        record_stream_close(&stream);
        return is_absent;
    }
    while (record_stream_find_record(&stream)) {
        uint8_t id = *stream.at;
        struct payload payload;
        if (!record_stream_take(&stream, &payload))
            break;
        if (id == DEFINITION_CLOCK_OFFSET)
            read_clock_offset(tables, &payload);
        if ((id == DEFINITION_MAPPING_TABLE && !read_mapping(tables, &payload)) || !payload_is_sound(&payload))
            record_stream_reject(&stream, "a definition makes no sense");
    }
    bool is_sound = !stream.damage || failure(error, "%s: %s", path, stream.damage);
    record_stream_close(&stream);
    return is_sound;
}

void location_tables_free(struct location_tables *tables)
{
    for (size_t kind = 0; kind < MAPPING_KIND_COUNT; kind++)
        mapping_free(&tables->mappings[kind]);
    arrfree(tables->clock_offsets);
}
