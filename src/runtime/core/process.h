/* What the whole process knows about its measurement. */
#pragma once

#include <stdatomic.h>

#include "format/filter.h"
#include "format/otf2/location_writer.h"
#include "format/selection.h"
#include "model/settings.h"
#include "runtime/core/api.h"
#include "transport/transport.h"

extern struct measured_process {
    struct settings settings;
    uint8_t mode;            /* bits of enum recording_mode */
    bool wants_records;      /* beyond enter and leave, and so the definitions that they refer to */
    uint32_t *command_words; /* ids in `event_strings` */
    struct transport transport;
    bool is_mpi_rank;
    char host[256];

    _Atomic(const char *) directory;      /* absolute; NULL while an MPI program has not called MPI_Init */
    const char *provisional_prefix;       /* of trace files that are written before then */
    const char *directory_of_last_resort; /* for when the process ends before then */
    uint64_t begin_time, end_time;        /* the second is 0 until recording has stopped */
    struct clock_offset clock_offsets[2];
    atomic_bool has_flushed, has_reused_locations, has_gaps;
    atomic_bool ends_on_request; /* before the program does, so that regions are rightly open */

    /* Under lock_process. */
    struct filter *filter;
    struct selection *selection;
    struct definitions definitions; /* groups, communicators and what builds on them */
    struct string_pool event_strings;
} process RUNTIME_API(process);

static inline uint64_t trace_id(uint32_t location)
{
    return pair_key(location, process.transport.rank);
}

/* Says, once, that some calls go unrecorded. */
void warn_of_missing_memory(void);
