/* Shell patterns, for sorting names into classes. */
#pragma once

#include "base/compiler.h"

/* The list ends with NULL. */
bool matches_any(const char *text, const char *const *patterns);

#define MATCHES(text, ...) matches_any(text, (const char *const[]){__VA_ARGS__, NULL})
