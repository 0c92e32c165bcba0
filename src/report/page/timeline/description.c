/* What the numbers in the timeline's other blocks stand for. web/timeline/trace.js reads it. */
#include "report/json_values.h"
#include "report/page/timeline/chart.h"
#include "report/region_names.h"

static json_t *describe_region(const struct region *region)
{
    return json_pack("{s:o, s:o, s:i}", "name", json_take_text(short_region_name(region)), "file",
                     json_text(region->file ?: ""), "line", region->begin_line);
}

/* Returns the regions that the paths refer to. */
static json_t *write_paths(struct byte_writer *writer, const struct chart *chart)
{
    const struct report *report = chart->report;
    const struct region *regions = chart->analysis->trace.definitions.regions;
    const struct call_path *paths = chart->analysis->tree.paths;
    uint32_t *numbers = allocate(arrlenu(regions), sizeof *numbers);
    json_t *used = json_array();
    put_number(writer, arrlenu(paths));
    for (size_t id = 0; id < arrlenu(paths); id++) {
        uint32_t *number = &numbers[paths[id].region], in_cube = report->cube_paths[id];
        if (!*number) {
            json_array_append_new(used, describe_region(&regions[paths[id].region]));
            *number = (uint32_t)json_array_size(used);
        }
        PUT_NUMBERS(writer, optional_id(paths[id].parent), *number - 1, chart->activities[id], optional_id(in_cube),
                    !report->focus || (in_cube != NO_ID && report->is_in_focus[in_cube]));
    }
    free(numbers);
    return used;
}

struct names {
    json_t *all;
    struct {
        const char *key;
        size_t value;
    } * numbers;
};

static size_t number_of_name(struct names *names, const char *name)
{
    if (shgeti(names->numbers, name) < 0) {
        shput(names->numbers, name, json_array_size(names->all));
        json_array_append_new(names->all, json_text(name));
    }
    return shget(names->numbers, name);
}

/* Returns the names that the lanes refer to. A process of the host goes by its rank, and has no name here. */
static json_t *write_lanes(struct byte_writer *writer, const struct chart *chart)
{
    const struct definitions *definitions = &chart->analysis->trace.definitions;
    struct names names = {json_array()};
    put_number(writer, chart->lane_count);
    for_each_timeline (timeline, chart->analysis) {
        if (chart->lanes[timeline->location].number == NO_ID)
            continue;
        const struct location *location = &definitions->locations[timeline->location];
        const struct process *process = &definitions->processes[location->process];
        const char *node = process->system_node == NO_ID ? "" : definitions->system_nodes[process->system_node].name;
        PUT_NUMBERS(writer, rank_of(chart->analysis, timeline->location), location->index_in_process,
                    optional_id(chart->report->cube_locations[timeline->location]), timeline->ends_early);
        put_number(writer, number_of_name(&names, location->name));
        put_number(writer, number_of_name(&names, process->type == PROCESS_ACCELERATOR ? process->name : ""));
        put_number(writer, number_of_name(&names, node));
    }
    shfree(names.numbers);
    return names.all;
}

static json_t *describe_stalls(void)
{
    json_t *stalls = json_array();
    for (size_t id = 0; id <= LAST_WAIT_METRIC; id++)
        json_array_append_new(stalls, json_pack("{s:s, s:s, s:i, s:b}", "metric", analysis_metrics[id].unique_name,
                                                "title", analysis_metrics[id].display_name, "activity",
                                                id == METRIC_OMP_MANAGEMENT ? ACTIVITY_THREADS : ACTIVITY_WAITING,
                                                "isPolling", id == METRIC_POLLING_WAIT));
    return stalls;
}

static json_t *describe_span(const struct chart *chart, struct span span)
{
    return json_pack("{s:I, s:I}", "from", (json_int_t)chart_time(chart, span.from), "to",
                     (json_int_t)chart_time(chart, span.to));
}

size_t add_description(struct document *document, const struct chart *chart)
{
    const struct trace *trace = &chart->analysis->trace;
    struct byte_writer writer = {0};
    json_t *regions = write_paths(&writer, chart), *lane_names = write_lanes(&writer, chart);
    json_t *description =
        json_pack("{s:f, s:f, s:o, s:o, s:o, s:o, s:o}", "ticksPerSecond", (double)trace->ticks_per_second,
                  "startSeconds", chart_seconds(chart, chart->run.from), "run", describe_span(chart, chart->run),
                  "home", describe_span(chart, span_length(chart->window) ? chart->window : chart->phase), "regions",
                  regions, "names", lane_names, "stalls", describe_stalls());
    size_t size = document_add_json(document, "timeline/description", description) +
                  document_add_bytes(document, "timeline/tables", writer.bytes, writer.size);
    byte_writer_free(&writer);
    return size;
}
