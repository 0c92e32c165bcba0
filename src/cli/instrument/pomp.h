/* Has OPARI2 turn the POMP directives of a source file, and of those that it includes, into calls, and nothing else. */
#pragma once

#include "base/error.h"
#include "cli/instrument/pomp_files.h"
#include "cli/instrument/runner.h"

struct pomp_source {
    const char *original;
    const char *folder; /* temporary */
    char *path;         /* of the result, in that folder and with the original's name */
    struct pomp_files tree;
    bool is_fortran, is_fixed_form;
};

/* A quick look, which spares most files the detour. */
bool may_have_pomp_directives(const struct build_command *command, const struct input *input);

struct pomp_source describe_pomp_source(const struct build_command *command, const struct input *input,
                                        const char *folder);

/* Returns an exit status. Sets the error unless OPARI2 has explained the failure. */
int rewrite_pomp_source(struct pomp_source *source, const char *opari_options, const struct runner *runner,
                        struct error *error);

/* Flags that go before the user's, so that the result finds the files that the original would. */
void add_pomp_flags(char ***words, const struct pomp_source *source);

/* Puts the original in the place of the temporary files, in the rules that the compiler has written for make. */
bool restore_dependencies(const struct pomp_source *source, const char *path, struct error *error);
