/* Reads a CUBE4 archive. The definitions are loaded; the values stay in the mapped file until they are fetched. */
#pragma once

#include "model/profile.h"

struct cube;

/* An error names the path. Call paths get their ids in depth-first order, and call_tree_child does not know them. All
 * texts are printable. */
struct cube *cube_open(const char *path, struct error *error);
void cube_close(struct cube *cube);

/* Both are valid until the cube is closed. Not thread-safe. */
struct profile *cube_profile(struct cube *cube);
struct row_source cube_values(struct cube *cube);
