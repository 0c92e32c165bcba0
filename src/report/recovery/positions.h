/* Tells how far each rank of an unfinished run had got, where its threads were, and who was waiting for whom. */
#pragma once

#include <stdio.h>

#include "report/recovery/pieces.h"

/* One sentence on the ranks and time that the pieces cover. To be freed. */
char *describe_coverage(const struct merged_pieces *merged);

/* Ranks that are alike share a line. Each list is cut after `most_lines`. */
void print_positions(const struct merged_pieces *merged, size_t most_lines, FILE *stream);
