#include "report/page/timeline/chart.h"

#include <math.h>

#include "base/sorting.h"
#include "report/hierarchy/region_classes.h"

/* As the cube's metrics divide the time, so that the views agree. */
static void classify_paths(struct chart *chart)
{
    const struct analysis *analysis = chart->analysis;
    const struct profile *profile = cube_profile(chart->report->cube);
    uint64_t *classes = classify_regions(profile, true);
    chart->activities = allocate(arrlenu(analysis->tree.paths), sizeof *chart->activities);
    for (size_t path = 0; path < arrlenu(analysis->tree.paths); path++) {
        uint32_t in_cube = chart->report->cube_paths[path];
        chart->activities[path] = activity_of(&analysis->trace.definitions.regions[analysis->tree.paths[path].region],
                                              in_cube == NO_ID ? 0 : classes[profile->tree.paths[in_cube].region]);
    }
    free(classes);
}

bool is_in_focus(const struct report *report, const struct timeline *timeline, uint32_t path)
{
    if (!report->focus)
        return true;
    uint32_t id = timeline->paths[path].global_id;
    return id != NO_ID && report->cube_paths[id] != NO_ID && report->is_in_focus[report->cube_paths[id]];
}

/* From the call or mark before a slice to the one after it. */
static struct span span_of_slice(const struct timeline *timeline, uint32_t slice)
{
    const struct call *calls = timeline->calls;
    const struct mark *marks = timeline->details->marks;
    size_t call = FIRST_WHERE(i, arrlenu(calls), calls[i].slice > slice),
           mark = FIRST_WHERE(i, arrlenu(marks), marks[i].slice > slice);
    return (struct span){maximum(call > 0 ? calls[call - 1].enter : 0, mark > 0 ? marks[mark - 1].time : 0),
                         minimum(call < arrlenu(calls) ? calls[call].enter : timeline->end_time,
                                 mark < arrlenu(marks) ? marks[mark].time : timeline->end_time)};
}

static struct span find_focus(const struct chart *chart)
{
    struct span phase = {NEVER, 0};
    for_each_timeline (timeline, chart->analysis) {
        uint32_t first = 1, end = (uint32_t)arrlenu(timeline->slices);
        while (first < end && !is_in_focus(chart->report, timeline, timeline->slices[first].path))
            first++;
        while (first < end && !is_in_focus(chart->report, timeline, timeline->slices[end - 1].path))
            end--;
        if (first < end)
            phase = (struct span){minimum(phase.from, span_of_slice(timeline, first).from),
                                  maximum(phase.to, span_of_slice(timeline, end - 1).to)};
    }
    return phase;
}

/* In a short run, MPI_Init would take most of the picture. */
static struct span find_work(const struct analysis *analysis)
{
    uint64_t first_start = NEVER, last_end = 0;
    for_each_timeline (timeline, analysis) {
        if (timeline->init_call == NO_ID)
            continue;
        uint32_t finalize = timeline->finalize_call;
        first_start = minimum(first_start, timeline->calls[timeline->init_call].leave);
        last_end = maximum(last_end, finalize == NO_ID ? timeline->end_time : timeline->calls[finalize].enter);
    }
    return (struct span){first_start, last_end};
}

static struct span find_phase(const struct chart *chart)
{
    struct span phase = chart->report->focus ? find_focus(chart) : find_work(chart->analysis);
    phase = (struct span){maximum(phase.from, chart->run.from), minimum(phase.to, chart->run.to)};
    return span_length(phase) > 0 ? phase : chart->run;
}

/* A phase that is entered again and again need not be under way in the middle. */
static uint64_t find_usual_moment(const struct chart *chart)
{
    uint64_t middle = chart->phase.from + span_length(chart->phase) / 2;
    if (!chart->report->focus)
        return middle;
    for_each_timeline (timeline, chart->analysis) {
        size_t count = arrlenu(timeline->slices);
        size_t slice = FIRST_WHERE(i, count, span_of_slice(timeline, (uint32_t)i).to > middle);
        while (slice < count && !is_in_focus(chart->report, timeline, timeline->slices[slice].path))
            slice++;
        if (slice < count && slice > 0)
            return maximum(middle, span_of_slice(timeline, (uint32_t)slice).from);
    }
    return middle;
}

static uint64_t time_within_run(const struct chart *chart, double seconds)
{
    double ticks = (seconds - chart_seconds(chart, chart->run.from)) * (double)chart->analysis->trace.ticks_per_second;
    return chart->run.from + (uint64_t)fmin(fmax(ticks, 0), (double)span_length(chart->run));
}

bool has_window(const struct report *report)
{
    return report->from > 0 || isfinite(report->to);
}

void chart_start(struct chart *chart, const struct report *report)
{
    struct analysis *analysis = report->analysis;
    *chart = (struct chart){report, analysis, allocate(analysis->count, sizeof *chart->lanes), .run = {NEVER, 0}};
    for_each_timeline (timeline, analysis) {
        bool is_shown = analysis->trace.definitions.locations[timeline->location].type != LOCATION_METRIC;
        chart->lanes[timeline->location].number = is_shown ? chart->lane_count++ : NO_ID;
        if (!is_shown || !timeline->details->marks)
            continue;
        chart->event_count += timeline->event_count;
        chart->run.from = minimum(chart->run.from, timeline->details->marks[0].time);
        chart->run.to = maximum(chart->run.to, timeline->end_time);
    }
    classify_paths(chart);
    chart->phase = find_phase(chart);
    chart->usual_moment = find_usual_moment(chart);
    if (has_window(report))
        chart->window = (struct span){time_within_run(chart, report->from), time_within_run(chart, report->to)};
}

void chart_free(struct chart *chart)
{
    for (uint32_t location = 0; location < chart->analysis->count; location++) {
        arrfree(chart->lanes[location].bands);
        arrfree(chart->lanes[location].close_ups);
    }
    free(chart->lanes);
    free(chart->activities);
}
