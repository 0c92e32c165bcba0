/* What a kind of finding is called, and what usually helps. */
#pragma once

#include "report/diagnosis/finding.h"

struct advice {
    const char *kind, *title; /* NULL for those of the first site's metric */
    const char *text;
    const char *fix; /* what the saving is for, as the subject of a sentence */
};

struct advice advice_for(const struct survey *survey, const struct finding *finding);
