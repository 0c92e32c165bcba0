/* The places in the program that a diagnosis names. Lists are growable arrays that borrow from it. */
#pragma once

#include <jansson.h>

/* In the order of the findings. */
json_t **sites_of_findings(const json_t *diagnosis);

void append_sites(json_t ***sites, const json_t *array);
