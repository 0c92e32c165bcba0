#include "report/score/score.h"

#include <string.h>
#include <sys/param.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "report/name_list.h"
#include "report/score/trace_size.h"
#include "report/values.h"

const struct score_type_traits score_types[] = {
    [SCORE_ALL] = {"ALL", true},   [SCORE_FLT] = {"FLT"},       [SCORE_USR] = {"USR", true},
    [SCORE_SCOREP] = {"SCOREP"},   [SCORE_COM] = {"COM", true}, [SCORE_MPI] = {"MPI"},
    [SCORE_OMP] = {"OMP"},         [SCORE_SHMEM] = {"SHMEM"},   [SCORE_PTHREAD] = {"PTHREAD"},
    [SCORE_CUDA] = {"CUDA", true}, [SCORE_OPENCL] = {"OPENCL"}, [SCORE_OPENACC] = {"OPENACC"},
    [SCORE_MEMORY] = {"MEMORY"},   [SCORE_IO] = {"IO"},         [SCORE_KOKKOS] = {"KOKKOS", true},
    [SCORE_HIP] = {"HIP", true},   [SCORE_LIB] = {"LIB", true},
};

/* A process's share of one call path. */
struct share {
    double visits, hits, time;
};

struct estimator {
    const struct profile *profile;
    struct values values;
    struct record_sizes sizes;
    uint32_t visits, hits, time; /* metrics */
    size_t process_count;
    uint32_t *process_of_location;
    uint32_t *first_path, *next_path; /* the paths that are charged to each region */
    uint32_t *parameter_bytes;        /* by path */
    double *row;
    struct share *shares; /* by process */
    /* By process: of the present region, and of each type without and with the filter. */
    uint64_t *bytes, *type_bytes[2][SCORE_TYPE_COUNT];
};

/* Old profiles name no paradigm, or do so in the description. */
static enum score_type type_by_definition(const struct region *region, const char *paradigm)
{
    static const struct {
        enum score_type type;
        const char *paradigms, *old_names;
    } kinds[] = {
        {SCORE_MPI, "mpi", "MPI_*"},
        {SCORE_OMP, "openmp", "!$omp* omp_*"},
        {SCORE_SHMEM, "shmem", "shmem_*"},
        {SCORE_PTHREAD, "pthread", "pthread_*"},
        {SCORE_CUDA, "cuda", ""},
        {SCORE_OPENCL, "opencl", ""},
        {SCORE_OPENACC, "openacc", ""},
        {SCORE_MEMORY, "memory", ""},
        {SCORE_IO, "io", ""},
        {SCORE_KOKKOS, "kokkos kokkos:*", ""},
        {SCORE_HIP, "hip hip:*", ""},
        {SCORE_LIB, "libwrap libwrap:*", ""},
        {SCORE_SCOREP, "measurement", ""},
    };
    if (region->paradigm == PARADIGM_COMPILER)
        return SCORE_USR;
    bool is_old = strcmp(paradigm, "unknown") == 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (name_is_listed(is_old ? region->description : paradigm, "", kinds[i].paradigms) ||
            (is_old && name_is_listed(region->name, "", kinds[i].old_names)))
            return kinds[i].type;
    return SCORE_USR;
}

/* By region; to be freed. */
static enum score_type *types_of_regions(const struct profile *profile)
{
    const struct region *regions = profile->definitions.regions;
    enum score_type *types = allocate(arrlenu(regions), sizeof *types);
    for (size_t region = 0; region < arrlenu(regions); region++)
        types[region] = type_by_definition(&regions[region], profile->region_words[region].paradigm);

    bool *leads_to_parallelism = allocate(arrlenu(profile->tree.paths), sizeof(bool));
    for (size_t id = arrlenu(profile->tree.paths); id-- > 0;) {
        struct call_path path = profile->tree.paths[id];
        if (leads_to_parallelism[id] && types[path.region] == SCORE_USR)
            types[path.region] = SCORE_COM;
        if (path.parent != NO_ID)
            leads_to_parallelism[path.parent] |= leads_to_parallelism[id] || types[path.region] > SCORE_COM;
    }
    free(leads_to_parallelism);
    return types;
}

