/* Runs a command without a shell, and copies what it prints to a log. */
#pragma once

#include "base/error.h"

#define SCAN_PREFIX "S=C=A=N"

/* Passes on the command's input and output, and signals sent to this process. The log starts with the command.
 * Without a log, the command writes straight to our streams. `*status` is the exit status, or 128 plus the signal.
 * False when the command could not be started. */
bool job_run(char *const *command, const char *log_path, int *status, struct error *error);

/* Runs it with its output on our standard error, and returns its status as above; -1 when it could not be started. */
int job_run_on_standard_error(char *const *command);

void job_announce(const char *action, char *const *command);
