/* Libraries that a run loads only when its settings ask for them. */
#pragma once

#include "base/error.h"

/* As dlopen. */
void *open_library(const char *library, int flags, struct error *error);

/* The function of that name in the library, which stays loaded; or NULL. */
void *load_function(const char *library, const char *function, struct error *error);
