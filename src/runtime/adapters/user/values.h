/* The program's own parameters and metrics, for the C and Fortran entry points. */
#pragma once

#include <scorep/SCOREP_User_Functions.h>

#include "runtime/core/events.h"

/* Need not end at `length`. */
struct text {
    const char *start;
    size_t length;
};

/* For PARAMETER_STRING the value is `text`, else `number`. */
void record_parameter(struct text name, enum parameter_type type, uint64_t number, struct text text,
                      const uintptr_t *slot);

/* Converts the value to the metric's type. */
void record_user_metric(SCOREP_SamplingSetHandle handle, enum value_type type, union value value,
                        const uintptr_t *slot);
