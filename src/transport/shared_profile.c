#include "transport/shared_profile.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/containers.h"
#include "format/cube/writer.h"
#include "transport/reduction.h"

/* What rank 0 broadcasts. A survey finds the rows of a metric that are not zero everywhere; only those are fetched. */
struct request {
    enum { SURVEY, FETCH, STOP } action;
    uint32_t metric, path_count;
    uint32_t paths[]; /* of a fetch */
};

struct share {
    const struct transport *transport;
    size_t own_locations;
    struct row_source own_values;

    /* On rank 0. */
    const struct profile *profile;
    uint32_t surveyed_metric;
    uint8_t *used_rows; /* a bit for each call path */
};

static void transpose(const union value *from, size_t row_count, size_t row_length, union value *to)
{
    for (size_t row = 0; row < row_count; row++)
        for (size_t column = 0; column < row_length; column++)
            to[column * row_count + row] = from[row * row_length + column];
}

/* Returns the subtree's values location by location, so that gathering is concatenation. A process that fails adds
 * nothing, which rank 0 sees from the size. */
static union value *gather_rows(const struct share *share, const struct request *request, size_t *size)
{
    size_t count = request->path_count * share->own_locations;
    union value *rows = allocate(2 * count, sizeof *rows), *columns = rows + count;
    struct error error;
    bool fetched = share->own_values.fetch(share->own_values.context, request->metric, request->paths,
                                           request->path_count, rows, &error);
    if (!fetched)
        print_diagnostic("rank %u: %s", share->transport->rank, error.message);
    transpose(rows, request->path_count, share->own_locations, columns);
    *size = fetched ? count * sizeof *rows : 0;
    union value *gathered = transport_gather(share->transport, columns, size);
    free(rows);
    return gathered;
}

/* A row that cannot be read counts as used, so that fetching it reports the failure. */
static bool uses_row(const struct share *share, uint32_t metric, uint32_t path, union value *row)
{
    struct error ignored;
    memset(row, 0, share->own_locations * sizeof *row);
    bool is_used = !share->own_values.fetch(share->own_values.context, metric, &path, 1, row, &ignored);
    for (size_t i = 0; i < share->own_locations; i++)
        is_used |= row[i].count != 0;
    return is_used;
}

static uint8_t *survey_rows(const struct share *share, const struct request *request)
{
    size_t size = request->path_count / CHAR_BIT + 1;
    uint8_t *used = allocate(size, 1);
    union value *row = allocate(share->own_locations, sizeof *row);
    for (uint32_t path = 0; path < request->path_count; path++)
        if (uses_row(share, request->metric, path, row))
            setbit(used, path);
    free(row);
    transport_combine(share->transport, used, size, unite_bits);
    return used;
}

static void announce(const struct share *share, const struct request *request)
{
    size_t size = sizeof *request + (request->action == FETCH ? request->path_count * sizeof *request->paths : 0);
    free(transport_broadcast(share->transport, request, &size));
}

static bool anyone_has_row(void *context, uint32_t metric, uint32_t path)
{
    struct share *share = context;
    if (cube_keeps_zero_rows(&share->profile->metrics[metric]))
        return true;
    if (metric != share->surveyed_metric) {
        struct request request = {SURVEY, metric, (uint32_t)arrlenu(share->profile->tree.paths)};
        announce(share, &request);
        free(share->used_rows);
        share->used_rows = survey_rows(share, &request);
        share->surveyed_metric = metric;
    }
    return isset(share->used_rows, path);
}

static bool fetch_from_all(void *context, uint32_t metric, const uint32_t *paths, size_t path_count, union value *rows,
                           struct error *error)
{
    const struct share *share = context;
    struct request *request = allocate(sizeof *request + path_count * sizeof *paths, 1);
    *request = (struct request){FETCH, metric, (uint32_t)path_count};
    memcpy(request->paths, paths, path_count * sizeof *paths);
    announce(share, request);
    size_t size;
    union value *columns = gather_rows(share, request, &size);
    size_t all_locations = arrlenu(share->profile->definitions.locations);
    bool complete = size == all_locations * path_count * sizeof *columns;
    if (complete)
        transpose(columns, all_locations, path_count, rows);
    free(columns);
    free(request);
    return complete || failure(error, "not all processes gave their values");
}

static void serve(const struct share *share)
{
    for (bool goes_on = true; goes_on;) {
        size_t size = 0;
        struct request *request = transport_broadcast(share->transport, NULL, &size);
        if (request->action == SURVEY)
            free(survey_rows(share, request));
        if (request->action == FETCH)
            free(gather_rows(share, request, &size));
        goes_on = request->action != STOP;
        free(request);
    }
}

bool write_shared_profile(const struct transport *transport, const char *path, const struct profile *profile,
                          size_t own_locations, struct row_source own_values, struct error *error)
{
    if (transport->size == 1)
        return cube_write(path, profile, own_values, error);
    struct share share = {transport, own_locations, own_values, profile, NO_ID};
    if (transport->rank != 0) {
        serve(&share);
        return true;
    }
    bool written = cube_write(path, profile, (struct row_source){fetch_from_all, &share, anyone_has_row}, error);
    announce(&share, &(struct request){STOP});
    free(share.used_rows);
    return written;
}
