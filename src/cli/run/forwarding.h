/* Makes the SCOREP_* and PARTITUR_* variables reach ranks on other hosts. */
#pragma once

#include "base/string_pool.h"
#include "cli/run/launch_line.h"

/* The line's words with the launcher's options for that, as a growable array that ends with NULL. New words live in
 * `texts`. May change the launcher's own variables. The ranks preload the library `preloaded`, unless that is NULL;
 * where the launcher has no option for that, it is put into our environment. */
char **command_with_forwarding(const struct launch_line *line, const char *preloaded, struct string_pool *texts);
