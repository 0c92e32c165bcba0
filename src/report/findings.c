#include "report/findings.h"

#include <string.h>

#include "analysis/analysis.h"
#include "base/containers.h"
#include "format/signature.h"
#include "report/metric_table.h"

enum { LISTED_FINDINGS = 10, LISTED_CAUSES = 5, LISTED_RANGES = 6, LISTED_CALLERS = 8 };

/* Less than this share of all time is not listed. */
static const double smallest_share = 0.0005;

struct finding {
    uint32_t metric, path;
    double seconds;
};

/* The largest so far, in descending order. */
struct ranking {
    struct finding findings[LISTED_FINDINGS + 1];
    size_t count;
};

struct report {
    const struct profile *profile;
    struct values values;
    double *row, total_time;
    FILE *stream;
};

static void rank_finding(struct ranking *ranking, struct finding finding)
{
    size_t place = ranking->count;
    for (; place > 0 && ranking->findings[place - 1].seconds < finding.seconds; place--)
        ranking->findings[place] = ranking->findings[place - 1];
    ranking->findings[place] = finding;
    ranking->count += ranking->count < LISTED_FINDINGS;
}

/* Returns the metric's total. `ranking` may be NULL. */
static double survey(struct report *report, const char *unique_name, struct ranking *ranking)
{
    uint32_t metric = profile_find_metric(report->profile, unique_name);
    double total = 0;
    if (metric == NO_ID || report->profile->metrics[metric].is_empty)
        return 0;
    for (uint32_t path = 0; path < report->values.path_count; path++) {
        if (!values_has_row(&report->values, metric, path))
            continue;
        values_get_row(&report->values, metric, path, report->row);
        double seconds = sum_of(report->row, report->values.location_count);
        total += seconds;
        if (ranking && seconds > 0)
            rank_finding(ranking, (struct finding){metric, path, seconds});
    }
    return total;
}

static void print_share(const struct report *report, double seconds)
{
    fprintf(report->stream, "%12.3f s %5.1f%%  ", seconds,
            report->total_time > 0 ? 100 * seconds / report->total_time : 0);
}

static void start_detail_line(const struct report *report)
{
    fprintf(report->stream, "\n%25s", "");
}

/* C++ functions lose their parameters and template arguments, which would fill the line. */
static void print_region(const struct report *report, uint32_t path)
{
    const struct region *region = &report->profile->definitions.regions[report->profile->tree.paths[path].region];
    struct signature signature;
    signature_of_function(&signature, region->name);
    fputs(region->paradigm == PARADIGM_COMPILER && signature.parameters.start && *signature.name ? signature.name
                                                                                                 : region->name,
          report->stream);
    signature_free(&signature);
}

static void print_call_path(const struct report *report, uint32_t path)
{
    const struct call_path *paths = report->profile->tree.paths;
    uint32_t shown[LISTED_CALLERS];
    size_t count = 0;
    for (; path != NO_ID && count < LISTED_CALLERS; path = paths[path].parent) {
        bool is_program = paths[path].parent == NO_ID &&
                          report->profile->definitions.regions[paths[path].region].paradigm == PARADIGM_MEASUREMENT;
        if (count == 0 || !is_program)
            shown[count++] = path;
    }
    if (path != NO_ID && paths[path].parent != NO_ID)
        fputs("... > ", report->stream);
    while (count-- > 0) {
        print_region(report, shown[count]);
        fputs(count ? " > " : "", report->stream);
    }
}

