#include "report/arithmetic/arithmetic.h"

#include <string.h>
#include <sys/param.h>

#include "base/containers.h"

/* What each path of a subtree adds to a sum. */
enum term { TERM_STORED_ROW, TERM_STORED_TOTAL, TERM_OWN_ROW, TERM_OWN_TOTAL, TERM_NUMBERS, TERM_COUNT };

/* Sums over subtrees, by path; made on first use. */
struct kept_sums {
    void **by_term[TERM_COUNT];
};

struct sum {
    uint32_t metric;
    enum term term;
    struct encoding encoding;
    size_t length;
};

static void see_as_cube(struct cube *cube)
{
    struct profile *profile = cube_profile(cube);
    cube_use_stored_metrics(cube);
    for (uint32_t path = 0; path < arrlenu(profile->tree.paths); path++)
        if (is_task_root(profile, path))
            profile->definitions.regions[profile->tree.paths[path].region].role = ROLE_UNKNOWN;
}

static void list_paths_by_region(struct arithmetic *arithmetic)
{
    const struct call_path *paths = arithmetic->profile->tree.paths;
    size_t region_count = arrlenu(arithmetic->profile->definitions.regions);
    uint32_t *open_until = allocate(region_count, sizeof *open_until);
    for (uint32_t path = 0; path < arrlenu(paths); path++) {
        uint32_t *end = &open_until[paths[path].region];
        arithmetic->is_recursion[path] = path < *end;
        *end = MAX(*end, arithmetic->outline.subtree_ends[path]);
    }
    arithmetic->first_of_region = memset(open_until, 0xff, region_count * sizeof *open_until);
    for (size_t number = arrlenu(paths); number-- > 0;) {
        uint32_t path = arithmetic->outline.paths_by_number[number];
        arithmetic->next_of_region[path] = arithmetic->first_of_region[paths[path].region];
        arithmetic->first_of_region[paths[path].region] = path;
    }
}

void *arithmetic_new_row(const struct arithmetic *arithmetic)
{
    size_t stride = sizeof(double);
    for (uint32_t metric = 0; metric < arrlenu(arithmetic->profile->metrics); metric++)
        stride = MAX(stride, cube_encoding(arithmetic->cube, metric).stride);
    return allocate(arithmetic->values.location_count, stride);
}

void arithmetic_init(struct arithmetic *arithmetic, struct cube *cube)
{
    see_as_cube(cube);
    const struct profile *profile = cube_profile(cube);
    size_t path_count = arrlenu(profile->tree.paths);
    *arithmetic = (struct arithmetic){cube,
                                      profile,
                                      outline_calls(profile),
                                      .factor = 1,
                                      .next_of_region = allocate(path_count, sizeof(uint32_t)),
                                      .is_recursion = allocate(path_count, sizeof(bool)),
                                      .kept = allocate(arrlenu(profile->metrics), sizeof(struct kept_sums))};
    values_init(&arithmetic->values, profile, cube_values(cube));
    list_paths_by_region(arithmetic);
    arithmetic->stored_row = arithmetic_new_row(arithmetic);
    arithmetic->own_row = arithmetic_new_row(arithmetic);
    arithmetic->path_row = arithmetic_new_row(arithmetic);
    arithmetic->submetric_row = arithmetic_new_row(arithmetic);
}

void arithmetic_free(struct arithmetic *arithmetic)
{
    for (size_t metric = 0; metric < arrlenu(arithmetic->profile->metrics); metric++) {
        for (enum term term = 0; term < TERM_COUNT; term++) {
            void **kept = arithmetic->kept[metric].by_term[term];
            for (size_t path = 0; kept && path < arithmetic->values.path_count; path++)
                free(kept[path]);
            free(kept);
        }
    }
    call_outline_free(&arithmetic->outline);
    values_free(&arithmetic->values);
    free(arithmetic->first_of_region);
    free(arithmetic->next_of_region);
    free(arithmetic->is_recursion);
    free(arithmetic->kept);
    free(arithmetic->stored_row);
    free(arithmetic->own_row);
    free(arithmetic->path_row);
    free(arithmetic->submetric_row);
}

