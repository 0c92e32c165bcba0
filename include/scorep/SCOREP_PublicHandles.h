/* Handles of definitions, for programs and plug-ins. */
#ifndef SCOREP_PUBLIC_HANDLES_H
#define SCOREP_PUBLIC_HANDLES_H

#include <stdint.h>

typedef uint32_t SCOREP_AnyHandle;
typedef SCOREP_AnyHandle SCOREP_SourceFileHandle;
typedef SCOREP_AnyHandle SCOREP_SamplingSetHandle;

#define SCOREP_INVALID_SOURCE_FILE 0
#define SCOREP_INVALID_SAMPLING_SET 0

#endif
