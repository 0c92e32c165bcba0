#include "format/otf2/location_writer.h"

#include <inttypes.h>
#include <math.h>

#include "base/containers.h"
#include "base/files.h"
#include "format/otf2/archive_writer.h"
#include "format/otf2/encoder.h"
#include "format/otf2/library.h"

enum { DENSE_TABLE = 0, ROOM_BESIDE_IDS = 512 };

static const struct {
    enum id_kind kind;
    OTF2_MappingType type;
} tables[] = {
    {ID_STRING, OTF2_MAPPING_STRING},
    {ID_REGION, OTF2_MAPPING_REGION},
    {ID_GROUP, OTF2_MAPPING_GROUP},
    {ID_COMMUNICATOR, OTF2_MAPPING_COMM},
    {ID_METRIC, OTF2_MAPPING_METRIC},
    {ID_FIRST_OBJECT + OBJECT_PARAMETER, OTF2_MAPPING_PARAMETER},
    {ID_FIRST_OBJECT + OBJECT_WINDOW, OTF2_MAPPING_RMA_WIN},
    {ID_FIRST_OBJECT + OBJECT_FILE, OTF2_MAPPING_IO_FILE},
    {ID_FIRST_OBJECT + OBJECT_OPEN_FILE, OTF2_MAPPING_IO_HANDLE},
};

uint64_t apply_clock_offsets(const struct clock_offset offsets[2], uint64_t time)
{
    double drift = (double)(int64_t)((uint64_t)offsets[1].offset - (uint64_t)offsets[0].offset) /
                   (double)(offsets[1].time - offsets[0].time);
    return time + (uint64_t)offsets[0].offset + (uint64_t)llrint(drift * (double)(int64_t)(time - offsets[0].time));
}

uint64_t remove_clock_offsets(const struct clock_offset offsets[2], uint64_t time)
{
    uint64_t guess = time - (uint64_t)offsets[0].offset;
    return guess - (apply_clock_offsets(offsets, guess) - time);
}

static uint8_t *encode_mapping_table(uint8_t *at, OTF2_MappingType type, const uint32_t *ids)
{
    *at++ = DEFINITION_MAPPING_TABLE;
    *at++ = LONG_LENGTH;
    uint8_t *length = at, *payload = at + sizeof(uint64_t);
    at = encode_field(payload, 'b', type);
    at = encode_field(at, 'C', arrlenu(ids));
    at = encode_field(at, 'b', DENSE_TABLE);
    for_each (id, ids)
        at = encode_field(at, 'C', *id);
    encode_fixed(length, (uint64_t)(at - payload));
    return at;
}

static uint8_t *encode_clock_offset(uint8_t *at, struct clock_offset offset)
{
    uint8_t *end = encode_field(encode_fixed(at + 2, offset.time), 'S', (uint64_t)offset.offset);
    end = encode_fixed(end, 0); /* the standard deviation */
    at[0] = DEFINITION_CLOCK_OFFSET;
    at[1] = (uint8_t)(end - (at + 2));
    return end;
}

bool write_location_definitions(const char *directory, const struct location *locations, size_t location_count,
                                const struct id_mapping *mapping, const struct clock_offset offsets[2],
                                struct error *error)
{
    size_t id_count = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        id_count += arrlenu(mapping->ids[tables[i].kind]);
    uint8_t *bytes = allocate(5 * id_count + ROOM_BESIDE_IDS, 1), *at = encode_chunk_header(bytes, 1, 0);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (arrlenu(mapping->ids[tables[i].kind]))
            at = encode_mapping_table(at, tables[i].type, mapping->ids[tables[i].kind]);
    at = encode_end_of_file(encode_clock_offset(encode_clock_offset(at, offsets[0]), offsets[1]));

    bool written = true;
    for (size_t i = 0; i < location_count && written; i++) {
        char *path = format_text("%s/" TRACE_NAME "/%" PRIu64 ".def", directory, locations[i].trace_id);
        written = write_file(path, bytes, (size_t)(at - bytes), error);
        free(path);
    }
    free(bytes);
    return written;
}
