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

/* With the node's recorder acquired. Async-signal-safe. */
void add_time_to_line(struct recorder *recorder, const struct node *node, const struct path_line *place, uint64_t time);
