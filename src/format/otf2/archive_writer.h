/* Writes the parts of a trace that belong to the whole run: the anchor and the global definitions. */
#pragma once

#include "model/experiment.h"

#define TRACE_NAME "traces"

/* OTF2's smallest. Every thread fills a chunk of its own, so small chunks let many threads share little memory. */
enum { EVENT_CHUNK_SIZE = 256 << 10 };

enum { MPI_IO_PARADIGM, POSIX_IO_PARADIGM, STDIO_PARADIGM };
enum { FILE_OFFSET_ATTRIBUTE, LAUNCH_ATTRIBUTE, AWAITED_LAUNCH_ATTRIBUTE, AWAITED_STREAM_ATTRIBUTE };

/* OTF2's code for the type of a metric's values. */
static inline uint8_t trace_value_type(enum value_type type)
{
    enum { TRACE_UINT64 = 4, TRACE_INT64 = 8, TRACE_DOUBLE = 10 };
    return type == VALUE_UINT64 ? TRACE_UINT64 : type == VALUE_INT64 ? TRACE_INT64 : TRACE_DOUBLE;
}

/* The archive's id for group 0: groups that list each paradigm's locations come before it. */
uint32_t archive_first_group(const struct experiment *experiment);

/* Writes traces.otf2 and traces.def into the directory; the anchor appears last. */
bool archive_write(const char *directory, const struct experiment *experiment, struct error *error);
