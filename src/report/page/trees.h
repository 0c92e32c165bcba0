/* The blocks behind the three trees and the flame graph. */
#pragma once

#include "report/page/document.h"
#include "report/report.h"

bool add_trees(struct document *document, const struct report *report, struct error *error);
