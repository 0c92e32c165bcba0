/* Reads a CUBE4 archive. The definitions are loaded; the values stay in the mapped file until they are fetched. */
#pragma once

#include "format/cube/encoding.h"

struct cube;

/* An error names the path. Call paths get their ids in depth-first order, and call_tree_child does not know them. All
 * texts are printable. */
struct cube *cube_open(const char *path, struct error *error);
void cube_close(struct cube *cube);

/* Both are valid until the cube is closed. Not thread-safe. */
struct profile *cube_profile(struct cube *cube);
struct row_source cube_values(struct cube *cube);

/* Makes the profile's metrics those of the file: compound values are no longer opaque, though they still fetch as zero,
 * and the visits that were taken from tuples go. */
void cube_use_stored_metrics(struct cube *cube);

struct encoding cube_encoding(const struct cube *cube, uint32_t metric);

/* Whether the metric only serves formulas, and is hidden. */
bool cube_is_ghost(const struct cube *cube, uint32_t metric);

/* A row that has_row knows, in that encoding and this machine's byte order. */
bool cube_read_encoded(struct cube *cube, uint32_t metric, uint32_t path, void *row, struct error *error);
