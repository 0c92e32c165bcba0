/* The lines of an exact run's call paths, as attributes of the whole profile. They differ between equal runs, and
 * Cube's tools would take paths that differ in a line, or in an attribute of their own, for different ones. */
#pragma once

#include "model/profile.h"

void move_lines_to_attributes(struct profile *profile);
void restore_lines_from_attributes(struct profile *profile);
