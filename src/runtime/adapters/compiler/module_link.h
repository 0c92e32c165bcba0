/* The interface between the runtime and the small object that `scorep` links into each executable and library.
 * Programs that were built earlier contain their copy of that object, so this must stay as it is. */
#pragma once

#include "base/compiler.h"

/* The module's own hook symbols jump through these. The first two keep all registers. */
struct hooks {
    void (*enter)(void), (*leave)(void);
    void (*function_enter)(void *function, void *call_site), (*function_exit)(void *function, void *call_site);
    void (*unwinding)(void);
};

/* Fills in the hooks, unless nothing is being recorded. */
EXPORTED void partitur_attach(struct hooks *hooks, int argc, char **argv, char **environment);
