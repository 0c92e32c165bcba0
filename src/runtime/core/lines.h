/* How a call path's time divides among source lines. */
#pragma once

#include "runtime/core/recorder.h"

struct line_share {
    const struct node *node;
    const struct path_line *place; /* lasts as long as the process, and there is one for each line */
    uint64_t time;
    struct line_share *next_in_bucket;
    struct link link;
};

extern struct chain all_line_shares;

/* Under lock_process. NULL if the line is unknown. */
const struct path_line *place_of_line(const char *file, int32_t line);

/* With the node's recorder acquired. Async-signal-safe. */
void add_time_to_line(struct recorder *recorder, const struct node *node, const struct path_line *place, uint64_t time);

/* Without unwinding, a call looks for its line only when its node's time passes a multiple of this many ticks. */
enum { TICKS_PER_LINE_SAMPLE = 1 << 22 };

/* With the recorder acquired, before the call returns to `site`. `earlier_time` is the node's before this visit. */
void sample_line_of_call(struct recorder *recorder, const struct node *node, uintptr_t site, uint64_t earlier_time)
    RUNTIME_API(sample_line_of_call);
