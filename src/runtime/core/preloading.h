/* For a runtime that the gate of `partitur run` has put into a program that was not built for it. The adapter
 * `preload` defines this. */
#pragma once

#include "base/compiler.h"

/* When the settings have been read: switches on unwinding and I/O, unless they say otherwise. */
void preloading_prepare(void);

/* Once recording has begun: does what an instrumented module's constructor would. */
void preloading_start(void);

/* Calls `exec`. If that replaces the measured process before it has used MPI, as when a program raises a limit and
 * starts again, the new program gets the gate. */
int exec_through_gate(int (*exec)(const char *, char *const *, char *const *), const char *program,
                      char *const *arguments, char *const *environment);

/* Whether the process, which has not used MPI, was only a wrapper or a helper, and so must leave no results. */
bool is_bystander(void);
