/* All that one rank has done with devices. A command lies between two calls of its stream: the gaps around it. */
#pragma once

#include "analysis/context.h"

struct placed_command {
    uint64_t time; /* by which it is sorted */
    struct timeline *stream;
    struct command *command;
};

struct placed_launch {
    uint64_t time; /* likewise */
    const struct timeline *thread;
    const struct device_call *call;
};

/* All arrays are growable arrays. */
struct device_work {
    struct worker *worker;
    struct timeline *leader;
    struct timeline **streams;      /* those that have commands */
    struct placed_command *by_end;  /* all commands */
    struct placed_launch *launches; /* in order of time */
    bool has_identifiers;
};

static inline uint64_t command_start(const struct timeline *stream, const struct command *command)
{
    return stream->calls[command->gap].leave;
}

static inline uint64_t command_end(const struct timeline *stream, const struct command *command)
{
    return stream->calls[command->gap + 1].enter;
}

static inline uint32_t path_after_gap(const struct timeline *stream, uint32_t gap)
{
    return stream->slices[stream->calls[gap].slice + 1].path;
}

static inline enum region_kind command_kind(const struct timeline *stream, const struct command *command)
{
    return stream->paths[path_after_gap(stream, command->gap)].kind;
}

int compare_placed_commands(const void *left, const void *right);

/* Fills in the launch of each command. */
void link_launches(struct device_work *work);

/* Adds the time for which each of a rank's devices is busy, and that in which it copies beside a kernel. */
void measure_device_usage(const struct analysis *analysis, struct timeline *leader);
