#include "report/hierarchy/derived.h"

#include <string.h>

#include "base/containers.h"
#include "model/device_names.h"
#include "report/hierarchy/metric_table.h"
#include "report/hierarchy/region_classes.h"

/* Where a call path lies. */
enum {
    WITHIN_OPENMP = 1,
    STARTS_OPENMP = 2,
    WITHIN_PARALLEL = 4,    /* all threads are expected to take part */
    WITHIN_OWN_THREADS = 8, /* of Pthreads or an accelerator, which need not resemble each other */
    IS_VISITED_BY_ALL = 16, /* found out on first use */
};

struct derived {
    struct values *input;
    const uint64_t *classes;
    uint32_t time, visits, management, critical_path; /* metrics */
    bool has_openmp, has_idle_threads;
    uint8_t *places;     /* by path */
    uint32_t *master_of; /* by location; NO_ID for one that is no thread */
    size_t master_count, thread_count, stream_count;
    double *critical_imbalance_share; /* by path */
    double *row, *visits_row;
};

static uint64_t classes_at(const struct derived *derived, uint32_t path)
{
    return derived->classes[derived->input->profile->tree.paths[path].region];
}

static void find_masters(struct derived *derived)
{
    const struct definitions *definitions = &derived->input->profile->definitions;
    const struct location *locations = definitions->locations;
    size_t process_count = arrlenu(definitions->processes);
    uint32_t *masters = allocate_ids(process_count);
    for (uint32_t id = 0; id < arrlenu(locations); id++) {
        uint32_t *master = &masters[locations[id].process];
        if (locations[id].type == LOCATION_THREAD &&
            (*master == NO_ID || locations[id].index_in_process < locations[*master].index_in_process))
            *master = id;
    }
    derived->master_of = allocate(arrlenu(locations), sizeof *derived->master_of);
    for (uint32_t id = 0; id < arrlenu(locations); id++) {
        derived->master_of[id] = locations[id].type == LOCATION_THREAD ? masters[locations[id].process] : NO_ID;
        derived->master_count += derived->master_of[id] == id;
        derived->stream_count += locations[id].type == LOCATION_STREAM;
        derived->thread_count += derived->master_of[id] != NO_ID;
    }
    free(masters);
}

static uint8_t place_of(const struct derived *derived, uint32_t path)
{
    const struct profile *profile = derived->input->profile;
    uint32_t caller = profile->tree.paths[path].parent;
    const struct region *region = path_region(profile, path);
    uint8_t place = caller == NO_ID ? 0 : derived->places[caller] & ~STARTS_OPENMP;
    if (is_task_root(profile, path))
        place |= WITHIN_OPENMP | WITHIN_PARALLEL;
    if (region->role == ROLE_ARTIFICIAL &&
        (strcmp(region->name, THREADS_REGION) == 0 || strcmp(region->name, KERNELS_REGION) == 0))
        place |= WITHIN_OWN_THREADS;
    if (classes_at(derived, path) & CLASS_BIT(IN_OMP) && !(place & WITHIN_OPENMP))
        place |= WITHIN_OPENMP | STARTS_OPENMP;
    return place | (classes_at(derived, path) & CLASS_BIT(IN_OMP_PARALLEL) ? WITHIN_PARALLEL : 0);
}

static void add_totals(struct derived *derived, uint32_t metric, double factor, double *totals)
{
    for (uint32_t path = 0; metric != NO_ID && path < derived->input->path_count; path++)
        if (values_has_row(derived->input, metric, path)) {
            values_get_row(derived->input, metric, path, derived->row);
            totals[path] += factor * sum_of(derived->row, derived->input->location_count);
        }
}

static bool is_of_streams(struct derived *derived, uint32_t path)
{
    values_get_row(derived->input, derived->time, path, derived->row);
    double balance = 0;
    for (uint32_t id = 0; id < derived->input->location_count; id++)
        balance += derived->input->profile->definitions.locations[id].type == LOCATION_STREAM ? derived->row[id]
                                                                                              : -derived->row[id];
    return balance > 0;
}

/* The part of a subtree's time on the critical path that exceeds the mean time for which locations work in it.
 * Streams are compared with streams. */
