#include "transport/shared_profile.h"

#include <string.h>

#include "base/containers.h"
#include "format/cube/writer.h"

/* Rank 0 broadcasts requests: a metric, then call paths. An empty one ends the work. */
struct share {
    const struct transport *transport;
    size_t own_locations, all_locations;
    struct row_source own_values;
};

static void transpose(const union value *from, size_t row_count, size_t row_length, union value *to)
{
    for (size_t row = 0; row < row_count; row++)
        for (size_t column = 0; column < row_length; column++)
            to[column * row_count + row] = from[row * row_length + column];
}

/* Returns the subtree's values location by location, so that gathering is concatenation. A process that fails adds
 * nothing, which rank 0 sees from the size. */
static union value *answer(const struct share *share, const uint32_t *request, size_t path_count, size_t *size)
{
    size_t count = path_count * share->own_locations;
    union value *rows = allocate(2 * count, sizeof *rows), *columns = rows + count;
    struct error error;
    bool fetched =
        share->own_values.fetch(share->own_values.context, request[0], request + 1, path_count, rows, &error);
    if (!fetched)
        print_diagnostic("rank %u: %s", share->transport->rank, error.message);
    transpose(rows, path_count, share->own_locations, columns);
    *size = fetched ? count * sizeof *rows : 0;
    union value *gathered = transport_gather(share->transport, columns, size);
    free(rows);
    return gathered;
}

static bool fetch_from_all(void *context, uint32_t metric, const uint32_t *paths, size_t path_count, union value *rows,
                           struct error *error)
{
    const struct share *share = context;
    size_t size = (1 + path_count) * sizeof(uint32_t);
    uint32_t *request = allocate(size, 1);
    request[0] = metric;
    memcpy(request + 1, paths, path_count * sizeof *paths);
    free(transport_broadcast(share->transport, request, &size));
    union value *columns = answer(share, request, path_count, &size);
    bool complete = size == share->all_locations * path_count * sizeof *columns;
    if (complete)
        transpose(columns, share->all_locations, path_count, rows);
    free(columns);
    free(request);
    return complete || failure(error, "not all processes gave their values");
}

static void serve(const struct share *share)
{
    for (bool asked = true; asked;) {
        size_t size = 0;
        uint32_t *request = transport_broadcast(share->transport, NULL, &size);
        asked = size > 0;
        if (asked)
            free(answer(share, request, size / sizeof *request - 1, &size));
        free(request);
    }
}

bool write_shared_profile(const struct transport *transport, const char *path, const struct profile *profile,
                          size_t own_locations, struct row_source own_values, struct error *error)
{
    if (transport->size == 1)
        return cube_write(path, profile, own_values, error);
    struct share share = {transport, own_locations, .own_values = own_values};
    if (transport->rank != 0) {
        serve(&share);
        return true;
    }
    share.all_locations = arrlenu(profile->definitions.locations);
    bool written = cube_write(path, profile, (struct row_source){fetch_from_all, &share}, error);
    size_t size = 0;
    free(transport_broadcast(transport, NULL, &size));
    return written;
}
