#include "runtime/core/process.h"

struct measured_process process = {.transport = {.rank = 0, .size = 1}};

void warn_of_missing_memory(void)
{
    static atomic_bool has_warned;
    if (!atomic_exchange(&has_warned, true))
        print_diagnostic("rank %u: memory has run out. Calls on new call paths now count as time of their callers; a "
                         "filter or SCOREP_PROFILING_MAX_CALLPATH_DEPTH makes the profile smaller.",
                         process.transport.rank);
}
