/* Options and their values, as all commands read them. */
#pragma once

#include <getopt.h>

#include "base/error.h"

enum { OPTIONS_END = -1, OPTION_REFUSED = '?' };

/* As getopt_long, whose `letters` must start with a colon after any + or -. OPTION_REFUSED comes with an error. */
int next_option(int argc, char **argv, const char *letters, const struct option *options, struct error *error);

/* Whether all of `text` is a finite number, but for an optional `suffix`. */
bool parse_real(const char *text, const char *suffix, double *number);

/* Whether all of `text` is a whole number within these bounds. */
bool parse_count(const char *text, unsigned least, unsigned most, unsigned *count);