static void find_critical_imbalance(struct derived *derived)
{
    const struct profile *profile = derived->input->profile;
    size_t path_count = derived->input->path_count;
    double *critical = allocate(path_count, sizeof *critical), *work = allocate(path_count, sizeof *work);
    add_totals(derived, derived->critical_path, 1, critical);
    add_totals(derived, derived->time, 1, work);
    add_totals(derived, derived->management, -1, work);
    for (const struct metric_row *row = metric_table; row->unique_name; row++)
        if (row->is_wait_state)
            add_totals(derived, profile_find_metric(profile, row->unique_name), -1, work);
    for (uint32_t path = 0; path < path_count; path++)
        if (classes_at(derived, path) & CLASS_BIT(IN_OMP_ORDERED))
            work[path] = 0;

    for (uint32_t path = (uint32_t)path_count; path-- > 0;) {
        uint32_t caller = profile->tree.paths[path].parent;
        if (caller != NO_ID && !is_task_root(profile, path)) {
            critical[caller] += critical[path];
            work[caller] += work[path];
        }
        size_t peers = derived->stream_count && is_of_streams(derived, path)
                           ? derived->stream_count
                           : derived->input->location_count - derived->stream_count;
        double excess = critical[path] - work[path] / (double)peers;
        critical[path] = excess > 0 && critical[path] > 0 ? excess / critical[path] : 0;
    }
    derived->critical_imbalance_share = critical;
    free(work);
}

struct derived *derived_create(struct values *input, const uint64_t *classes, bool with_idle_threads)
{
    const struct profile *profile = input->profile;
    struct derived *derived = allocate(1, sizeof *derived);
    *derived = (struct derived){input,
                                classes,
                                .time = profile_find_metric(profile, "time"),
                                .visits = profile_find_metric(profile, "visits"),
                                .management = profile_find_metric(profile, "omp_management"),
                                .critical_path = profile_find_metric(profile, "critical_path"),
                                .places = allocate(input->path_count, sizeof *derived->places),
                                .row = allocate(input->location_count, sizeof(double)),
                                .visits_row = allocate(input->location_count, sizeof(double))};
    find_masters(derived);
    uint64_t present = 0;
    for (uint32_t path = 0; path < input->path_count; path++) {
        derived->places[path] = place_of(derived, path);
        present |= classes_at(derived, path);
    }
    derived->has_openmp = present & CLASS_BIT(IN_OMP);
    /* A thread of the program's own is not idle while the master works. */
    derived->has_idle_threads = with_idle_threads && derived->has_openmp && !(present & CLASS_BIT(IN_PTHREAD));
    if (derived->critical_path != NO_ID)
        find_critical_imbalance(derived);
    return derived;
}

void derived_free(struct derived *derived)
{
    free(derived->places);
    free(derived->master_of);
    free(derived->critical_imbalance_share);
    free(derived->row);
    free(derived->visits_row);
    free(derived);
}

bool derived_applies(const struct derived *derived, enum derivation derivation)
{
    if (derivation == DERIVE_CRITICAL_IMBALANCE)
        return derived->critical_path != NO_ID;
    if (derivation == DERIVE_IDLE_THREADS || derivation == DERIVE_LIMITED_PARALLELISM)
        return derived->has_idle_threads;
    return (derived->has_openmp ? derived->thread_count : derived->master_count) > 1;
}

bool derived_has_row(const struct derived *derived, enum derivation derivation, uint32_t path)
{
    uint8_t place = derived->places[path];
    bool is_compared = classes_at(derived, path) & CLASS_BIT(IN_COMPUTATION) && !(place & WITHIN_OWN_THREADS);
    switch (derivation) {
    case DERIVE_IDLE_THREADS:
        return !(place & WITHIN_OPENMP) || place & STARTS_OPENMP;
    case DERIVE_LIMITED_PARALLELISM:
        return place & STARTS_OPENMP;
    case DERIVE_OVERLOAD:
    case DERIVE_UNDERLOAD:
        return is_compared;
    case DERIVE_CRITICAL_IMBALANCE:
        return derived->critical_imbalance_share[path] > 0;
    default:
        return is_compared && derived->visits != NO_ID && !(place & IS_VISITED_BY_ALL) &&
               (place & WITHIN_PARALLEL || !derived->has_openmp);
    }
}

