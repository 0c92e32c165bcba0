#include "format/cube/writer.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "base/patterns.h"
#include "format/cube/anchor_writer.h"
#include "format/cube/layout.h"
#include "format/cube/remapping.h"
#include "format/cube/tar.h"
#include "model/tree_order.h"

enum { BATCH_BYTES = 8 << 20, STREAM_BUFFER_BYTES = 256 << 10 };

struct writer {
    const char *path;
    struct tar_writer tar;
    struct row_source source;
    struct encoded_source encoded; /* in its place, if this has encodings */
    size_t path_count, row_length, batch_limit;
    uint32_t *row_orders[2]; /* by includes_callees */

    union value *rows; /* zeroed between batches */
    uint32_t *batch_paths, *batch_positions;

    bool keeps_zeros;             /* of this metric */
    uint32_t *index, index_count; /* positions of the rows of this metric that are written */
};

static bool write_failure(const struct writer *writer, struct error *error)
{
    return failure(error, "cannot write %s: %s", writer->path, strerror(errno));
}

bool cube_keeps_zero_rows(const struct metric *metric)
{
    return MATCHES(metric->unique_name, "min_time", "max_time");
}

static bool is_zero(const union value *row, size_t length)
{
    return row->count == 0 && (length == 1 || memcmp(row, row + 1, (length - 1) * sizeof *row) == 0);
}

static void begin_data(struct writer *writer, size_t row_size)
{
    if (writer->index_count > 0)
        return;
    tar_begin_member(&writer->tar, strlen(DATA_MARK) + (uint64_t)writer->path_count * row_size);
    fputs(DATA_MARK, writer->tar.stream);
}

/* Writes the rows from `first` on, up to the next row of zeros, in one piece. Returns the row after them. */
static size_t write_run(struct writer *writer, size_t first, size_t count)
{
    size_t end = first, row_size = writer->row_length * sizeof *writer->rows;
    while (end < count &&
           (writer->keeps_zeros || !is_zero(writer->rows + end * writer->row_length, writer->row_length)))
        end++;
    if (end == first)
        return end;
    begin_data(writer, row_size);
    union value *run = writer->rows + first * writer->row_length;
    fwrite_unlocked(run, row_size, end - first, writer->tar.stream);
    memset(run, 0, row_size * (end - first));
    for (size_t row = first; row < end; row++)
        writer->index[writer->index_count++] = writer->batch_positions[row];
    return end;
}

static bool end_member(struct writer *writer, uint32_t metric_id, const char *suffix)
{
    char name[32];
    snprintf(name, sizeof name, "%u.%s", metric_id, suffix);
    return tar_end_member(&writer->tar, name);
}

static bool write_index(struct writer *writer, uint32_t metric_id)
{
    struct index_header header = {.one = 1, .format = INDEX_SPARSE};
    memcpy(header.mark, INDEX_MARK, sizeof header.mark);
    tar_begin_member(&writer->tar, 0);
    fwrite(&header, sizeof header, 1, writer->tar.stream);
    fwrite(&writer->index_count, sizeof writer->index_count, 1, writer->tar.stream);
    fwrite(writer->index, sizeof *writer->index, writer->index_count, writer->tar.stream);
    return end_member(writer, metric_id, "index");
}

static bool write_rows(struct writer *writer, uint32_t metric, const uint32_t *order, struct error *error)
{
    struct row_source source = writer->source;
    for (uint32_t position = 0; position < writer->path_count;) {
        size_t count = 0;
        for (; position < writer->path_count && count < writer->batch_limit; position++) {
            if (source.has_row && !source.has_row(source.context, metric, order[position]))
                continue;
            writer->batch_paths[count] = order[position];
            writer->batch_positions[count++] = position;
        }
        if (count && !source.fetch(source.context, metric, writer->batch_paths, count, writer->rows, error))
            return false;
        for (size_t row = 0; row < count;)
            row = write_run(writer, row, count) + 1;
        if (ferror(writer->tar.stream))
            return write_failure(writer, error);
    }
    return true;
}

static bool write_encoded_rows(struct writer *writer, uint32_t metric, const uint32_t *order, struct error *error)
{
    size_t row_size = writer->row_length * writer->encoded.encodings[metric].stride;
    for (uint32_t position = 0; position < writer->path_count; position++) {
        const void *row;
        if (!writer->encoded.fetch(writer->encoded.context, metric, order[position], &row, error))
            return false;
        if (!row)
            continue;
        begin_data(writer, row_size);
        if (fwrite_unlocked(row, row_size, 1, writer->tar.stream) != 1)
            return write_failure(writer, error);
        writer->index[writer->index_count++] = position;
    }
    return true;
}

