/* The events of one location in Chrome's trace event format: calls as nested slices, and counters. */
#pragma once

#include <stdio.h>

#include "format/otf2/decoder.h"

struct call_frame {
    uint32_t region, context; /* the second is NO_ID unless the frame is from unwinding */
};

/* What all tracks share. */
struct track_writer {
    const struct trace *trace;
    FILE *stream;
    char **region_names; /* by region: JSON literals, made on first use */

    /* The open calls of tasks that do not run. An untied task may go on in another thread. */
    struct suspended_calls {
        struct task_name {
            uint64_t team, number;
        } key;
        struct call_frame *value;
    } * suspended;
};

struct track {
    struct track_writer *writer;
    uint32_t location;
    struct decoder decoder;
    char place[48]; /* the members that name the process and the thread */
    int64_t now;    /* nanoseconds since the start of the trace; never steps back */

    /* Growable arrays. */
    struct call_frame *frames;
    struct open_task {
        struct task_name name;
        size_t depth;
    } * tasks;
    uint32_t *context_chain;
};

void track_writer_init(struct track_writer *writer, const struct trace *trace, FILE *stream);
void track_writer_free(struct track_writer *writer);

/* Close the track in any case; that ends its open calls. */
bool track_open(struct track *track, struct track_writer *writer, uint32_t location, struct error *error);
void track_close(struct track *track);

/* Writes the events up to the next one of a message, which it leaves in `event`. False at the end. */
bool track_advance(struct track *track, struct event *event);

/* Starts an event, up to its time; the caller adds the rest and the closing brace. */
void track_begin_event(const struct track *track, char phase, int64_t time);
