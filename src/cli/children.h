/* What the commands that start others have in common. Lists of words end with NULL. */
#pragma once

enum { EXIT_BY_SIGNAL = 128 };

/* Before starting one: if our parent has left SIGCHLD ignored, its status would be lost. */
void expect_children(void);

/* As a shell gives it, from waitpid's. */
int exit_status(int wait_status);

/* What the command prints on standard output, to be freed. NULL if it prints nothing or fails. */
char *output_of(char *const *command);
