/* What a run shows: where its time went, its efficiencies, and what to fix. */
#pragma once

#include <stdio.h>

#include "report/report.h"

/* Sets the report's diagnosis and episodes. */
bool diagnose(struct report *report, struct error *error);

/* As one screen of text. */
void print_diagnosis(const json_t *diagnosis, FILE *stream);
