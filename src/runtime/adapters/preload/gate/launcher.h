/* A launcher that a script starts has not been given the options that `partitur run` adds to its own. */
#pragma once

#include "base/compiler.h"

/* Open MPI's passes no variables to other hosts unless it is told to. The ranks there would not be measured, and the
 * others would wait for them for ever. This starts it again with -x for each, and returns if there is no need. */
void restart_launcher_with_forwarding(const char *executable, char **arguments, char **environment);