static int compare_ranks(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void print_ranges(uint32_t *ranks, size_t count, FILE *stream)
{
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    fputs(count > 1 ? "ranks " : "rank ", stream);
    size_t first = 0;
    for (size_t ranges = 0; first < count && ranges < LISTED_RANGES; ranges++) {
        size_t last = first;
        while (last + 1 < count && ranks[last + 1] == ranks[last] + 1)
            last++;
        fprintf(stream, "%s%u", ranges ? ", " : "", ranks[first]);
        if (last > first)
            fprintf(stream, "-%u", ranks[last]);
        first = last + 1;
    }
    if (first < count)
        fprintf(stream, " and %zu more", count - first);
}

/* Names the ranks that have at least a tenth as much as the worst. */
static void print_ranks(struct report *report, struct finding finding)
{
    const struct definitions *definitions = &report->profile->definitions;
    size_t process_count = arrlenu(definitions->processes), worst = 0, count = 0;
    double *seconds = allocate(process_count, sizeof *seconds);
    uint32_t *ranks = allocate(process_count, sizeof *ranks);
    values_get_row(&report->values, finding.metric, finding.path, report->row);
    for (size_t location = 0; location < report->values.location_count; location++)
        seconds[report->profile->creators[definitions->locations[location].process]] += report->row[location];
    for (size_t process = 0; process < process_count; process++)
        worst = seconds[process] > seconds[worst] ? process : worst;
    for (size_t process = 0; process < process_count; process++)
        if (seconds[process] >= seconds[worst] / 10)
            ranks[count++] = definitions->processes[process].rank;
    start_detail_line(report);
    fputs("on ", report->stream);
    print_ranges(ranks, count, report->stream);
    if (count > 1)
        fprintf(report->stream, "; most on rank %u (%.3f s)", definitions->processes[worst].rank, seconds[worst]);
    free(seconds);
    free(ranks);
}

static void print_ranking(struct report *report, const char *title, const struct ranking *ranking, size_t limit,
                          bool names_metrics)
{
    fprintf(report->stream, "\n%s\n", title);
    size_t count = 0;
    for (; count < ranking->count && count < limit &&
           ranking->findings[count].seconds >= smallest_share * report->total_time;
         count++) {
        struct finding finding = ranking->findings[count];
        print_share(report, finding.seconds);
        if (names_metrics) {
            const struct metric *metric = &report->profile->metrics[finding.metric];
            fprintf(report->stream, "%s (%s)", metric->display_name, metric->unique_name);
            start_detail_line(report);
            fputs("at ", report->stream);
        }
        print_call_path(report, finding.path);
        if (arrlenu(report->profile->definitions.processes) > 1)
            print_ranks(report, finding);
        fputc('\n', report->stream);
    }
    if (count == 0)
        fprintf(report->stream, "  none that takes %g%% of the time\n", 100 * smallest_share);
}

static void print_part(struct report *report, const char *name, double seconds)
{
    if (seconds <= 0)
        return;
    print_share(report, seconds);
    fprintf(report->stream, "%s\n", name);
}

/* The parts of time and of execution, which add up to the whole. */
static void print_time_division(struct report *report)
{
    const struct profile *profile = report->profile;
    uint32_t time = profile_find_metric(profile, "time"), execution = profile_find_metric(profile, "execution");
    size_t processes = arrlenu(profile->definitions.processes), locations = report->values.location_count;
    fprintf(report->stream, "\nTime, summed over %zu process%s", processes, processes == 1 ? "" : "es");
    if (locations > processes)
        fprintf(report->stream, " with %zu threads in all", locations);
    fputc('\n', report->stream);
    print_part(report, "Total", report->total_time);
    for_each (metric, profile->metrics)
        if (metric->parent != NO_ID && (metric->parent == time || metric->parent == execution) &&
            metric - profile->metrics != execution)
            print_part(report, metric->display_name, survey(report, metric->unique_name, NULL));
}

static void print_largest(struct report *report)
{
    struct ranking waits = {0}, causes = {0}, costs = {0};
    double waiting = 0;
    bool is_analysis = false;
    for (const struct metric_row *row = metric_table; row->unique_name; row++)
        if (row->is_wait_state && profile_find_metric(report->profile, row->unique_name) != NO_ID) {
            is_analysis = true;
            waiting += survey(report, row->unique_name, &waits);
        }
    if (!is_analysis) {
        survey(report, "execution", &costs);
        print_ranking(report, "Where the time went (call paths without their callees)", &costs, LISTED_FINDINGS, false);
        return;
    }
    print_part(report, "Waiting, within the above", waiting);
    print_ranking(report, "Largest wait states", &waits, LISTED_FINDINGS, true);
    if (survey(report, "delay", &causes) > 0)
        print_ranking(report, "Work that causes the most waiting", &causes, LISTED_CAUSES, false);
}

/* What the analyser said of the trace qualifies all the figures. */
static void print_caveats(const struct report *report)
{
    enum { LISTED_OMISSIONS = 10 };
    const char *clocks = profile_find_attribute(report->profile, CLOCKS_ATTRIBUTE);
    if (clocks)
        fprintf(report->stream, "\nClocks: %s.\n", clocks);
    size_t count = 0;
    for_each (attribute, report->profile->attributes)
        if (strncmp(attribute->key, OMISSION_ATTRIBUTE, strlen(OMISSION_ATTRIBUTE)) == 0 && count++ < LISTED_OMISSIONS)
            fprintf(report->stream, "%s  %s\n", count == 1 ? "\nThe trace is incomplete. Left out:\n" : "",
                    attribute->value);
    if (count > LISTED_OMISSIONS)
        fprintf(report->stream, "  and %zu more lines, which are in the attributes of the result\n",
                count - LISTED_OMISSIONS);
}

bool findings_print(struct cube *cube, FILE *stream, struct error *error)
{
    struct report report = {.profile = cube_profile(cube), .stream = stream};
    values_init(&report.values, report.profile, cube_values(cube));
    report.row = allocate(report.values.location_count, sizeof *report.row);
    report.total_time = survey(&report, "time", NULL);
    print_time_division(&report);
    print_largest(&report);
    print_caveats(&report);
    bool printed = values_succeeded(&report.values, error);
    values_free(&report.values);
    free(report.row);
    return printed;
}
