#include "model/run_notes.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "model/dropping.h"

enum { MICROSECONDS_PER_SECOND = 1000000 };

const char *const run_note_keys[RUN_NOTE_COUNT] = {PARTIAL_ATTRIBUTE, OVERHEAD_ATTRIBUTE, DROPPED_ATTRIBUTE,
                                                   COVERS_ATTRIBUTE};

struct seconds_text {
    char text[32];
};

/* Not through %f, since the measured program may have chosen a locale with a decimal comma. */
static struct seconds_text in_seconds(uint64_t ticks, const struct run_summary *summary)
{
    struct seconds_text result;
    uint64_t rate = summary->ticks_per_second ? summary->ticks_per_second : 1;
    snprintf(result.text, sizeof result.text, "%" PRIu64 ".%06u", ticks / rate,
             (unsigned)((unsigned __int128)(ticks % rate) * MICROSECONDS_PER_SECOND / rate));
    return result;
}

char *run_note_text(const struct experiment *experiment, enum run_note note, bool is_for_trace)
{
    const struct run_summary *summary = &experiment->summary;
    uint64_t total = summary->last_time - summary->first_time;
    uint64_t covered = is_for_trace ? traced_ticks(summary) : total, overhead = summary->overhead_ticks;
    switch (note) {
    case NOTE_PARTIAL:
        return experiment->partial_note ? copy_text(experiment->partial_note) : NULL;
    case NOTE_OVERHEAD:
        if (covered < total)
            overhead = (uint64_t)((unsigned __int128)overhead * covered / total);
        return copy_text(in_seconds(overhead, summary).text);
    case NOTE_DROPPED: {
        uint32_t count = count_dropped_functions(&experiment->profile.definitions);
        return count ? format_text("%u", count) : NULL;
    }
    default:
        return covered < total
                   ? format_text("0 %s %s", in_seconds(covered, summary).text, in_seconds(total, summary).text)
                   : NULL;
    }
}