static bool is_total(struct sum sum)
{
    return sum.term == TERM_STORED_TOTAL || sum.term == TERM_OWN_TOTAL;
}

static struct sum sum_for(const struct arithmetic *arithmetic, uint32_t metric, enum term term)
{
    struct sum sum = {metric, term, term == TERM_NUMBERS ? REAL_ENCODING : cube_encoding(arithmetic->cube, metric)};
    sum.length = is_total(sum) ? 1 : arithmetic->values.location_count;
    return sum;
}

static bool includes_callees(const struct arithmetic *arithmetic, uint32_t metric)
{
    return arithmetic->profile->metrics[metric].includes_callees;
}

/* Into `stored_row`. False for a missing row. In a metric without any rows, all bytes are zero. */
static bool read_stored(struct arithmetic *arithmetic, uint32_t metric, uint32_t path)
{
    struct values *values = &arithmetic->values;
    struct encoding encoding = cube_encoding(arithmetic->cube, metric);
    if (arithmetic->profile->metrics[metric].is_empty && !is_plain(encoding)) {
        memset(arithmetic->stored_row, 0, values->location_count * encoding.stride);
        return true;
    }
    if (values->has_failed || !values->source.has_row(values->source.context, metric, path))
        return false;
    values->has_failed = !cube_read_encoded(arithmetic->cube, metric, path, arithmetic->stored_row, &values->error);
    return !values->has_failed;
}

static void add_stored(struct arithmetic *arithmetic, struct sum sum, uint32_t path, int sign, void *values)
{
    if (read_stored(arithmetic, sum.metric, path))
        (is_total(sum) ? form_add_to_total : form_add)(sum.encoding, values, sign, arithmetic->stored_row,
                                                       arithmetic->values.location_count);
}

/* Cube has two slips with values that are not plain. For the total of a path it takes the last location alone, and on
 * one location it adds the callees where it should subtract them. */
static void get_own(struct arithmetic *arithmetic, struct sum sum, uint32_t path, void *values)
{
    form_clear(sum.encoding, values, sum.length);
    if (includes_callees(arithmetic, sum.metric)) {
        add_stored(arithmetic, sum, path, 1, values);
        for_each_callee (callee, &arithmetic->outline, path)
            add_stored(arithmetic, sum, callee, is_plain(sum.encoding) || is_total(sum) ? -1 : 1, values);
    } else if (is_plain(sum.encoding) || !is_total(sum)) {
        add_stored(arithmetic, sum, path, 1, values);
    } else if (read_stored(arithmetic, sum.metric, path)) {
        size_t last = (arithmetic->values.location_count - 1) * sum.encoding.stride;
        form_add(sum.encoding, values, 1, (uint8_t *)arithmetic->stored_row + last, 1);
    }
    form_round(sum.encoding, values, sum.length);
}

static void add_numbers(struct encoding encoding, const uint8_t *values, size_t count, double *numbers)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] += form_number(encoding, values + i * encoding.stride);
}

static void add_term(struct arithmetic *arithmetic, struct sum sum, uint32_t path, void *values)
{
    if (sum.term == TERM_STORED_ROW || sum.term == TERM_STORED_TOTAL) {
        add_stored(arithmetic, sum, path, 1, values);
        return;
    }
    struct sum own = sum;
    own.encoding = cube_encoding(arithmetic->cube, sum.metric);
    if (is_plain(own.encoding) && !values_has_row(&arithmetic->values, sum.metric, path))
        return;
    get_own(arithmetic, own, path, arithmetic->own_row);
    form_scale(own.encoding, arithmetic->own_row, sum.length, arithmetic->factor);
    if (sum.term == TERM_NUMBERS)
        add_numbers(own.encoding, arithmetic->own_row, sum.length, values);
    else
        form_add(sum.encoding, values, 1, arithmetic->own_row, sum.length);
}

