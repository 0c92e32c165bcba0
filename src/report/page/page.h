/* report.html: the explorer and its data in one file. */
#pragma once

#include "report/report.h"

bool page_write(const struct report *report, const char *path, struct error *error);