/* Outside OpenMP a worker idles while its master works; inside, for as long as it stays less than its master. */
static void add_idle_time(struct derived *derived, uint32_t path, double factor, double *row)
{
    static const double resolution = 1e-10;
    struct values *input = derived->input;
    bool starts_openmp = derived->places[path] & STARTS_OPENMP;
    values_get_row(input, derived->time, path, derived->row);
    for (uint32_t below = path + 1; starts_openmp && below < input->path_count; below++) {
        uint32_t caller = input->profile->tree.paths[below].parent;
        if (caller == NO_ID || caller < path)
            break;
        values_add_row(input, derived->time, below, 1, derived->row);
    }
    for (uint32_t location = 0; location < input->location_count; location++) {
        uint32_t master = derived->master_of[location];
        if (master == NO_ID || master == location)
            continue;
        double idle = derived->row[master] - (starts_openmp ? derived->row[location] : 0);
        row[location] += idle < resolution ? 0 : factor * idle;
    }
}

static bool takes_part(const struct derived *derived, uint32_t path, uint32_t location)
{
    uint32_t master = derived->master_of[location];
    return derived->places[path] & WITHIN_PARALLEL ? master != NO_ID : master == location;
}

static size_t participant_count(const struct derived *derived, uint32_t path)
{
    return derived->places[path] & WITHIN_PARALLEL ? derived->thread_count : derived->master_count;
}

/* Leaves each location's computation in derived->row. */
static double mean_computation(struct derived *derived, uint32_t path)
{
    values_get_row(derived->input, derived->time, path, derived->row);
    values_add_row(derived->input, derived->management, path, -1, derived->row);
    double sum = 0;
    for (uint32_t location = 0; location < derived->input->location_count; location++)
        sum += takes_part(derived, path, location) ? derived->row[location] : 0;
    return sum / (double)participant_count(derived, path);
}

static void add_distance_from_mean(struct derived *derived, double sign, uint32_t path, double factor, double *row)
{
    double mean = mean_computation(derived, path);
    for (uint32_t location = 0; location < derived->input->location_count; location++) {
        double distance = sign * (derived->row[location] - mean);
        row[location] += distance > 0 && takes_part(derived, path, location) ? factor * distance : 0;
    }
}

static void add_absences(struct derived *derived, enum derivation derivation, uint32_t path, double factor, double *row)
{
    size_t location_count = derived->input->location_count, participants = participant_count(derived, path),
           visitors = 0;
    values_get_row(derived->input, derived->visits, path, derived->visits_row);
    for (uint32_t location = 0; location < location_count; location++)
        visitors += takes_part(derived, path, location) && derived->visits_row[location] > 0;
    if (visitors == participants)
        derived->places[path] |= IS_VISITED_BY_ALL;
    if (visitors == participants || (derivation != DERIVE_NON_PARTICIPATION && visitors != 1))
        return;
    bool charges_visitor = derivation == DERIVE_SINGLE_PARTICIPANT;
    double charge = factor * mean_computation(derived, path) * (charges_visitor ? (double)participants - 1 : 1);
    for (uint32_t location = 0; location < location_count; location++)
        if (takes_part(derived, path, location) && (derived->visits_row[location] > 0) == charges_visitor)
            row[location] += charge;
}

void derived_add_row(struct derived *derived, enum derivation derivation, uint32_t path, double factor, double *row)
{
    if (derivation == DERIVE_IDLE_THREADS || derivation == DERIVE_LIMITED_PARALLELISM)
        add_idle_time(derived, path, factor, row);
    else if (derivation == DERIVE_OVERLOAD || derivation == DERIVE_UNDERLOAD)
        add_distance_from_mean(derived, derivation == DERIVE_OVERLOAD ? 1 : -1, path, factor, row);
    else if (derivation == DERIVE_CRITICAL_IMBALANCE)
        values_add_row(derived->input, derived->critical_path, path, factor * derived->critical_imbalance_share[path],
                       row);
    else
        add_absences(derived, derivation, path, factor, row);
}
