/* Decides which instrumented functions are recorded, and under which names. Both functions are region resolvers, and
 * take any address in the function. */
#pragma once

#include "runtime/core/recorder.h"

struct measured_region *find_function_region(struct recorder *recorder, uintptr_t address);

/* For where symbols cannot be read: the function is recorded whatever the filter says, and named at the end. */
struct measured_region *defer_function_region(struct recorder *recorder, uintptr_t address);