/* The instances of a dynamic region appear in a trace as that region. */
static bool is_instance(const struct profile *profile, struct call_path path)
{
    const struct region *region = &profile->definitions.regions[path.region];
    return region->paradigm == PARADIGM_USER && path.parent != NO_ID &&
           MATCHES(region->name, "instance=*", "iteration=*");
}

static void list_paths_by_region(struct estimator *estimator)
{
    const struct profile *profile = estimator->profile;
    const struct call_path *paths = profile->tree.paths;
    size_t region_count = arrlenu(profile->definitions.regions);
    estimator->first_path = allocate_ids(region_count);
    estimator->next_path = allocate(arrlenu(paths), sizeof(uint32_t));
    for (uint32_t path = (uint32_t)arrlenu(paths); path-- > 0;) {
        uint32_t region = paths[is_instance(profile, paths[path]) ? paths[path].parent : path].region;
        estimator->next_path[path] = estimator->first_path[region];
        estimator->first_path[region] = path;
    }
    estimator->parameter_bytes = allocate(arrlenu(paths), sizeof(uint32_t));
    for_each (parameter, profile->parameters)
        if (!is_instance(profile, paths[parameter->path]))
            estimator->parameter_bytes[parameter->path] +=
                parameter->is_numeric ? estimator->sizes.numeric_parameter : estimator->sizes.string_parameter;
}

/* An accelerator's events fill the buffers of the process that drives it. Returns the most locations in a process. */
static uint64_t assign_locations(struct estimator *estimator)
{
    const struct profile *profile = estimator->profile;
    uint64_t *counts = allocate(estimator->process_count, sizeof *counts), most = 0;
    estimator->process_of_location = allocate(estimator->values.location_count, sizeof(uint32_t));
    for (size_t location = 0; location < estimator->values.location_count; location++) {
        uint32_t process = profile->definitions.locations[location].process;
        estimator->process_of_location[location] = profile->creators[process];
        counts[process]++;
        most = MAX(most, counts[process]);
    }
    free(counts);
    return most;
}

static void add_shares(struct estimator *estimator, uint32_t metric, uint32_t path, size_t field_offset)
{
    if (!values_has_row(&estimator->values, metric, path))
        return;
    values_get_row(&estimator->values, metric, path, estimator->row);
    for (size_t i = 0; i < estimator->values.location_count; i++)
        *(double *)((char *)&estimator->shares[estimator->process_of_location[i]] + field_offset) += estimator->row[i];
}

static uint64_t as_count(double value)
{
    return value > 0 && value < 0x1p63 ? (uint64_t)(int64_t)value : 0;
}

static void charge_path(struct estimator *estimator, uint32_t path, uint64_t visit_bytes, struct score_row *row)
{
    memset(estimator->shares, 0, estimator->process_count * sizeof *estimator->shares);
    add_shares(estimator, estimator->visits, path, offsetof(struct share, visits));
    add_shares(estimator, estimator->hits, path, offsetof(struct share, hits));
    add_shares(estimator, estimator->time, path, offsetof(struct share, time));
    for (size_t process = 0; process < estimator->process_count; process++) {
        uint64_t visits = as_count(estimator->shares[process].visits), hits = as_count(estimator->shares[process].hits);
        if (visits == 0 && hits == 0)
            continue;
        estimator->bytes[process] +=
            visits * (visit_bytes + estimator->parameter_bytes[path]) + hits * estimator->sizes.sample;
        row->visits += visits;
        row->hits += hits;
        row->time += estimator->shares[process].time;
    }
}

/* Adds the present region's bytes to a row, whose bytes by process are in `*sums`. */
static void add_to_type(const struct estimator *estimator, const struct score_row *region, struct score_row *type,
                        uint64_t **sums)
{
    if (!*sums)
        *sums = allocate(estimator->process_count, sizeof **sums);
    for (size_t process = 0; process < estimator->process_count; process++) {
        (*sums)[process] += estimator->bytes[process];
        type->max_bytes = MAX(type->max_bytes, (*sums)[process]);
    }
    type->total_bytes += region->total_bytes;
    type->visits += region->visits;
    type->hits += region->hits;
    type->time += region->time;
}

