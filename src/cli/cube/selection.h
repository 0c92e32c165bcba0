/* cube_dump's words for sets of call paths and locations. Both functions append to a growable array of ids,
 * as the file has them. */
#pragma once

#include "report/arithmetic/arithmetic.h"

/* "all", a number or a range such as 5-10. Ids from `count` on are passed over. */
bool select_ids(const char *word, size_t count, uint32_t **ids, struct error *error);

/* Also "roots", "leafs", "level<N", "level=N", "level>N" and "name=/regular expression/". */
bool select_paths(const char *word, const struct arithmetic *arithmetic, uint32_t **numbers, struct error *error);
