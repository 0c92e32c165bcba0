/* Keeps account of what the analysis of an incomplete trace leaves out. */
#pragma once

#include "base/compiler.h"

struct analysis;
struct timeline;

#define OMISSIONS(X)                                                                                      \
    X(MISSING_LOCATION, "locations whose events cannot be read")                                          \
    X(CUT_LOCATION, "locations whose events end early")                                                   \
    X(RECORDING_GAP, "times that recording was switched off")                                             \
    X(OPEN_REGION, "regions that were never left, and were closed by the analysis")                       \
    X(STRAY_LEAVE, "exits from a region that was not open")                                               \
    X(UNDEFINED_REFERENCE, "events that refer to an undefined communicator, rank, window or context")     \
    X(BACKWARD_TIME, "events before their predecessor, which were moved up to it")                        \
    X(UNFINISHED_REQUEST, "receives and collectives that were started and never completed")               \
    X(UNMATCHED_SEND, "sends without a receive")                                                          \
    X(UNMATCHED_RECEIVE, "receives without a send")                                                       \
    X(DOUBTFUL_MESSAGE, "messages whose match is in doubt, as others between the same ranks are missing") \
    X(INCOMPLETE_COLLECTIVE, "collective operations that lack a member")                                  \
    X(DOUBTFUL_COLLECTIVE, "collective operations whose match is in doubt")                               \
    X(UNMATCHED_EPOCH, "one-sided epochs without a sure partner")                                         \
    X(UNMATCHED_TEAM, "visits to parallel regions whose fork is missing")                                 \
    X(UNMATCHED_BARRIER, "visits to OpenMP barriers without their whole team")                            \
    X(UNMATCHED_HANDOVER, "lock acquisitions, thread starts and joins without a sure partner")

enum omission {
#define X(id, text) OMITTED_##id,
    OMISSIONS(X)
#undef X
        OMISSION_COUNT,
};

/* Remembers a detail. Only the first few of a location are kept, since the counts tell the rest. */
void add_note(struct timeline *timeline, const char *format, ...) PRINTF_LIKE(2);

/* Collective. On rank 0, the totals and then the details, as a growable array of lines that are to be freed. */
char **collect_omissions(struct analysis *analysis);
