/* The parts of the CUDA adapter. Calls come through CUPTI's callbacks, and what the device has done comes later, in its
 * activity records. */
#pragma once

#include <cupti.h>

#include "runtime/adapters/device/calls.h"

void start_cuda(void) RUNTIME_API(start_cuda);

/* calls.c */
void on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *data);

/* activities.c */
CUptiResult start_activities(void);
void flush_activities(void);

/* So that a checkpoint has all but the last commands. */
void flush_activities_now_and_then(void);

/* launches.c keeps the latest launches by CUPTI's correlation ids. A launch without an id is not to be recorded. */
void remember_launch(uint32_t correlation, struct launch launch);
bool recall_launch(uint32_t correlation, struct launch *launch);
