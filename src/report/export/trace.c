/* Writes a trace rank by rank. A rank's threads take turns, so that its messages are seen in order of time. */
#include "base/containers.h"
#include "report/export/export.h"
#include "report/export/flows.h"
#include "report/export/text.h"

struct waiting_track {
    struct track *track;
    struct event message;
};

static void put_process_names(const struct definitions *definitions, FILE *stream)
{
    for (size_t id = 0; id < arrlenu(definitions->processes); id++) {
        fprintf(stream, ",\n{\"ph\":\"M\",\"pid\":%zu,\"name\":\"process_name\",\"args\":{\"name\":", id + 1);
        put_json_literal(definitions->processes[id].name, stream);
        fputs("}}", stream);
    }
}

static bool end_track(struct track *track, struct error *error)
{
    const char *damage = track->decoder.stream.damage;
    bool is_sound = !damage || failure(error, "%s: %s", track->decoder.stream.path, damage);
    track_close(track);
    return is_sound;
}

static void merge_messages(struct waiting_track *waiting, const struct circles *circles)
{
    struct flows flows = {circles};
    for (size_t count = arrlenu(waiting); count > 0;) {
        struct waiting_track *first = waiting;
        for (size_t i = 1; i < count; i++)
            if (waiting[i].track->now < first->track->now)
                first = &waiting[i];
        flows_add(&flows, first->track, &first->message);
        if (!track_advance(first->track, &first->message)) {
            struct waiting_track ended = *first;
            *first = waiting[--count];
            waiting[count] = ended;
        }
    }
    flows_finish(&flows);
}

/* A thread without messages is closed at once. */
static bool put_rank(struct track_writer *writer, const struct circles *circles, uint32_t first, uint32_t end,
                     struct error *error)
{
    struct track *tracks = allocate(end - first, sizeof *tracks);
    struct waiting_track *waiting = NULL;
    bool is_sound = true;
    for (uint32_t location = first; is_sound && location < end; location++) {
        struct waiting_track next = {&tracks[location - first]};
        if (!track_open(next.track, writer, location, error)) {
            track_close(next.track);
            is_sound = writer->trace->definitions.locations[location].event_count == 0;
        } else if (track_advance(next.track, &next.message)) {
            arrput(waiting, next);
        } else {
            is_sound = end_track(next.track, error);
        }
    }
    merge_messages(waiting, circles);
    for_each (ended, waiting)
        is_sound &= end_track(ended->track, error);
    arrfree(waiting);
    free(tracks);
    return is_sound;
}

bool export_trace(const char *path, FILE *stream, struct error *error)
{
    struct trace trace;
    if (!trace_open(&trace, path, error))
        return false;
    struct circles circles;
    circles_build(&circles, &trace);
    struct track_writer writer;
    track_writer_init(&writer, &trace, stream);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_sort_index\",\"args\":{\"sort_index\":0}}",
          stream);
    put_process_names(&trace.definitions, stream);
    bool is_sound = true;
    uint32_t count = (uint32_t)arrlenu(trace.definitions.locations);
    for (uint32_t first = 0, end = 0; is_sound && first < count; first = end) {
        while (end < count && circles.leaders[end] == circles.leaders[first])
            end++;
        is_sound = put_rank(&writer, &circles, first, end, error);
    }
    fputs("\n]}\n", stream);
    track_writer_free(&writer);
    circles_free(&circles);
    trace_close(&trace);
    return is_sound;
}