static void add_from_kept(struct arithmetic *arithmetic, struct sum sum, uint32_t top, void *values)
{
    void **kept = arithmetic->kept[sum.metric].by_term[sum.term];
    const uint32_t *ends = arithmetic->outline.subtree_ends;
    for (uint32_t path = top; path < ends[top];) {
        bool is_whole = kept && kept[path];
        if (is_whole)
            form_add(sum.encoding, values, 1, kept[path], sum.length);
        else
            add_term(arithmetic, sum, path, values);
        path = is_whole ? ends[path] : path + 1;
    }
}

static void keep_sums(struct arithmetic *arithmetic, struct sum sum)
{
    void **kept = arithmetic->kept[sum.metric].by_term[sum.term] =
        allocate(arithmetic->values.path_count, sizeof *kept);
    for (uint32_t path = (uint32_t)arithmetic->values.path_count; path-- > 0;) {
        if (is_total(sum) || arithmetic->outline.is_kept[path]) {
            void *values = allocate(sum.length, sum.encoding.stride);
            form_clear(sum.encoding, values, sum.length);
            add_from_kept(arithmetic, sum, path, values);
            kept[path] = values;
        }
    }
}

/* A sum of histograms depends on how they are grouped, so none is kept. */
static void add_subtree(struct arithmetic *arithmetic, struct sum sum, uint32_t top, void *values)
{
    uint32_t size = arithmetic->outline.subtree_ends[top] - top;
    if (!arithmetic->kept[sum.metric].by_term[sum.term] && size > (is_total(sum) ? 1 : PATHS_PER_KEPT_ROW) &&
        sum.encoding.form != FORM_HISTOGRAM)
        keep_sums(arithmetic, sum);
    add_from_kept(arithmetic, sum, top, values);
}

static void get_path(struct arithmetic *arithmetic, uint32_t metric, struct view view, uint32_t path, void *values)
{
    struct sum sum = sum_for(arithmetic, metric, view.is_total ? TERM_STORED_TOTAL : TERM_STORED_ROW);
    if (view.with_callees && includes_callees(arithmetic, metric)) {
        form_clear(sum.encoding, values, sum.length);
        add_stored(arithmetic, sum, path, 1, values);
    } else if (view.with_callees && is_plain(sum.encoding)) {
        form_clear(sum.encoding, values, sum.length);
        add_subtree(arithmetic, sum, path, values);
    } else {
        get_own(arithmetic, sum, path, values);
        for (uint32_t callee = path + 1; view.with_callees && callee < arithmetic->outline.subtree_ends[path];
             callee = arithmetic->outline.subtree_ends[callee])
            add_subtree(arithmetic, sum, callee, values);
    }
    form_round(sum.encoding, values, sum.length);
}

/* Goes through the paths below the region's calls that are not its own. */
static void add_each_subroutine(struct arithmetic *arithmetic, struct sum sum, uint32_t region, void *values)
{
    const struct call_path *paths = arithmetic->profile->tree.paths;
    for (uint32_t call = arithmetic->first_of_region[region]; call != NO_ID; call = arithmetic->next_of_region[call])
        for (uint32_t path = call; !arithmetic->is_recursion[call] && path < arithmetic->outline.subtree_ends[call];
             path++)
            if (paths[path].region != region)
                add_term(arithmetic, sum, path, values);
}

