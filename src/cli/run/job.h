/* Runs a command without a shell, and copies what it prints to a log. */
#pragma once

#include "base/error.h"

/* Passes on the command's input and output, and signals sent to this process. The log starts with the command.
 * `*status` is the exit status, or 128 plus the signal. False when the command could not be started. */
bool job_run(char *const *command, const char *log_path, int *status, struct error *error);

/* What the command prints, errors included; to be freed. NULL when it could not be started. */
char *job_output(char *const *command);

/* The words as one would type them in a shell; to be freed. */
char *shell_quoted(char *const *words);
