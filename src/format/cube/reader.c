#include "format/cube/reader.h"

#include <string.h>
#include <zlib.h>

#include "base/containers.h"
#include "format/cube/anchor_reader.h"
#include "format/cube/layout.h"
#include "format/cube/tar.h"

/* An entry in the table of a compressed metric. */
struct packed_row {
    uint64_t plain_offset, offset, size;
};

struct stored_metric {
    struct encoding encoding;
    bool is_swapped, is_ghost, is_readable_compound;
    size_t row_size;
    uint32_t *row_of_path;          /* counts from 1; 0 for a path without a row */
    struct mapped_file rows;        /* plain, or compressed one by one */
    struct packed_row *packed_rows; /* by row; NULL when they are plain */
};

struct cube {
    char *path;
    struct mapped_file file;
    struct tar_member *members;
    struct profile profile;
    struct stored_metric *metrics; /* growable array */
    uint32_t *row_orders[2];       /* by includes_callees */
    uint8_t *unpacked_row;
    bool has_added_visits;
};

static bool take_mark(struct mapped_file *rest, const char *mark)
{
    if (rest->size < strlen(mark) || memcmp(rest->bytes, mark, strlen(mark)) != 0)
        return false;
    *rest = (struct mapped_file){rest->bytes + strlen(mark), rest->size - strlen(mark)};
    return true;
}

static bool take_number(struct mapped_file *rest, uint8_t size, bool is_swapped, uint64_t *number)
{
    if (rest->size < size)
        return false;
    union value value;
    decode_row((struct encoding){VALUE_UINT64, size, 0, size}, is_swapped, rest->bytes, 1, &value);
    *number = value.count;
    *rest = (struct mapped_file){rest->bytes + size, rest->size - size};
    return true;
}

static bool read_index(struct stored_metric *stored, struct mapped_file index, const uint32_t *order, size_t path_count,
                       uint64_t *row_count)
{
    struct index_header header;
    if (index.size < sizeof header)
        return false;
    memcpy(&header, index.bytes, sizeof header);
    index = (struct mapped_file){index.bytes + sizeof header, index.size - sizeof header};
    stored->is_swapped = header.one != 1;
    if (memcmp(header.mark, INDEX_MARK, sizeof header.mark) != 0 ||
        (stored->is_swapped && __builtin_bswap32(header.one) != 1))
        return false;
    bool is_dense = header.format == INDEX_DENSE;
    *row_count = path_count;
    if (!is_dense &&
        (header.format != INDEX_SPARSE || !take_number(&index, sizeof(uint32_t), stored->is_swapped, row_count)))
        return false;
    if (*row_count > 0)
        stored->row_of_path = allocate(path_count, sizeof *stored->row_of_path);
    for (uint32_t row = 0; row < *row_count; row++) {
        uint64_t position = row;
        if (!is_dense && !take_number(&index, sizeof(uint32_t), stored->is_swapped, &position))
            return false;
        if (position >= path_count || stored->row_of_path[order[position]])
            return false;
        stored->row_of_path[order[position]] = row + 1;
    }
    return true;
}

static bool read_packed_table(struct stored_metric *stored, uint64_t row_count)
{
    uint64_t entry_count;
    struct mapped_file table = stored->rows;
    if (!take_number(&table, sizeof(uint64_t), stored->is_swapped, &entry_count) ||
        entry_count > table.size / sizeof(struct packed_row))
        return false;
    size_t table_size = entry_count * sizeof(struct packed_row);
    stored->rows = (struct mapped_file){table.bytes + table_size, table.size - table_size};
    stored->packed_rows = allocate(row_count, sizeof *stored->packed_rows);
    while (entry_count-- > 0) {
        struct packed_row entry = {0};
        take_number(&table, sizeof(uint64_t), stored->is_swapped, &entry.plain_offset);
        take_number(&table, sizeof(uint64_t), stored->is_swapped, &entry.offset);
        take_number(&table, sizeof(uint64_t), stored->is_swapped, &entry.size);
        if (entry.size == 0)
            continue;
        if (entry.plain_offset / stored->row_size >= row_count || entry.offset > stored->rows.size ||
            entry.size > stored->rows.size - entry.offset)
            return false;
        stored->packed_rows[entry.plain_offset / stored->row_size] = entry;
    }
    return true;
}

