/* What the launcher's variables say about this process, for when MPI cannot be asked yet. */
#pragma once

#include "base/compiler.h"

/* Both are true without a launcher. */
bool is_first_process(void);
bool is_first_process_on_host(void);

/* Not so for the later tasks of a batch system that has set up no MPI, which cannot expect anything from the first. */
bool is_later_mpi_rank(void);

/* Tells that something that a setting asks for is left out; once on each host. */
void warn_of_omission(const char *setting, const char *name, const char *cause);
