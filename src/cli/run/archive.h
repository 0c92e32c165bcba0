/* What scan does with an experiment directory. */
#pragma once

#include "cli/run/launch_line.h"

/* Refuses a directory that does not look like an experiment, or that holds the working directory. */
bool archive_remove(const char *directory, struct error *error);

bool archive_remove_trace(const char *directory, struct error *error);

/* Runs the analyser that SCAN_TRACE_ANALYZER and SCAN_ANALYZE_OPTS ask for, and keeps its output in scout.log. A
 * large trace is analysed under the launcher of `line`, which may be NULL. */
bool archive_analyze(const char *directory, const struct launch_line *line, bool is_preview, struct error *error);
