#include "report/export/track.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/containers.h"
#include "report/export/text.h"

enum { COUNTER_DIGITS = 15 };

void track_writer_init(struct track_writer *writer, const struct trace *trace, FILE *stream)
{
    *writer = (struct track_writer){trace, stream, allocate(arrlenu(trace->definitions.regions), sizeof(char *))};
}

void track_writer_free(struct track_writer *writer)
{
    for (size_t region = 0; region < arrlenu(writer->trace->definitions.regions); region++)
        free(writer->region_names[region]);
    free(writer->region_names);
    for (size_t i = 0; i < hmlenu(writer->suspended); i++)
        arrfree(writer->suspended[i].value);
    hmfree(writer->suspended);
}

void track_begin_event(const struct track *track, char phase, int64_t time)
{
    char text[128], *next = stpcpy(text, ",\n{\"ph\":\"");
    *next++ = phase;
    next = stpcpy(stpcpy(stpcpy(next, "\","), track->place), time < 0 ? ",\"ts\":-" : ",\"ts\":");
    next = spell_integer(next, llabs(time) / 1000);
    /* The leading 1 keeps the zeros of the fraction, and makes room for the point. */
    char *end = spell_integer(next, 1000 + llabs(time) % 1000);
    *next = '.';
    fwrite_unlocked(text, 1, (size_t)(end - text), track->writer->stream);
}

static void enter(struct track *track, struct call_frame frame)
{
    struct track_writer *writer = track->writer;
    char **name = frame.region == NO_ID ? NULL : &writer->region_names[frame.region];
    if (name && !*name)
        *name = json_literal(writer->trace->definitions.regions[frame.region].name);
    arrput(track->frames, frame);
    track_begin_event(track, 'B', track->now);
    fputs_unlocked(",\"name\":", writer->stream);
    fputs_unlocked(name ? *name : "\"UNDEFINED\"", writer->stream);
    putc_unlocked('}', writer->stream);
}

static void leave_to(struct track *track, size_t depth)
{
    while (arrlenu(track->frames) > depth) {
        (void)arrpop(track->frames);
        track_begin_event(track, 'E', track->now);
        putc_unlocked('}', track->writer->stream);
    }
}

static size_t task_floor(const struct track *track)
{
    return arrlenu(track->tasks) ? arrlast(track->tasks).depth : 0;
}

static void leave(struct track *track)
{
    if (arrlenu(track->frames) > task_floor(track))
        leave_to(track, arrlenu(track->frames) - 1);
}

static void suspend_task(struct track *track)
{
    struct open_task task = arrpop(track->tasks);
    struct call_frame *frames = NULL;
    for (size_t i = task.depth; i < arrlenu(track->frames); i++)
        arrput(frames, track->frames[i]);
    leave_to(track, task.depth);
    if (!frames)
        return;
    struct call_frame *earlier = hmget(track->writer->suspended, task.name);
    arrfree(earlier);
    hmput(track->writer->suspended, task.name, frames);
}

/* A task's slices lie inside those of the task that it interrupts, and end when the thread returns to that one. */
static void switch_task(struct track *track, struct task_name name)
{
    bool is_implicit = (uint32_t)name.number == 0;
    size_t kept = arrlenu(track->tasks);
    while (!is_implicit && kept > 0 && memcmp(&track->tasks[kept - 1].name, &name, sizeof name) != 0)
        kept--;
    if (is_implicit) {
        while (arrlenu(track->tasks) > 0 && arrlast(track->tasks).name.team == name.team)
            suspend_task(track);
    } else if (kept > 0) {
        while (arrlenu(track->tasks) > kept)
            suspend_task(track);
    } else {
        arrput(track->tasks, ((struct open_task){name, arrlenu(track->frames)}));
        struct call_frame *frames = hmget(track->writer->suspended, name);
        for_each (frame, frames)
            enter(track, *frame);
        arrfree(frames);
        (void)hmdel(track->writer->suspended, name);
    }
}

static void complete_task(struct track *track)
{
    if (arrlenu(track->tasks) > 0 && arrlenu(track->frames) == task_floor(track))
        (void)arrpop(track->tasks);
}

/* Makes the frames from unwinding those of `context`, of which the innermost `fresh` ones were entered anew. */
static void unwind_to(struct track *track, uint32_t context, size_t fresh)
{
    const struct calling_context *contexts = track->writer->trace->contexts;
    arrsetlen(track->context_chain, 0);
    for (uint32_t at = context;;) {
        uint32_t open = arrlenu(track->frames) > task_floor(track) ? arrlast(track->frames).context : NO_ID;
        if (open == NO_ID && at == NO_ID)
            break;
        if (open != NO_ID && (at == NO_ID || contexts[open].depth > contexts[at].depth)) {
            leave(track);
            continue;
        }
        /* Two contexts may be two lines of one call. */
        if (open != NO_ID && arrlenu(track->context_chain) >= fresh && contexts[open].parent == contexts[at].parent &&
            contexts[open].region == contexts[at].region) {
            arrlast(track->frames).context = at;
            break;
        }
        arrput(track->context_chain, at);
        at = contexts[at].parent;
    }
    while (arrlenu(track->context_chain) > 0) {
        uint32_t at = arrpop(track->context_chain);
        enter(track, (struct call_frame){contexts[at].region, at});
    }
}

