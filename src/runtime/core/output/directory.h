/* The experiment directory, by Score-P's rules. An earlier one is renamed, never deleted. */
#pragma once

#include "model/settings.h"

/* Fixes the place, relative to the present working directory, and fails if it cannot be used. Changes nothing. */
bool directory_plan(const struct settings *settings, struct error *error);

/* A prefix for files beside the planned directory that no other process uses. To be freed. */
char *directory_provisional_prefix(const char *host);

/* A directory beside it that no other process uses. Not created. To be freed. */
char *directory_of_last_resort(const char *host);

/* For a job that has inherited its settings from another: plans a unique name beside the planned one. */
void directory_avoid_planned(void);

/* One process of a run calls this. Returns the path; it is not the planned one if a running job is using that. */
const char *directory_create(const struct settings *settings, uint32_t rank_count, struct error *error);

/* The same process calls this when the results are written. Returns the final path. */
const char *directory_finish(void);
