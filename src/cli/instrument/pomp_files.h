/* The files of a compilation that have POMP directives, or include one that has. */
#pragma once

#include "base/string_pool.h"
#include "cli/instrument/build_command.h"

/* The source is the first. Every include line counts, whatever the conditions around it, but system folders are not
 * searched. */
struct pomp_files {
    struct pomp_file {
        char *path;
        uint32_t *includers; /* growable array */
        bool is_rewritten;
    } * files;                             /* growable array */
    struct string_pool real_paths;         /* numbered alike */
    const char **quote_folders, **folders; /* growable arrays, from -iquote and -I */
};

struct include_line {
    uint32_t file;            /* NO_ID for another kind of line, or a file that is not found */
    bool is_for_preprocessor; /* and not Fortran's statement */
};

struct pomp_files find_pomp_files(const struct build_command *command, const char *source);
void pomp_files_free(struct pomp_files *files);

/* Adds the file if it is new. */
struct include_line read_include_line(struct pomp_files *files, uint32_t includer, const char *line);
