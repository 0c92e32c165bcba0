#include "analysis/summary.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text_list.h"
#include "transport/reduction.h"

enum { PRINTED_OMISSIONS = 30 };

static uint64_t cost_of_measurement(const struct timeline *timeline)
{
    double ticks = 0;
    for (uint32_t path = 0; path < arrlenu(timeline->paths); path++)
        for (size_t kind = 0; kind < DELAY_KIND_COUNT && timeline->paths[path].kind == KIND_MEASUREMENT; kind++)
            if (kind != DELAY_OMP_IDLE && kind != DELAY_LATE_LAUNCH)
                ticks += row_value(find_row(timeline, short_term_cost(kind)), path) +
                         row_value(find_row(timeline, long_term_cost(kind)), path);
    return (uint64_t)ticks;
}

void summary_collect(struct summary *summary, struct analysis *analysis)
{
    for_each_timeline (timeline, analysis) {
        summary->event_count += timeline->event_count;
        summary->measurement_ticks += cost_of_measurement(timeline);
    }
    summary->event_count = transport_total(analysis->transport, summary->event_count);
    summary->measurement_ticks = transport_total(analysis->transport, summary->measurement_ticks);
    for (unsigned i = 0; i < analysis->worker_count; i++)
        for (size_t link = 0; link < LINK_COUNT; link++)
            summary->launch_links[link] += analysis->workers[i].launch_links[link];
    if (analysis->has_streams)
        transport_sum(analysis->transport, summary->launch_links, LINK_COUNT);
    summary->omissions = collect_omissions(analysis);
}

static double seconds(const struct analysis *analysis, uint64_t ticks)
{
    return (double)ticks / (double)analysis->trace.ticks_per_second;
}

/* To be freed. */
static char *describe_clocks(const struct summary *summary, const struct analysis *analysis)
{
    if (!analysis->options->time_correction)
        return format_text("%" PRIu64 " clock violations were not corrected, so wait states may be wrong",
                           summary->violations);
    return format_text(
        "%" PRIu64 " clock violations; timestamps were corrected by up to %.3g s, and %" PRIu64 " violations remain",
        summary->violations, seconds(analysis, summary->largest_correction), summary->remaining_violations);
}

/* To be freed. NULL if there is nothing to say. */
static char *describe_launches(const struct summary *summary)
{
    const uint64_t *links = summary->launch_links;
    uint64_t inferred = links[LINK_BY_ORDER] + links[LINK_BY_TIME];
    if (inferred == 0)
        return NULL;
    return format_text("%" PRIu64 " of %" PRIu64 " kernels and copies have no launch identifier; their launches and "
                       "waits were inferred, %" PRIu64 " from stream order and %" PRIu64 " from time",
                       inferred, inferred + links[LINK_BY_IDENTIFIER], links[LINK_BY_ORDER], links[LINK_BY_TIME]);
}

static const char *keep_text(struct summary *summary, char *text)
{
    arrput(summary->texts, text);
    return text;
}

struct attribute *summary_attributes(struct summary *summary, const struct analysis *analysis)
{
    struct attribute *attributes = NULL;
    for (enum run_note note = 0; note < RUN_NOTE_COUNT; note++)
        if (analysis->trace.notes[note])
            arrput(attributes, ((struct attribute){run_note_keys[note], analysis->trace.notes[note]}));
    if (summary->violations)
        arrput(attributes,
               ((struct attribute){CLOCKS_ATTRIBUTE, keep_text(summary, describe_clocks(summary, analysis))}));
    char *launches = describe_launches(summary);
    if (launches)
        arrput(attributes, ((struct attribute){LAUNCHES_ATTRIBUTE, keep_text(summary, launches)}));
    for (size_t i = 0; i < arrlenu(summary->omissions); i++) {
        const char *key = keep_text(summary, format_text(OMISSION_ATTRIBUTE "%zu", i + 1));
        arrput(attributes, ((struct attribute){key, summary->omissions[i]}));
    }
    return attributes;
}

void print_summary(const struct summary *summary, const struct analysis *analysis, const char *result_path)
{
    printf("Analysed %" PRIu64 " events of %zu locations in %zu processes.\n", summary->event_count,
           arrlenu(analysis->trace.definitions.locations), arrlenu(analysis->trace.definitions.processes));
    double from, to, total;
    const char *covers = analysis->trace.notes[NOTE_COVERS];
    if (covers && sscanf(covers, "%lf %lf %lf", &from, &to, &total) == 3) // NOLINT(cert-err34-c)
        printf("The trace met its size limit, and covers %.3g s to %.3g s of the run's %.3g s.\n", from, to, total);
    if (summary->violations) {
        char *text = describe_clocks(summary, analysis);
        printf("Clocks: %s.\n", text);
        free(text);
    }
    char *launches = describe_launches(summary);
    if (launches)
        printf("Devices: %s.\n", launches);
    free(launches);
    if (summary->measurement_ticks)
        printf("The measurement itself, by writing its buffers or checkpoints, caused %.3g s of the waiting.\n",
               seconds(analysis, summary->measurement_ticks));
    size_t count = arrlenu(summary->omissions);
    fflush(stdout);
    if (count > 0)
        print_diagnostic("warning: the trace is incomplete. The analysis covers what is sound, and leaves out:");
    for (size_t i = 0; i < minimum(count, PRINTED_OMISSIONS); i++)
        print_diagnostic("  %s", summary->omissions[i]);
    if (count > PRINTED_OMISSIONS)
        print_diagnostic("  and %zu more lines, which are in the attributes of the result", count - PRINTED_OMISSIONS);
    printf("Wrote %s\n", result_path);
}

void summary_free(struct summary *summary)
{
    free_texts(summary->omissions);
    free_texts(summary->texts);
}
