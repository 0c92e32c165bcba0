/* What a command becomes in the profile and the trace. The last two need lock_process. */
#pragma once

#include "runtime/adapters/device/streams.h"
#include "runtime/core/recorder.h"

const char *name_of_paradigm(enum paradigm paradigm);

/* NULL if the filter excludes it. */
struct measured_region *region_of_command(enum paradigm paradigm, const struct command *command);

void write_command(struct recorder *recorder, struct measured_region *region, const struct command *command);
