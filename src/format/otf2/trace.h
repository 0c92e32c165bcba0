/* An OTF2 archive opened for reading: its anchor and global definitions. decoder.h reads the events. */
#pragma once

#include "base/error.h"
#include "model/run_notes.h"

/* A hardware counter or another measured quantity: a metric member, in the words of OTF2. */
struct trace_counter {
    const char *name, *description, *unit;
    enum { COUNTER_ACCUMULATED, COUNTER_ABSOLUTE, COUNTER_RELATIVE } mode;
    bool is_real;
};

struct calling_context {
    uint32_t region, parent, depth; /* a root has the parent NO_ID and the depth 1 */
};

struct grid_dimension {
    uint32_t size;
    bool is_periodic;
};

/* The kinds of definition that events refer to. A file may number them with gaps. */
enum trace_reference {
    REFERENCE_STRING,
    REFERENCE_LOCATION,
    REFERENCE_REGION,
    REFERENCE_GROUP,
    REFERENCE_COMMUNICATOR,
    REFERENCE_WINDOW,
    REFERENCE_METRIC,
    REFERENCE_CALLING_CONTEXT,
    REFERENCE_KIND_COUNT,
};

/* The attributes that link the host's calls to the commands on its streams. */
enum trace_attribute { ATTRIBUTE_LAUNCH, ATTRIBUTE_AWAITED_LAUNCH, ATTRIBUTE_AWAITED_STREAM, ATTRIBUTE_COUNT };

/* All arrays are growable arrays. */
struct trace {
    char *anchor_path;
    char *folder; /* of the locations' files */
    uint64_t event_chunk_size, definition_chunk_size;
    uint64_t ticks_per_second, start_time, length;
    const char *notes[RUN_NOTE_COUNT];    /* NULL where it has none */
    uint32_t attributes[ATTRIBUTE_COUNT]; /* their ids in events, or NO_ID */

    /* Equal regions are merged. Locations are in order of process, and each process has one. Streams belong to the
     * process that created their accelerator. A communicator's groups are valid; its parent may come after it. */
    struct definitions definitions;
    uint32_t *world;                /* the location of each MPI rank, or NO_ID */
    bool *uses_world_ranks;         /* by group: events name its members by world rank */
    struct grid_dimension **grids;  /* by communicator: its Cartesian topology, if it has one */
    uint32_t *window_communicators; /* by window; may be NO_ID */
    const char **strings;
    struct trace_counter *counters;
    uint32_t **metric_counters; /* by metric: the counter of each value in its events, or NO_ID */
    struct calling_context *contexts;
    struct id_map indices[REFERENCE_KIND_COUNT];
};

/* `path` is an anchor file, or a folder with one. A failure leaves nothing to close. */
bool trace_open(struct trace *trace, const char *path, struct error *error);
void trace_close(struct trace *trace);

/* The index of the definition that has `id` in the file, or NO_ID. */
static inline uint32_t trace_index(const struct trace *trace, enum trace_reference kind, uint64_t id)
{
    return id_map_get(&trace->indices[kind], id);
}

/* The location of a group's member, or NO_ID if the trace has none. */
uint32_t trace_member_location(const struct trace *trace, const struct group *group, size_t member);
