/* The data of the page's timeline and communication matrix. docs/timeline.md says what is kept of a large trace. */
#pragma once

#include "report/page/document.h"
#include "report/report.h"

/* Adds nothing to a report without a trace. */
void add_timeline_blocks(struct document *document, const struct report *report);
