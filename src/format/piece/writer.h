/* Writes pieces: a process's definitions, call trees and values, complete in themselves. The same bytes carry merged
 * definitions from process to process. Everything here is async-signal-safe. */
#pragma once

#include "base/byte_stream.h"
#include "model/experiment.h"

/* Times are in the ticks of the process's own clock. */
struct raw_values {
    uint64_t visits, time, min_time, max_time;
    const uint64_t *volumes; /* VOLUME_COUNT of them, or NULL */
};

void piece_begin(struct byte_writer *piece);
void piece_end(struct byte_writer *piece);

void piece_put_summary(struct byte_writer *piece, const struct run_summary *summary);
void piece_put_matched_rules(struct byte_writer *piece, const uint8_t *matched, size_t count);
void piece_put_strings(struct byte_writer *piece, const struct string_pool *strings);
void piece_put_region(struct byte_writer *piece, const struct region *region);
void piece_put_system_node(struct byte_writer *piece, const struct system_node *node);
void piece_put_process(struct byte_writer *piece, const struct process *process);
void piece_put_location(struct byte_writer *piece, const struct location *location);

/* Groups, communicators and what builds on them. A process may define groups of its threads before it knows its rank,
 * which is part of their trace ids: `rank` is added to those. */
void piece_put_communication(struct byte_writer *piece, const struct definitions *definitions, uint32_t rank);

void piece_put_metric(struct byte_writer *piece, const struct custom_metric *custom);

/* `parameters` are as in a variant, or NULL. `instance` is 0 unless this is one visit of a dynamic region. */
void piece_put_path(struct byte_writer *piece, struct call_path path, const char *parameters, uint64_t instance);

/* The values of the path that was put last. Without `parent_was_visited` its time is added to the paths above it,
 * which this location did not run itself. */
void piece_put_values(struct byte_writer *piece, uint32_t location, bool parent_was_visited,
                      const struct raw_values *values);

/* For the path and location whose values were put last. */
void piece_put_custom_value(struct byte_writer *piece, uint32_t metric, union value value);

void piece_put_note(struct byte_writer *piece, struct attribute note);
void piece_put_line_time(struct byte_writer *piece, const struct line_time *share);

/* A whole piece with everything but the values. */
void piece_put_definitions(struct byte_writer *piece, const struct experiment *experiment);
