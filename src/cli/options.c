#include "cli/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

int next_option(int argc, char **argv, const char *letters, const struct option *options, struct error *error)
{
    int first_unread = optind, option = getopt_long(argc, argv, letters, options, NULL);
    if (option != '?' && option != ':')
        return option;
    /* In the middle of a word such as -xv, the word before is still the last that was read. */
    bool is_long = optind > first_unread && starts_with(argv[optind - 1], "--");
    char short_name[] = {'-', (char)optopt, '\0'};
    const char *name = is_long ? argv[optind - 1] : short_name;
    if (option == ':')
        error_format(error, "the option %s needs a value", name);
    else if (is_long && optopt)
        error_format(error, "the option %.*s takes no value", (int)strcspn(name, "="), name);
    else
        error_format(error, "unknown option %s; see --help", name);
    return OPTION_REFUSED;
}

bool parse_real(const char *text, const char *suffix, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end > text && (!*end || strcmp(end, suffix) == 0) && isfinite(*number);
}

bool parse_count(const char *text, unsigned least, unsigned most, unsigned *count)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    *count = (unsigned)number;
    return end > text && !*end && number >= least && number <= most;
}
