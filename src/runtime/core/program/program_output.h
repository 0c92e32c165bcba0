#pragma once

#include "runtime/core/api.h"

/* Writes what C and Fortran streams have buffered, as the rest of `exit` would. For a process that is about to wait for
 * others, and may be killed meanwhile. */
void flush_program_output(void) RUNTIME_API(flush_program_output);