static void charge_region(struct estimator *estimator, uint32_t region, struct score_row row, struct score *score)
{
    uint32_t first = estimator->first_path[region];
    if (first == NO_ID)
        return;
    uint64_t visit_bytes =
        bytes_per_visit(&estimator->sizes, row.region, estimator->profile->region_words[region].is_program);
    memset(estimator->bytes, 0, estimator->process_count * sizeof *estimator->bytes);
    for (uint32_t path = first; path != NO_ID; path = estimator->next_path[path])
        charge_path(estimator, path, visit_bytes, &row);
    for (size_t process = 0; process < estimator->process_count; process++) {
        row.total_bytes += estimator->bytes[process];
        row.max_bytes = MAX(row.max_bytes, estimator->bytes[process]);
    }
    if (row.total_bytes > 0)
        arrput(score->regions, row);

    enum score_type filtered_type = row.is_removed ? SCORE_FLT : row.type;
    add_to_type(estimator, &row, &score->types[row.type], &estimator->type_bytes[0][row.type]);
    add_to_type(estimator, &row, &score->types[SCORE_ALL], &estimator->type_bytes[0][SCORE_ALL]);
    add_to_type(estimator, &row, &score->filtered_types[filtered_type], &estimator->type_bytes[1][filtered_type]);
    if (!row.is_removed)
        add_to_type(estimator, &row, &score->filtered_types[SCORE_ALL], &estimator->type_bytes[1][SCORE_ALL]);
}

static void charge_regions(struct estimator *estimator, struct filter *filter, struct score *score)
{
    const struct region *regions = estimator->profile->definitions.regions;
    enum score_type *types = types_of_regions(estimator->profile);
    for (uint32_t id = 0; id < arrlenu(regions); id++) {
        const struct region *region = &regions[id];
        struct score_row row = {region, types[id]};
        row.is_filterable = score_types[row.type].is_filterable && region->paradigm != PARADIGM_SAMPLING &&
                            region->role != ROLE_ARTIFICIAL;
        row.is_removed = filter && row.is_filterable &&
                         filter_apply(filter, region->name, region->mangled_name, region->file) == FILTER_EXCLUDES;
        charge_region(estimator, id, row, score);
    }
    free(types);
}

static void estimator_free(struct estimator *estimator)
{
    values_free(&estimator->values);
    free(estimator->process_of_location);
    free(estimator->first_path);
    free(estimator->next_path);
    free(estimator->parameter_bytes);
    free(estimator->row);
    free(estimator->shares);
    free(estimator->bytes);
    for (size_t type = 0; type < SCORE_TYPE_COUNT; type++) {
        free(estimator->type_bytes[0][type]);
        free(estimator->type_bytes[1][type]);
    }
}

bool score_compute(struct score *score, const struct profile *profile, struct row_source source, struct filter *filter,
                   uint32_t counter_count, struct error *error)
{
    struct estimator estimator = {.profile = profile,
                                  .sizes = record_sizes_of(profile, counter_count),
                                  .visits = profile_find_metric(profile, "visits"),
                                  .hits = profile_find_metric(profile, "hits"),
                                  .time = profile_find_metric(profile, "time"),
                                  .process_count = arrlenu(profile->definitions.processes)};
    *score = (struct score){.has_samples = estimator.sizes.has_samples, .has_filter = filter != NULL};
    if (estimator.visits == NO_ID || estimator.time == NO_ID)
        return failure(error, "the profile lacks the metric 'visits' or 'time'");
    for (enum score_type type = SCORE_ALL; type < SCORE_TYPE_COUNT; type++)
        score->types[type].type = score->filtered_types[type].type = type;

    values_init(&estimator.values, profile, source);
    estimator.row = allocate(estimator.values.location_count, sizeof *estimator.row);
    estimator.shares = allocate(estimator.process_count, sizeof *estimator.shares);
    estimator.bytes = allocate(estimator.process_count, sizeof *estimator.bytes);
    score->most_locations = assign_locations(&estimator);
    list_paths_by_region(&estimator);
    charge_regions(&estimator, filter, score);
    bool computed = values_succeeded(&estimator.values, error);
    estimator_free(&estimator);
    return computed;
}

void score_free(struct score *score)
{
    arrfree(score->regions);
}
