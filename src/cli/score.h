/* The part of scorep-score that square runs too. */
#pragma once

#include "report/score/filter_proposal.h"
#include "report/score/score_table.h"

struct score_request {
    const char *profile_path, *filter_path;
    uint32_t counter_count;
    struct score_style style;
    bool proposes_filter, wants_help;
    struct proposal_limits limits;
};

/* Takes the words after the command's name. */
bool score_request_parse(struct score_request *request, char **words, size_t count, struct error *error);

/* Prints the tables to `stream`, and writes the filter that -g asks for. */
bool score_request_run(const struct score_request *request, FILE *stream, struct error *error);
