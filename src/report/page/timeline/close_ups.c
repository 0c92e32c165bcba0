/* A lane in full detail: its steps, stalls, parts of the critical path and messages. Each list begins with its length,
 * and a time is mostly the distance from the one before. */
#include "analysis/replay/revisit.h"
#include "base/sorting.h"
#include "report/page/timeline/chart.h"

/* Outside the close-ups, a wait is kept if it fills this many bins of the main band. */
enum { BINS_OF_LONG_WAIT = 8 };

/* A wait, or the time that it takes to fork or join a team. */
struct stall {
    struct span span;
    uint64_t duration;
    uint32_t call, causer;
    uint8_t metric;
};

static bool touches_close_up(const struct lane *lane, struct span span)
{
    for_each (close_up, lane->close_ups)
        if (close_up->to >= span.from)
            return close_up->from <= span.to;
    return false;
}

static void write_steps(struct byte_writer *writer, const struct chart *chart, const struct timeline *timeline,
                        struct span close_up)
{
    struct step *steps = steps_in(chart->analysis, timeline, close_up);
    PUT_NUMBERS(writer, chart_time(chart, close_up.from), span_length(close_up), arrlenu(steps));
    uint64_t time = close_up.from;
    for_each (step, steps) {
        put_number(writer, excess(step->time, time));
        time = maximum(time, step->time);
    }
    for_each (step, steps)
        put_number(writer, shown_path(timeline, step->path));
    arrfree(steps);
}

static void add_team_stall(struct stall **stalls, const struct lane *lane, const struct timeline *timeline, uint32_t id)
{
    if (id == NO_ID || id >= arrlenu(timeline->calls) || !manages_team(timeline, id))
        return;
    struct span span = {timeline->calls[id].enter, timeline->calls[id].leave};
    if (span_length(span) > 0 && touches_close_up(lane, span))
        arrput(*stalls, ((struct stall){span, span_length(span), id, NO_ID, METRIC_OMP_MANAGEMENT}));
}

static int compare_stalls(const void *left, const void *right)
{
    return COMPARE(((const struct stall *)left)->call, ((const struct stall *)right)->call);
}

static struct stall *find_stalls(const struct chart *chart, const struct timeline *timeline)
{
    struct stall *stalls = NULL;
    const struct lane *lane = &chart->lanes[timeline->location];
    struct band band = chart->main_band;
    for_each (wait, timeline->waits) {
        struct span span = span_of_wait(timeline, wait);
        bool is_long = wait->duration >= BINS_OF_LONG_WAIT * band.width && span.to > band.from &&
                       span.from < band.from + band.count * band.width;
        if (is_waiting(wait) && !is_stream(chart->analysis, timeline->location) &&
            (is_long || touches_close_up(lane, span)))
            arrput(stalls, ((struct stall){span, wait->duration, wait->call, wait->causer, wait->metric}));
    }
    for_each (membership, timeline->operations.memberships)
        for_each (visit, membership->visits) {
            add_team_stall(&stalls, lane, timeline, visit->fork_call);
            add_team_stall(&stalls, lane, timeline, visit->join_call);
        }
    sort_items(stalls, arrlenu(stalls), sizeof *stalls, compare_stalls);
    return stalls;
}

/* Spans that come in order. `time` is the end of the one before. */
static void write_span(struct byte_writer *writer, uint64_t *time, struct span span)
{
    span.from = maximum(span.from, *time);
    PUT_NUMBERS(writer, span.from - *time, span_length(span));
    *time = span.from + span_length(span);
}

static void write_stalls(struct byte_writer *writer, const struct chart *chart, const struct timeline *timeline)
{
    struct stall *stalls = find_stalls(chart, timeline);
    uint64_t time = chart->run.from;
    put_number(writer, arrlenu(stalls));
    for_each (stall, stalls) {
        write_span(writer, &time, stall->span);
        PUT_NUMBERS(writer, stall->metric, excess(span_length(stall->span), stall->duration),
                    shown_path(timeline, call_path(timeline, stall->call)),
                    stall->causer == NO_ID ? 0 : optional_id(chart->lanes[stall->causer].number));
    }
    arrfree(stalls);
}

static void write_critical_path(struct byte_writer *writer, const struct chart *chart, const struct timeline *timeline)
{
    struct span *kept = NULL;
    for_each (span, timeline->details->critical)
        if (touches_close_up(&chart->lanes[timeline->location], *span))
            arrput(kept, *span);
    uint64_t time = chart->run.from;
    put_number(writer, arrlenu(kept));
    while (arrlen(kept) > 0)
        write_span(writer, &time, arrpop(kept));
    arrfree(kept);
}

/* The sign goes into the lowest bit. */
static uint64_t difference(uint64_t a, uint64_t b)
{
    return a >= b ? 2 * (a - b) : 2 * (b - a) - 1;
}

/* A message is kept if either of its ends is in a close-up. */
static void write_messages(struct byte_writer *writer, const struct chart *chart, const struct lane *lane,
                           const struct message *messages)
{
    const struct message **kept = NULL;
    for_each (message, messages) {
        const struct lane *peer = &chart->lanes[message->peer];
        if (peer->number != NO_ID &&
            (touches_close_up(lane, (struct span){message->receive_time, message->receive_time}) ||
             touches_close_up(peer, (struct span){message->send_time, message->send_time})))
            arrput(kept, message);
    }
    uint64_t time = chart->run.from;
    put_number(writer, arrlenu(kept));
    for_each (entry, kept) {
        const struct message *message = *entry;
        PUT_NUMBERS(writer, difference(message->receive_time, time),
                    difference(message->receive_time, message->send_time),
                    difference(chart->lanes[message->peer].number, lane->number), message->bytes, message->tag);
        time = message->receive_time;
    }
    arrfree(kept);
}

void write_close_ups(struct byte_writer *writer, const struct chart *chart, const struct timeline *timeline)
{
    const struct lane *lane = &chart->lanes[timeline->location];
    put_number(writer, arrlenu(lane->close_ups));
    for_each (close_up, lane->close_ups)
        write_steps(writer, chart, timeline, *close_up);
    write_stalls(writer, chart, timeline);
    write_critical_path(writer, chart, timeline);
    write_messages(writer, chart, lane, timeline->details->received);
    write_messages(writer, chart, lane, timeline->details->accesses);
}
