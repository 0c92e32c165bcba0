#include "model/run_notes.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/containers.h"
#include "model/accelerators.h"
#include "model/dropping.h"

enum { MICROSECONDS_PER_SECOND = 1000000, LISTED_HOSTS = 16 };

const char *const run_note_keys[RUN_NOTE_COUNT] = {
    PARTIAL_ATTRIBUTE,        OVERHEAD_ATTRIBUTE,      DROPPED_ATTRIBUTE,       COVERS_ATTRIBUTE,
    SAMPLING_ATTRIBUTE,       RUN_ATTRIBUTE "Command", RUN_ATTRIBUTE "Hosts",   RUN_ATTRIBUTE "MPI",
    RUN_ATTRIBUTE "Compiler", RUN_ATTRIBUTE "Threads", RUN_ATTRIBUTE "Settings"};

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

static char *list_hosts(const struct definitions *definitions)
{
    char *list = copy_text("");
    unsigned count = 0;
    for_each (node, definitions->system_nodes) {
        if (node->parent == NO_ID || ++count > LISTED_HOSTS)
            continue;
        extend_text(&list, "%s%s", count > 1 ? ", " : "", node->name);
    }
    if (count > LISTED_HOSTS)
        extend_text(&list, " and %u more", count - LISTED_HOSTS);
    return list;
}

static char *count_threads(const struct definitions *definitions)
{
    size_t process_count = count_hosts(definitions);
    uint32_t *counts = allocate(arrlenu(definitions->processes), sizeof *counts), fewest = UINT32_MAX, most = 0;
    for_each (location, definitions->locations)
        counts[location->process] += location->type == LOCATION_THREAD;
    for (size_t i = 0; i < process_count; i++) {
        fewest = counts[i] < fewest ? counts[i] : fewest;
        most = counts[i] > most ? counts[i] : most;
    }
    free(counts);
    if (process_count <= 1)
        return format_text("%u", most);
    return fewest == most ? format_text("%u on each of %zu ranks", most, process_count)
                          : format_text("%u to %u on each of %zu ranks", fewest, most, process_count);
}

/* What a process has said itself. */
static char *stated(const struct experiment *experiment, enum run_note note)
{
    const char *text = experiment_find_note(experiment, run_note_keys[note]);
    if (!text || !*text)
        text = note == NOTE_MPI || note == NOTE_SETTINGS ? "none" : note == NOTE_COMPILER ? "unknown" : NULL;
    return text ? copy_text(text) : NULL;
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
    case NOTE_COVERS:
        return covered < total
                   ? format_text("0 %s %s", in_seconds(covered, summary).text, in_seconds(total, summary).text)
                   : NULL;
    case NOTE_HOSTS:
        return list_hosts(&experiment->profile.definitions);
    case NOTE_THREADS:
        return count_threads(&experiment->profile.definitions);
    default:
        return stated(experiment, note);
    }
}
