/* Writes the filter of scorep-score -g. */
#pragma once

#include "report/score/score.h"

struct proposal_limits {
    bool takes_all; /* every filterable region, whatever the other fields say */
    bool takes_usr, takes_com;
    double buffer_percent, buffer_mebibytes, visits; /* at least */
    double microseconds_per_visit;                   /* at most */
};

#define DEFAULT_PROPOSAL_LIMITS \
    ((struct proposal_limits){.takes_usr = true, .buffer_percent = 1, .microseconds_per_visit = 1})

/* Changes the limits that a list such as "visits=1000,type=both" names. */
bool proposal_limits_parse(struct proposal_limits *limits, const char *list, struct error *error);

/* Also lists what the score's own filter removed. Returns the number of regions. */
size_t proposal_write(const struct score *score, const struct proposal_limits *limits, FILE *stream);