/* For a metric without values, CubeLib's tools write an index that ends before its count, and an empty table. */
static bool is_left_empty(struct mapped_file index, struct mapped_file data)
{
    static const char empty_table[] = COMPRESSED_DATA_MARK "\0\0\0\0\0\0\0";
    bool lists_no_rows = index.size == 0 || (index.size == sizeof(struct index_header) &&
                                             index.bytes[offsetof(struct index_header, format)] == INDEX_SPARSE);
    return lists_no_rows && (data.size <= strlen(COMPRESSED_DATA_MARK) ||
                             (data.size == sizeof empty_table && memcmp(data.bytes, empty_table, data.size) == 0));
}

static struct mapped_file find_member(struct cube *cube, struct metric_storage storage, const char *suffix)
{
    char name[32];
    snprintf(name, sizeof name, "%s%u.%s", storage.is_ghost ? "ghost_" : "", storage.id_in_file, suffix);
    return shget(cube->members, name);
}

static bool locate_values(struct cube *cube, struct metric *metric, struct metric_storage storage, struct error *error)
{
    struct stored_metric *stored = arraddnptr(cube->metrics, 1);
    *stored =
        (struct stored_metric){.encoding = storage.encoding,
                               .is_ghost = storage.is_ghost,
                               .rows = find_member(cube, storage, "data"),
                               .row_size = storage.encoding.stride * arrlenu(cube->profile.definitions.locations)};
    struct mapped_file index = find_member(cube, storage, "index");
    metric->type = storage.encoding.type;
    metric->is_opaque |= storage.encoding.stride == 0;
    metric->is_empty = true;
    if (metric->is_opaque || is_left_empty(index, stored->rows))
        return true;

    uint32_t **order = &cube->row_orders[metric->includes_callees];
    if (!*order)
        *order = cube_row_order(&cube->profile.tree, metric->includes_callees);
    uint64_t row_count;
    if (!read_index(stored, index, *order, arrlenu(cube->profile.tree.paths), &row_count))
        return failure(error, "the file is damaged: the index of the metric '%s' is missing or wrong",
                       metric->unique_name);
    metric->is_empty = row_count == 0;
    if (metric->is_empty)
        return true;
    if (take_mark(&stored->rows, COMPRESSED_DATA_MARK)
            ? read_packed_table(stored, row_count)
            : take_mark(&stored->rows, DATA_MARK) && stored->rows.size / stored->row_size >= row_count)
        return true;
    return failure(error, "the file is damaged: values of the metric '%s' are missing", metric->unique_name);
}

/* Most readers have no use for a value without a single number, and do not mind if it is damaged. */
static bool add_metric(struct cube *cube, struct metric *metric, struct metric_storage storage, struct error *error)
{
    bool is_located = locate_values(cube, metric, storage, error);
    if (storage.encoding.size > 0)
        return is_located;
    arrlast(cube->metrics).is_readable_compound = is_located && !metric->is_opaque;
    metric->is_opaque = metric->is_empty = true;
    return true;
}

/* Score-P's tuple format has no metric for visits; they are the counts in the tuples of time. */
static bool add_visits_of_tuples(struct profile *profile, struct metric_storage **storage)
{
    uint32_t time = profile_find_metric(profile, "time");
    if (time == NO_ID || profile_find_metric(profile, "visits") != NO_ID)
        return false;
    struct metric_storage visits = (*storage)[time];
    visits.encoding = tuple_count_encoding(visits.encoding);
    if (visits.encoding.stride == 0)
        return false;
    profile_add_metric(profile, (struct metric){"visits", "Visits", "occ", "Number of visits", .parent = NO_ID,
                                                .includes_callees = profile->metrics[time].includes_callees});
    arrput(*storage, visits);
    return true;
}

static bool load(struct cube *cube, struct error *error)
{
    if (!tar_list(cube->file, &cube->members, error))
        return false;
    struct mapped_file anchor = shget(cube->members, ANCHOR_MEMBER);
    if (!anchor.bytes)
        return failure(error, "there is no " ANCHOR_MEMBER " in it, so it is cut short or not a CUBE4 file");
    struct metric_storage *storage = NULL;
    bool loaded = anchor_read(anchor, &cube->profile, &storage, error) ||
                  failure_in(error, "the file is damaged: " ANCHOR_MEMBER);
    cube->has_added_visits = loaded && storage && add_visits_of_tuples(&cube->profile, &storage);
    for (size_t metric = 0; loaded && metric < arrlenu(storage); metric++)
        loaded = add_metric(cube, &cube->profile.metrics[metric], storage[metric], error);
    arrfree(storage);
    return loaded;
}

