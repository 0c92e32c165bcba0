/* Post-processing: arranges the metrics of profile.cubex or scout.cubex as the metric table says. */
#pragma once

#include "format/cube/reader.h"

/* Metrics that the table does not know are carried over, except opaque ones. */
bool hierarchy_write(struct cube *input, const char *path, bool with_idle_threads, struct error *error);

bool is_post_processed(const struct profile *profile);
bool omits_idle_threads(const struct profile *post_processed);
