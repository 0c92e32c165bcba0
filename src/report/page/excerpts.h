/* The source lines around the places that the findings name. */
#pragma once

#include "report/page/document.h"
#include "report/report.h"

/* Adds the block "excerpts" if there are any. */
void add_excerpts(struct document *document, const struct report *report);
