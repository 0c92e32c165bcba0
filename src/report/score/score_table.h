/* Prints a score in the layout of scorep-score, which scripts rely on. */
#pragma once

#include "report/score/score.h"

enum score_order { BY_MAX_BUFFER, BY_TOTAL_TIME, BY_TIME_PER_VISIT, BY_VISITS, BY_NAME, SCORE_ORDER_COUNT };

extern const char *const score_order_names[SCORE_ORDER_COUNT];

struct score_style {
    enum score_order order;
    bool lists_regions, shows_symbols;
};

/* Leaves the regions sorted. */
void score_print(struct score *score, struct score_style style, FILE *stream);

/* Room for any number with commas. */
struct number_text {
    char text[32];
};

struct number_text with_commas(uint64_t number);
