/* What a location's own definition file says of its events: the global ids for its local ones, and its clock. */
#pragma once

#include "base/error.h"
#include "base/id_map.h"
#include "format/otf2/records.h"

/* The numbers are OTF2's. */
enum mapping_kind {
    MAPPING_STRING,
    MAPPING_ATTRIBUTE,
    MAPPING_LOCATION,
    MAPPING_REGION,
    MAPPING_GROUP,
    MAPPING_METRIC,
    MAPPING_COMMUNICATOR,
    MAPPING_PARAMETER,
    MAPPING_WINDOW,
    MAPPING_SOURCE_LOCATION,
    MAPPING_CALLING_CONTEXT,
    MAPPING_INTERRUPT_GENERATOR,
    MAPPING_IO_FILE,
    MAPPING_IO_HANDLE,
    MAPPING_LOCATION_GROUP,
    MAPPING_KIND_COUNT,
};

struct mapping {
    uint64_t *global_ids; /* growable array */
    size_t dense_count;   /* local ids below this index it directly */
    struct id_map sparse; /* from a local id to its place in it */
};

/* Zeroed tables change nothing. */
struct location_tables {
    struct mapping mappings[MAPPING_KIND_COUNT];
    struct clock_offset *clock_offsets; /* growable array, by time */
};

/* Takes over `path`. An absent file is no error: some tools write none. */
bool location_tables_read(struct location_tables *tables, char *path, uint64_t chunk_size, struct error *error);
void location_tables_free(struct location_tables *tables);

ALWAYS_INLINE uint64_t map_id(const struct mapping *mapping, uint64_t local_id)
{
    if (local_id < mapping->dense_count)
        return mapping->global_ids[local_id];
    uint32_t place = id_map_get(&mapping->sparse, local_id);
    return place == NO_ID ? local_id : mapping->global_ids[place];
}
