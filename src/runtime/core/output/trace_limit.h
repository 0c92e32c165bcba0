/* The limit on a trace's size. When one process meets it, the trace of the whole run ends at that moment. */
#pragma once

#include "format/otf2/location_writer.h"

/* At start-up, and again when the directory and the number of ranks are known. */
void limit_trace(void);

/* Collective, after recording. The end by this process's clock, or NO_CUT. */
uint64_t agree_on_end_of_trace(struct clock_offset last_offset);

/* Cuts all traces then, and ends the broken ones. After all have been closed, or they would take the reserve too. */
void repair_traces(uint64_t cut_time);