struct cube *cube_open(const char *path, struct error *error)
{
    struct cube *cube = allocate(1, sizeof *cube);
    cube->path = copy_text(path);
    if (map_file(path, &cube->file, error) && (load(cube, error) || failure_in(error, "%s", path)))
        return cube;
    cube_close(cube);
    return NULL;
}

void cube_close(struct cube *cube)
{
    if (!cube)
        return;
    for_each (stored, cube->metrics) {
        free(stored->row_of_path);
        free(stored->packed_rows);
    }
    arrfree(cube->metrics);
    shfree(cube->members);
    profile_free(&cube->profile);
    unmap_file(&cube->file);
    free(cube->row_orders[false]);
    free(cube->row_orders[true]);
    free(cube->unpacked_row);
    free(cube->path);
    free(cube);
}

struct profile *cube_profile(struct cube *cube)
{
    return &cube->profile;
}

static bool has_row(void *context, uint32_t metric, uint32_t path)
{
    const struct cube *cube = context;
    const struct stored_metric *stored = &cube->metrics[metric];
    uint32_t row = stored->row_of_path && !cube->profile.metrics[metric].is_opaque ? stored->row_of_path[path] : 0;
    return row && (!stored->packed_rows || stored->packed_rows[row - 1].size);
}

/* NULL for damaged data. */
static const uint8_t *row_bytes(struct cube *cube, uint32_t metric, uint32_t path, struct error *error)
{
    const struct stored_metric *stored = &cube->metrics[metric];
    size_t row = stored->row_of_path[path] - 1;
    if (!stored->packed_rows)
        return stored->rows.bytes + row * stored->row_size;
    uLongf size = stored->row_size;
    cube->unpacked_row = reallocate(cube->unpacked_row, size);
    int status = uncompress(cube->unpacked_row, &size, stored->rows.bytes + stored->packed_rows[row].offset,
                            stored->packed_rows[row].size);
    if (status == Z_OK && size == stored->row_size)
        return cube->unpacked_row;
    error_format(error, "%s: the file is damaged: values of the metric '%s' cannot be unpacked", cube->path,
                 cube->profile.metrics[metric].unique_name);
    return NULL;
}

static bool fetch(void *context, uint32_t metric, const uint32_t *paths, size_t path_count, union value *rows,
                  struct error *error)
{
    struct cube *cube = context;
    const struct stored_metric *stored = &cube->metrics[metric];
    size_t row_length = arrlenu(cube->profile.definitions.locations);
    for (size_t i = 0; i < path_count; i++) {
        if (!has_row(cube, metric, paths[i]))
            continue;
        const uint8_t *bytes = row_bytes(cube, metric, paths[i], error);
        if (!bytes)
            return false;
        decode_row(stored->encoding, stored->is_swapped, bytes, row_length, rows + i * row_length);
    }
    return true;
}

struct row_source cube_values(struct cube *cube)
{
    return (struct row_source){fetch, cube, has_row};
}

void cube_use_stored_metrics(struct cube *cube)
{
    if (cube->has_added_visits)
        (void)arrpop(cube->profile.metrics);
    cube->has_added_visits = false;
    for (size_t id = 0; id < arrlenu(cube->profile.metrics); id++) {
        if (cube->metrics[id].is_readable_compound) {
            cube->profile.metrics[id].is_opaque = false;
            cube->profile.metrics[id].is_empty = !cube->metrics[id].row_of_path;
        }
    }
}

struct encoding cube_encoding(const struct cube *cube, uint32_t metric)
{
    return cube->metrics[metric].encoding;
}

bool cube_is_ghost(const struct cube *cube, uint32_t metric)
{
    return cube->metrics[metric].is_ghost;
}

bool cube_read_encoded(struct cube *cube, uint32_t metric, uint32_t path, void *row, struct error *error)
{
    const struct stored_metric *stored = &cube->metrics[metric];
    const uint8_t *bytes = row_bytes(cube, metric, path, error);
    if (!bytes)
        return false;
    memcpy(row, bytes, stored->row_size);
    if (stored->is_swapped)
        swap_row(stored->encoding, row, arrlenu(cube->profile.definitions.locations));
    return true;
}
