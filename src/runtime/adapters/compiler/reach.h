/* Reads from a function's machine code whether it can come to communicate or synchronise. */
#pragma once

#include "runtime/core/program/modules.h"

/* Follows direct calls within the module, from the function at `address` to MPI or OpenMP. Under lock_process. */
bool may_reach_parallel_event(struct module *module, uintptr_t address);
