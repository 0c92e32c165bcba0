/* One-sided communication: an origin posts a notice of each call to the targets that it concerns. A target sees all
 * that happened to its windows, and tells the origins what they waited for. */
#pragma once

#include "analysis/parallel/mail.h"
#include "analysis/waits/waits.h"

struct window_notice {
    uint64_t enter, leave;
    uint32_t location, call, window;
    uint32_t fence_count; /* on the window before this call */
    uint8_t action;       /* enum window_action */
    bool follows_gap;
};

/* A wait that an origin may have had. */
struct window_reply {
    struct arrival arrival;
    uint32_t call, metric;
};

struct window_mail {
    struct mail notices, replies;
};

/* The window calls of all threads of a rank, in order of time, as a growable array. */
struct rank_window_call {
    uint64_t enter;
    struct timeline *timeline;
    const struct window_call *call;
} * list_window_calls(const struct analysis *analysis, struct timeline *leader);

/* The leader of a member of the group in a call from post to complete, or NO_ID. */
uint32_t group_member(const struct analysis *analysis, const struct window_call *call, size_t member);
size_t group_size(const struct analysis *analysis, const struct window_call *call);

/* `notice` is from one of the calls in an epoch; `metric` is the one for synchronisation. */
void reply_to_origin(struct mail *replies, const struct timeline *leader, const struct window_notice *notice,
                     enum analysis_metric metric, struct arrival arrival);

/* Tasks for each rank, as a target. The context is the window mail. */
void judge_active_target(struct worker *worker, struct timeline *leader, void *context);
void judge_passive_target(struct worker *worker, struct timeline *leader, void *context);
