/* Tells the measured processes, through the environment, what `run` or scan has decided. */
#pragma once

#include "cli/run/launch_line.h"
#include "model/settings.h"

/* To be freed. */
char *without_last_slashes(const char *directory);

/* Fails if the filter cannot be used. */
bool export_settings(const struct settings *settings, const char *directory, struct error *error);

/* For the report. Where the line sets variables that are not Partitur's or OpenMP's, their values are left out. */
void export_command(const struct launch_line *line);

/* Fails for an MPI program if the launcher has started `command` itself, once for each rank. */
bool check_launcher_order(const struct launch_line *line, const char *command, struct error *error);
