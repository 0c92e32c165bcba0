#include "report/page/timeline/blocks.h"

#include "analysis/parallel/pool.h"
#include "base/sorting.h"
#include "report/page/timeline/chart.h"

/* The effort grows with the trace, so that it stays below that of the analysis. */
enum { EVENTS_PER_DETAIL = 16, FEWEST_DETAILS = 400 * 1000, MOST_DETAILS = 2000 * 1000 };
enum { EVENTS_PER_BIN = 16, FEWEST_BINS = 128 * 1000, MOST_BINS = 600 * 1000 };

struct lane_job {
    const struct chart *chart;
    lane_writer *write;
    struct byte_writer *writers; /* by worker */
    struct part {
        const struct byte_writer *writer;
        size_t offset, size;
    } * parts; /* by location */
};

static void write_lane(struct worker *worker, struct timeline *timeline, void *context)
{
    struct lane_job *job = context;
    if (job->chart->lanes[timeline->location].number == NO_ID)
        return;
    /* A copy, since the writers share a cache line. */
    struct byte_writer *shared = &job->writers[worker - worker->analysis->workers], writer = *shared;
    job->write(&writer, job->chart, timeline);
    job->parts[timeline->location] = (struct part){shared, shared->size, writer.size - shared->size};
    *shared = writer;
}

/* Adds a block of all lanes if it surely fits into `room`, and takes its size from that. */
static bool add_lanes(struct document *document, const char *name, const struct chart *chart, lane_writer *write,
                      size_t *room)
{
    struct analysis *analysis = chart->analysis;
    struct lane_job job = {chart, write, allocate(analysis->worker_count, sizeof *job.writers),
                           allocate(analysis->count, sizeof *job.parts)};
    run_per_location(analysis, write_lane, &job);
    struct byte_writer all = {0};
    for (const struct part *part = job.parts; part < job.parts + analysis->count; part++)
        if (part->size > 0) {
            put_bytes(&all, part->writer->bytes + part->offset, part->size);
            all.failed |= part->writer->failed;
        }
    bool fits = !all.failed && all.size <= *room;
    if (fits)
        *room = excess(*room, document_add_bytes(document, name, all.bytes, all.size));
    byte_writer_free(&all);
    for (unsigned i = 0; i < analysis->worker_count; i++)
        byte_writer_free(&job.writers[i]);
    free(job.writers);
    free(job.parts);
    return fits;
}

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
    return minimum(maximum(value, least), most);
}

/* The time until which all lanes have full detail from the window's start on. */
static uint64_t end_of_detail(const struct chart *chart)
{
    uint64_t end = chart->window.to;
    for (const struct lane *lane = chart->lanes; lane < chart->lanes + chart->analysis->count; lane++) {
        const struct span *spans = lane->close_ups;
        size_t at = FIRST_WHERE(i, arrlenu(spans), spans[i].to > chart->window.from);
        if (lane->number != NO_ID)
            end = minimum(end, at < arrlenu(spans) && spans[at].from <= chart->window.from ? spans[at].to
                                                                                           : chart->window.from);
    }
    return end;
}

static void note_omissions(struct document *document, const struct chart *chart, bool has_detail)
{
    double bin_seconds = (double)chart->main_band.width / (double)chart->analysis->trace.ticks_per_second;
    const char *place = span_length(chart->window) ? "in the window of --from and --to"
                        : chart->report->focus     ? "in the middle of the phase in focus"
                                                   : "in the middle of the run";
    document_note_omission(document, "timeline", "The timeline sums up %.3g million events in steps of %.3g %s.",
                           (double)chart->event_count / 1e6, bin_seconds < 0.1 ? 1e3 * bin_seconds : bin_seconds,
                           bin_seconds < 0.1 ? "ms" : "s");
    if (!has_detail) {
        document_note_omission(document, "timeline", "It has no room for single calls and messages.");
        return;
    }
    document_note_omission(document, "timeline", "Single calls and messages are kept %s%s%s.",
                           chart->report->episodes ? "around the worst instances and " : "", place,
                           chart->has_narrow_close_up ? ", in places for some ranks only" : "");
    if (span_length(chart->window) == 0)
        document_note_omission(document, "timeline", "For another place, run partitur report with --from and --to.");
    if (end_of_detail(chart) < chart->window.to)
        document_note_omission(document, "timeline", "That window holds too many, so they end at %.9g s.",
                               chart_seconds(chart, end_of_detail(chart)));
}

/* Whatever turns out too large is planned again with half as much. */
static void add_reduced(struct document *document, struct chart *chart, size_t room)
{
    uint64_t details = span_length(chart->window) > 0
                           ? MOST_DETAILS
                           : clamp(chart->event_count / EVENTS_PER_DETAIL, FEWEST_DETAILS, MOST_DETAILS);
    plan_close_ups(chart, details);
    bool has_summary = false, has_detail = false;
    for (uint64_t bins = clamp(chart->event_count / EVENTS_PER_BIN, FEWEST_BINS, MOST_BINS);
         !has_summary && bins >= FEWEST_BINS / 8; bins /= 2) {
        plan_bands(chart, bins);
        has_summary = add_lanes(document, "timeline/summary", chart, write_summary, &room);
    }
    if (!has_summary) {
        document_note_omission(document, "timeline", "There is no room for a timeline of %u locations.",
                               chart->lane_count);
        return;
    }
    while (!(has_detail = add_lanes(document, "timeline/detail", chart, write_close_ups, &room)) &&
           (details /= 2) >= FEWEST_DETAILS / 8)
        plan_close_ups(chart, details);
    note_omissions(document, chart, has_detail);
}

void add_timeline_blocks(struct document *document, const struct report *report)
{
    if (!report->analysis)
        return;
    struct chart chart;
    chart_start(&chart, report);
    size_t room = excess(TIMELINE_BUDGET, add_matrix(document, report));
    if (span_length(chart.run) > 0) {
        if (has_window(report) && span_length(chart.window) == 0)
            document_note_omission(
                document, "timeline",
                "The window of --from and --to is outside the trace, which lasts from %.9g s to %.9g s.",
                chart_seconds(&chart, chart.run.from), chart_seconds(&chart, chart.run.to));
        room = excess(room, add_description(document, &chart));
        plan_everything(&chart);
        if (chart.event_count > SMALL_TRACE_EVENTS ||
            !add_lanes(document, "timeline/detail", &chart, write_close_ups, &room))
            add_reduced(document, &chart, room);
    }
    chart_free(&chart);
}
