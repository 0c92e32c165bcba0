/* One collective operation, as the location that coordinates it sees it. */
#pragma once

#include "analysis/parallel/mail.h"

/* What a member tells the coordinator. */
struct contribution {
    uint64_t begin, end;
    uint32_t location, call, path;
    struct completion completion;
    uint32_t scope, number, total;
    uint32_t member; /* its place in the circle */
    uint8_t sequence, operation;
    bool sends : 1, receives : 1, is_root : 1, is_among_neighbors : 1;
    bool is_restarted : 1;    /* a persistent one, which does not show whether it is among neighbours */
    bool follows_gap : 1;     /* earlier ones may be missing */
    bool may_lack_others : 1; /* so its total proves nothing */
};

/* What the coordinator tells a member. */
struct verdict {
    struct wait wait; /* no wait if its duration is 0; in a non-blocking operation, that is the time of arrival */
    uint32_t circle;  /* NO_ID unless the call is a meeting */
    uint8_t completion_metric;
};

/* NO_ID if the trace does not define it. */
uint32_t circle_of_sequence(const struct analysis *analysis, enum sequence sequence, uint32_t scope);

/* `members` are those that the trace has, in order of place. Posts the verdicts. */
void judge_collective(struct worker *worker, struct timeline *coordinator, const struct contribution **members,
                      uint32_t count, struct mail *verdicts);
