/* Writes a location's own definitions: how its ids and its clock translate to the run's. */
#pragma once

#include "format/otf2/records.h"
#include "model/experiment.h"

/* What readers make of a local time, given the offsets at start and end. */
uint64_t apply_clock_offsets(const struct clock_offset offsets[2], uint64_t time);
uint64_t remove_clock_offsets(const struct clock_offset offsets[2], uint64_t time);

/* Writes traces/<trace id>.def for each of the locations, which share their process's ids and clock. */
bool write_location_definitions(const char *directory, const struct location *locations, size_t location_count,
                                const struct id_mapping *mapping, const struct clock_offset offsets[2],
                                struct error *error);
