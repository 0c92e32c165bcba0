/* What the cube_* commands and export share: options, and finding a profile and its metrics. */
#pragma once

#include <getopt.h>

#include "report/arithmetic/arithmetic.h"

struct command_syntax {
    const char *usage;
    const char *letters;          /* for getopt, starting with ":h" */
    const struct option *options; /* may be NULL */
    bool (*take_option)(void *context, int letter, char *value, struct error *error);
    bool (*run)(void *context, char **operands, int operand_count, struct error *error);
};

/* Returns the exit status. */
int run_with_syntax(const struct command_syntax *syntax, void *context, int argc, char **argv);

/* Appends the parts of a list with commas, which it cuts up, to a growable array. */
void split_list(char *list, const char ***parts);

/* `name` is a file, with or without its .cubex, or an experiment directory. NULL if there is none; to be freed. */
char *find_profile(const char *name);
struct cube *open_profile(const char *name, struct error *error);

/* Opens the profile, and fails if `use` does or a value cannot be read. */
typedef bool profile_user(void *context, struct slices *slices, struct error *error);
bool with_profile(const char *name, profile_user *use, void *context, struct error *error);
bool with_cube(struct cube *cube, profile_user *use, void *context, struct error *error);

/* The same, with Cube's values. */
typedef bool arithmetic_user(void *context, struct arithmetic *arithmetic, struct error *error);
bool with_arithmetic(const char *name, arithmetic_user *use, void *context, struct error *error);

/* Fails for a metric that is absent or opaque. */
bool find_metric(const struct profile *profile, const char *name, uint32_t *metric, struct error *error);

/* Time, or else the first that is not opaque. */
bool find_default_metric(const struct profile *profile, uint32_t *metric, struct error *error);

void warn_of_opaque_metrics(const struct profile *profile);
