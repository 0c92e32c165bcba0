#include "runtime/core/output/trace_limit.h"

#include <sys/statvfs.h>

#include "format/piece/repair.h"
#include "runtime/core/output/checkpoint.h"
#include "runtime/core/process.h"
#include "runtime/core/recorder.h"
#include "transport/reduction.h"

enum { LIMIT_UNDER_BUDGET = 1 << 30 };

/* A job leaves half of the free space to its program's own output, and to others. */
void limit_trace(void)
{
    const struct settings *settings = &process.settings;
    if (!settings->trace_limit && settings->budget_percent == 0)
        return;
    uint64_t limit = settings->trace_limit ? settings->trace_limit : LIMIT_UNDER_BUDGET;
    struct statvfs disk;
    if (process.directory && statvfs(process.directory, &disk) == 0 && disk.f_blocks > 0) {
        uint64_t share = disk.f_bavail * disk.f_frsize / 2 / process.transport.size;
        limit = share < limit ? share : limit;
    }
    trace_pool_limit(limit);
}

uint64_t agree_on_end_of_trace(struct clock_offset last_offset)
{
    struct clock_offset offsets[2] = {process.clock_offsets[0], last_offset};
    uint64_t own = trace_pool_stop_time() ? apply_clock_offsets(offsets, trace_pool_stop_time()) : NO_CUT;
    uint64_t earliest = ~transport_maximum(&process.transport, ~own);
    return earliest == NO_CUT ? NO_CUT : remove_clock_offsets(offsets, earliest);
}

void repair_traces(uint64_t cut_time)
{
    process.has_gaps |= cut_time != NO_CUT;
    if (process.transport.rank == 0)
        release_reserve();
    for_each_linked (struct recorder, recorder, &all_recorders) {
        if (recorder->trace.is_broken)
            release_reserve();
        if (recorder->trace.is_broken || recorder->trace.last_time > cut_time)
            trace_repair(&recorder->trace, cut_time);
    }
}