/* An event's unwind distance is one more than the number of frames that are new since the event before. */
static void on_calling_context(struct track *track, const struct event *event)
{
    uint32_t context = trace_index(track->writer->trace, REFERENCE_CALLING_CONTEXT, event->fields[0]);
    if (context == NO_ID)
        return;
    bool is_leave = event->record == RECORD_CALLING_CONTEXT_LEAVE;
    size_t fresh = is_leave ? 0 : MAX(event->fields[1], 1) - 1;
    unwind_to(track, context, MAX(fresh, event->record == RECORD_CALLING_CONTEXT_ENTER));
    if (is_leave)
        leave(track);
}

/* A counter belongs to a process in this format, so the id tells the threads apart. */
static void on_metric(struct track *track, const struct event *event)
{
    const struct trace *trace = track->writer->trace;
    FILE *stream = track->writer->stream;
    uint32_t metric = trace_index(trace, REFERENCE_METRIC, event->fields[0]);
    const uint32_t *ids = metric == NO_ID ? NULL : trace->metric_counters[metric];
    for (size_t i = 0; i < MIN(arrlenu(ids), arrlenu(track->decoder.values)); i++) {
        union value value = {.count = track->decoder.values[i].bits};
        if (ids[i] == NO_ID || (trace->counters[ids[i]].is_real && !isfinite(value.real)))
            continue;
        track_begin_event(track, 'C', track->now);
        fputs_unlocked(",\"name\":", stream);
        put_json_literal(trace->counters[ids[i]].name, stream);
        fprintf(stream,
                ",\"id\":\"%u\",\"args\":{\"value\":", trace->definitions.locations[track->location].index_in_process);
        if (trace->counters[ids[i]].is_real)
            put_value(value.real, VALUE_DOUBLE, COUNTER_DIGITS, stream);
        else
            put_integer(value.signed_count, stream);
        fputs_unlocked("}}", stream);
    }
}

bool track_advance(struct track *track, struct event *event)
{
    const struct trace *trace = track->writer->trace;
    double nanoseconds_per_tick = 1e9 / (double)trace->ticks_per_second;
    while (!ferror_unlocked(track->writer->stream) && decode_event(&track->decoder, event)) {
        double time = (double)(int64_t)(event->time - trace->start_time) * nanoseconds_per_tick;
        track->now = MAX(track->now, llround(time));
        switch (event->record) {
        case RECORD_ENTER:
            enter(track, (struct call_frame){trace_index(trace, REFERENCE_REGION, event->fields[0]), NO_ID});
            break;
        case RECORD_LEAVE:
            leave(track);
            break;
        case RECORD_CALLING_CONTEXT_ENTER:
        case RECORD_CALLING_CONTEXT_LEAVE:
        case RECORD_CALLING_CONTEXT_SAMPLE:
            on_calling_context(track, event);
            break;
        case RECORD_THREAD_TASK_SWITCH:
            switch_task(track, (struct task_name){event->fields[0],
                                                  pair_key((uint32_t)event->fields[1], (uint32_t)event->fields[2])});
            break;
        case RECORD_OMP_TASK_SWITCH:
            switch_task(track, (struct task_name){0, event->fields[0]});
            break;
        case RECORD_THREAD_TASK_COMPLETE:
        case RECORD_OMP_TASK_COMPLETE:
            complete_task(track);
            break;
        case RECORD_METRIC:
            on_metric(track, event);
            break;
        case RECORD_MPI_SEND:
        case RECORD_MPI_ISEND:
        case RECORD_MPI_RECV:
        case RECORD_MPI_IRECV:
        case RECORD_MPI_IRECV_REQUEST:
        case RECORD_MPI_REQUEST_CANCELLED:
            return true;
        default:
            break;
        }
    }
    return false;
}

bool track_open(struct track *track, struct track_writer *writer, uint32_t location, struct error *error)
{
    const struct location *definition = &writer->trace->definitions.locations[location];
    *track = (struct track){writer, location, .now = -INT64_MAX};
    /* Perfetto takes the number 0 for the idle task. */
    snprintf(track->place, sizeof track->place, "\"pid\":%u,\"tid\":%u", definition->process + 1, location + 1);
    fprintf(writer->stream, ",\n{\"ph\":\"M\",%s,\"name\":\"thread_name\",\"args\":{\"name\":", track->place);
    put_json_literal(definition->name, writer->stream);
    fputs("}}", writer->stream);
    return decoder_open(&track->decoder, writer->trace, location, error);
}

void track_close(struct track *track)
{
    leave_to(track, 0);
    decoder_close(&track->decoder);
    arrfree(track->frames);
    arrfree(track->tasks);
    arrfree(track->context_chain);
}
