/* Small pieces of English for the parts of a diagnosis. Sites are those of sites.h. */
#pragma once

#include "report/json_values.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* "1.23 s", "45.6 ms" */
void print_seconds(FILE *stream, double seconds);

/* "main > solve > MPI_Recv (solve.c:12)", from the region with the number `first`. A long path loses its start. */
void print_place(FILE *stream, const json_t *site, size_t first);

/* "ranks 0-3, 7", "thread 1 of rank 2". Returns whether that is a plural. */
bool print_locations(FILE *stream, const json_t *site, bool with_ranks, bool with_threads);
