#include "analysis/omissions.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "analysis/context.h"
#include "base/printable.h"
#include "transport/reduction.h"

enum { NOTES_PER_LOCATION = 8 };

static const char *const descriptions[OMISSION_COUNT] = {
#define X(id, text) text,
    OMISSIONS(X)
#undef X
};

void add_note(struct timeline *timeline, const char *format, ...)
{
    if (arrlen(timeline->notes) >= NOTES_PER_LOCATION)
        return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    arrput(timeline->notes, printable_copy(text));
}

static void collect_notes(struct analysis *analysis, char ***lines)
{
    char *own = NULL;
    for_each_timeline (timeline, analysis)
        for_each (note, timeline->notes) {
            const struct location *location = &analysis->trace.definitions.locations[timeline->location];
            char *line = location->index_in_process ? format_text("rank %u, thread %u: %s", location->process,
                                                                  location->index_in_process, *note)
                                                    : format_text("rank %u: %s", location->process, *note);
            memcpy(arraddnptr(own, strlen(line) + 1), line, strlen(line) + 1);
            free(line);
        }
    size_t size = arrlenu(own);
    char *all = transport_gather(analysis->transport, own, &size);
    for (const char *line = all; analysis->transport->rank == 0 && line < all + size; line += strlen(line) + 1)
        arrput(*lines, copy_text(line));
    free(all);
    arrfree(own);
}

char **collect_omissions(struct analysis *analysis)
{
    uint64_t totals[OMISSION_COUNT] = {0};
    for (unsigned worker = 0; worker < analysis->worker_count; worker++)
        for (size_t i = 0; i < OMISSION_COUNT; i++)
            totals[i] += analysis->workers[worker].omissions[i];
    transport_sum(analysis->transport, totals, OMISSION_COUNT);
    char **lines = NULL;
    for (size_t i = 0; i < OMISSION_COUNT && analysis->transport->rank == 0; i++)
        if (totals[i])
            arrput(lines, format_text("%s: %" PRIu64, descriptions[i], totals[i]));
    collect_notes(analysis, &lines);
    return lines;
}