static void get_region(struct arithmetic *arithmetic, uint32_t metric, struct view view, uint32_t region, void *values)
{
    struct sum sum = sum_for(arithmetic, metric, view.is_total ? TERM_OWN_TOTAL : TERM_OWN_ROW);
    form_clear(sum.encoding, values, sum.length);
    if (view.with_callees && !is_plain(sum.encoding)) {
        add_each_subroutine(arithmetic, sum, region, values);
        return;
    }
    for (uint32_t call = arithmetic->first_of_region[region]; call != NO_ID; call = arithmetic->next_of_region[call]) {
        if (!view.with_callees) {
            add_term(arithmetic, sum, call, values);
        } else if (arithmetic->is_recursion[call]) {
            get_own(arithmetic, sum, call, arithmetic->path_row);
            form_add(sum.encoding, values, -1, arithmetic->path_row, sum.length);
        } else {
            for_each_callee (callee, &arithmetic->outline, call)
                add_subtree(arithmetic, sum, callee, values);
        }
    }
}

typedef void getter(struct arithmetic *arithmetic, uint32_t metric, struct view view, uint32_t item, void *values);

static void subtract_submetric(struct arithmetic *arithmetic, struct view view, uint32_t submetric, void *values)
{
    struct encoding own = cube_encoding(arithmetic->cube, view.metric);
    size_t length = view.is_total ? 1 : arithmetic->values.location_count;
    if (form_convert(cube_encoding(arithmetic->cube, submetric), arithmetic->submetric_row, own, arithmetic->path_row,
                     length))
        form_add(own, values, -1, arithmetic->path_row, length);
}

static void get_view(struct arithmetic *arithmetic, getter *get, struct view view, uint32_t item, void *values)
{
    const struct metric *metrics = arithmetic->profile->metrics;
    get(arithmetic, view.metric, view, item, values);
    for (uint32_t metric = view.metric + 1; view.without_submetrics && metric < arrlenu(metrics); metric++) {
        if (metrics[metric].parent == view.metric && !metrics[metric].is_empty) {
            get(arithmetic, metric, view, item, arithmetic->submetric_row);
            subtract_submetric(arithmetic, view, metric, values);
        }
    }
}

void arithmetic_path(struct arithmetic *arithmetic, struct view view, uint32_t path, void *values)
{
    get_view(arithmetic, get_path, view, path, values);
}

void arithmetic_add_hidden(struct arithmetic *arithmetic, uint32_t metric, uint32_t callee, void *total)
{
    add_subtree(arithmetic, sum_for(arithmetic, metric, TERM_STORED_TOTAL), callee, total);
}

bool arithmetic_region(struct arithmetic *arithmetic, struct view view, uint32_t region, void *values)
{
    get_view(arithmetic, get_region, view, region, values);
    bool has_paths = !view.with_callees;
    for (uint32_t call = arithmetic->first_of_region[region]; call != NO_ID; call = arithmetic->next_of_region[call])
        for_each_callee (callee, &arithmetic->outline, call)
            has_paths |= arithmetic->profile->tree.paths[callee].region != region;
    return has_paths;
}

/* Real numbers come out the same, but for rounding, when they are added first. */
static void get_terms(struct arithmetic *arithmetic, struct view view, enum term term, uint32_t path, void *row)
{
    struct sum sum = sum_for(arithmetic, view.metric, term);
    struct encoding encoding = cube_encoding(arithmetic->cube, view.metric);
    if (is_plain(encoding) && encoding.type == VALUE_DOUBLE) {
        get_path(arithmetic, view.metric, view, path, row);
        form_scale(encoding, row, sum.length, arithmetic->factor);
        return;
    }
    form_clear(sum.encoding, row, sum.length);
    (view.with_callees ? add_subtree : add_term)(arithmetic, sum, path, row);
}

void arithmetic_numbers(struct arithmetic *arithmetic, struct view view, uint32_t path, double *row)
{
    get_terms(arithmetic, view, TERM_NUMBERS, path, row);
}

void arithmetic_share(struct arithmetic *arithmetic, struct view view, uint32_t path, void *row)
{
    get_terms(arithmetic, view, TERM_OWN_ROW, path, row);
}