static bool write_metric(struct writer *writer, uint32_t metric, const uint32_t *order, uint32_t id_in_file,
                         struct error *error)
{
    writer->index_count = 0;
    if (!(writer->encoded.encodings ? write_encoded_rows : write_rows)(writer, metric, order, error))
        return false;
    return writer->index_count == 0 || (end_member(writer, id_in_file, "data") && write_index(writer, id_in_file)) ||
           write_failure(writer, error);
}

static bool end_text_member(struct writer *writer, const char *name, struct error *error)
{
    /* CubeLib 4.4 and tar disagree on where a member of whole blocks ends. */
    if (tar_member_size(&writer->tar) % TAR_BLOCK_SIZE == 0)
        fputc('\n', writer->tar.stream);
    return tar_end_member(&writer->tar, name) || write_failure(writer, error);
}

static bool write_anchor(struct writer *writer, const struct profile *profile, const uint32_t *metric_order,
                         struct error *error)
{
    tar_begin_member(&writer->tar, 0);
    anchor_write(profile, metric_order, writer->encoded.encodings, writer->tar.stream);
    return end_text_member(writer, ANCHOR_MEMBER, error);
}

static bool write_remapping(struct writer *writer, const struct profile *profile, struct error *error)
{
    const char *recipe = remapping_for(profile);
    if (!recipe)
        return true;
    tar_begin_member(&writer->tar, 0);
    fputs(recipe, writer->tar.stream);
    return end_text_member(writer, "remapping.spec", error);
}

static bool write_members(struct writer *writer, const struct profile *profile, struct error *error)
{
    uint32_t *metric_order = depth_first_order(FOREST_OF(profile->metrics));
    bool written = write_remapping(writer, profile, error);
    for (uint32_t id = 0; written && id < arrlenu(profile->metrics); id++) {
        const struct metric *metric = &profile->metrics[metric_order[id]];
        if (metric->is_empty)
            continue;
        uint32_t **order = &writer->row_orders[metric->includes_callees];
        if (!*order)
            *order = cube_row_order(&profile->tree, metric->includes_callees);
        writer->keeps_zeros = cube_keeps_zero_rows(metric);
        written = write_metric(writer, metric_order[id], *order, id, error);
    }
    written = written && write_anchor(writer, profile, metric_order, error);
    tar_finish(&writer->tar);
    free(metric_order);
    return written;
}

static bool write_archive(struct writer writer, const struct profile *profile, struct error *error)
{
    writer.path_count = arrlenu(profile->tree.paths);
    writer.row_length = arrlenu(profile->definitions.locations);
    if (writer.row_length == 0 || arrlenu(profile->metrics) == 0)
        return failure(error, "cannot write %s: a profile needs a location and a metric", writer.path);
    struct output_file file;
    if (!output_open(&file, writer.path, error))
        return false;
    char *stream_buffer = reallocate(NULL, STREAM_BUFFER_BYTES);
    setvbuf(file.stream, stream_buffer, _IOFBF, STREAM_BUFFER_BYTES);
    writer.tar.stream = file.stream;
    writer.batch_limit = MIN(writer.path_count, BATCH_BYTES / (writer.row_length * sizeof *writer.rows) + 1);
    writer.rows = allocate(writer.batch_limit * writer.row_length, sizeof *writer.rows);
    writer.batch_paths = allocate(writer.batch_limit, sizeof *writer.batch_paths);
    writer.batch_positions = allocate(writer.batch_limit, sizeof *writer.batch_positions);
    writer.index = allocate(writer.path_count, sizeof *writer.index);

    bool written = write_members(&writer, profile, error);
    if (written)
        written = output_commit(&file, error);
    else
        output_discard(&file);
    free(stream_buffer);
    free(writer.row_orders[false]);
    free(writer.row_orders[true]);
    free(writer.rows);
    free(writer.batch_paths);
    free(writer.batch_positions);
    free(writer.index);
    return written;
}

bool cube_write(const char *path, const struct profile *profile, struct row_source values, struct error *error)
{
    return write_archive((struct writer){path, .source = values}, profile, error);
}

bool cube_write_encoded(const char *path, const struct profile *profile, struct encoded_source values,
                        struct error *error)
{
    return write_archive((struct writer){path, .encoded = values}, profile, error);
}
