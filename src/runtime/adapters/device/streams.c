#include "runtime/adapters/device/streams.h"

#include <inttypes.h>

#include "base/containers.h"
#include "runtime/adapters/device/commands.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/program/signals.h"
#include "runtime/core/shelter.h"
#include "runtime/core/spin_lock.h"

enum { MOST_STREAMS_IN_CONTEXT = 256, MOST_LANES = 128, SHARED_STREAM = NO_ID };

struct context {
    enum paradigm paradigm;
    uint32_t number;
    struct accelerator accelerator; /* has no name until it has a location */
    struct id_map stream_ids;       /* by number */
    struct stream **streams;        /* growable array */
};

/* A location holds commands that do not overlap. */
struct lane {
    struct recorder *recorder;
    uint64_t free_from;
};

struct stream {
    struct stream_name name;
    struct context *context;
    atomic_bool is_unordered;
    _Atomic uint32_t first_location;
    struct lane *lanes; /* growable array, under lock_process */
};

static struct spin_lock lock;
static struct context **contexts; /* growable array */
static _Atomic uint64_t lost_count;

static void finish(uint64_t now)
{
    (void)now;
    /* A thread that is recording commands has the lock, and none begins now. */
    lock_process();
    unlock_process();
    if (lost_count)
        print_diagnostic("warning: rank %u: at least %" PRIu64
                         " kernels or copies are missing from the results: the driver "
                         "has dropped them or given no times, or they had not finished when the program ended",
                         process.transport.rank, lost_count);
}

static struct finisher finisher = {finish};

void count_lost_commands(uint64_t count)
{
    measurement_add_finisher(&finisher);
    lost_count += count;
}

static struct context *find_context(struct stream_name name)
{
    for_each (context, contexts)
        if ((*context)->paradigm == name.paradigm && (*context)->number == name.context)
            return *context;
    struct context *context = allocate(1, sizeof *context);
    *context = (struct context){name.paradigm, name.context};
    arrput(contexts, context);
    measurement_add_finisher(&finisher);
    return context;
}

struct stream *find_stream(struct stream_name name)
{
    spin_lock(&lock);
    struct context *context = find_context(name);
    uint32_t id = id_map_get(&context->stream_ids, name.number);
    if (id == NO_ID && arrlenu(context->streams) >= MOST_STREAMS_IN_CONTEXT) {
        name.number = SHARED_STREAM;
        id = id_map_get(&context->stream_ids, name.number);
    }
    if (id == NO_ID) {
        struct stream *added = allocate(1, sizeof *added);
        *added = (struct stream){name, context, name.number == SHARED_STREAM, NO_ID};
        id = (uint32_t)arrlenu(context->streams);
        id_map_put(&context->stream_ids, name.number, id);
        arrput(context->streams, added);
    }
    struct stream *stream = context->streams[id];
    spin_unlock(&lock);
    return stream;
}

void mark_stream_unordered(struct stream *stream)
{
    stream->is_unordered = true;
}

static void name_lane(const struct stream *stream, struct recorder *recorder)
{
    char *number = stream->name.number == SHARED_STREAM ? copy_text("rest") : format_text("%u", stream->name.number);
    char *lane = stream->lanes ? format_text(" lane %zu", arrlenu(stream->lanes) + 1) : copy_text("");
    snprintf(recorder->name, sizeof recorder->name, "%s[%u:%s]%s", name_of_paradigm(stream->name.paradigm),
             stream->name.device, number, lane);
    free(number);
    free(lane);
}

/* Under lock_process. NULL if there can be no more. */
static struct lane *add_lane(struct stream *stream)
{
    struct recorder *recorder = arrlenu(stream->lanes) < MOST_LANES ? new_recorder("Stream", NO_ID) : NULL;
    if (!recorder)
        return NULL;
    struct accelerator *accelerator = &stream->context->accelerator;
    if (!*accelerator->name) {
        snprintf(accelerator->name, sizeof accelerator->name, "%s Context %u", name_of_paradigm(stream->name.paradigm),
                 stream->name.context);
        chain_add(&all_accelerators, &accelerator->link);
    }
    recorder->accelerator = accelerator;
    /* Counters and plug-ins belong to threads, and to the present. */
    recorder->mode &= ~(MODE_OBSERVED | MODE_FORWARDED);
    name_lane(stream, recorder);
    if (stream->lanes)
        stream->is_unordered = true;
    else
        stream->first_location = recorder->link.id;
    arrput(stream->lanes, ((struct lane){recorder, process.begin_time}));
    return &arrlast(stream->lanes);
}

uint32_t location_of_stream(struct stream *stream)
{
    if (stream->first_location == NO_ID && !stream->is_unordered) {
        lock_process();
        if (!stream->lanes && !measurement_is_over())
            add_lane(stream);
        unlock_process();
    }
    return stream->is_unordered ? NO_ID : stream->first_location;
}

/* Two clocks never agree exactly. A command keeps its length, and begins no earlier than it can have. */
static void delay_until(struct command *command, uint64_t earliest)
{
    if (command->begin >= earliest)
        return;
    command->end += earliest - command->begin;
    command->begin = earliest;
}

/* An overlap within the error of the conversion is none. */
static struct lane *find_lane(struct command *command, uint64_t tolerance)
{
    for_each (lane, command->stream->lanes) {
        if (lane->free_from > command->begin + tolerance)
            continue;
        command->begin = command->begin > lane->free_from ? command->begin : lane->free_from;
        command->end = command->end > command->begin ? command->end : command->begin;
        return lane;
    }
    return add_lane(command->stream);
}

static int compare_commands(const void *left, const void *right)
{
    const struct command *a = left, *b = right;
    return COMPARE(a->begin, b->begin) ?: COMPARE(a->end, b->end);
}

void record_commands(struct command *commands, size_t count)
{
    enum { TOLERANCE_IN_TICKS = 2000 }; /* about a microsecond on either clock */
    if (count == 0 || measurement_is_over())
        return;
    for (struct command *command = commands; command < commands + count; command++)
        delay_until(command, command->launch.id ? command->launch.began_at : process.begin_time);
    qsort(commands, count, sizeof *commands, compare_commands);
    /* This also keeps checkpoints out. */
    lock_process();
    for (struct command *command = commands; command < commands + count && !measurement_is_over(); command++) {
        enum paradigm paradigm = command->stream->name.paradigm;
        struct measured_region *region = region_of_command(paradigm, command);
        if (!region)
            continue;
        struct lane *lane = find_lane(command, TOLERANCE_IN_TICKS);
        if (lane) {
            write_command(lane->recorder, region, command);
            lane->free_from = command->end;
        } else {
            lost_count++;
        }
    }
    unlock_process();
}

bool may_collect_at_exit(void)
{
    return !measurement_is_over() && !has_interrupted_code();
}

struct time_scale read_time_scale(void)
{
    return (struct time_scale){read_both_clocks(), (double)clock_ticks_per_second() / NANOSECONDS_PER_SECOND};
}
