#include "cli/instrument/toolchain.h"

#include <string.h>
#include <unistd.h>

#define HAVE_DECL_BASENAME 1 /* libiberty.h would declare it differently */
#include <libiberty/libiberty.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "base/text.h"
#include "cli/children.h"
#include "cli/instrument/nvcc.h"

static const char *const gcc_names[] = {
    "gcc*", "g++*", "gfortran*", "*-linux-*-gcc*", "*-linux-*-g++*", "*-linux-*-gfortran*", "cc", "c++", NULL};
static const char *const clang_names[] = {"clang*", "*-linux-*-clang*", NULL};

static char *ask(const char *program, const char *argument)
{
    return output_of((char *[]){(char *)program, (char *)argument, NULL});
}

static enum compiler_family find_compiler_family(const char *compiler)
{
    /* Clang takes long to start, and goes by its own name. GCC's names are also used by others. */
    if (matches_any(base_name(compiler), clang_names))
        return COMPILER_CLANG;
    char *version = ask(compiler, "--version");
    enum compiler_family family = COMPILER_OTHER;
    if (version && strstr(version, "Free Software Foundation"))
        family = COMPILER_GCC;
    else if (version && strstr(version, "clang"))
        family = COMPILER_CLANG;
    free(version);
    return family;
}

struct toolchain find_toolchain(const struct build_command *command)
{
    struct toolchain toolchain = {command->is_nvcc ? host_compiler_of_nvcc(command) : arrlast(command->prefix)};
    const char *name = base_name(toolchain.compiler);
    char *shown =
        matches_any(name, gcc_names) || matches_any(name, clang_names) ? NULL : ask(toolchain.compiler, "-show");
    char **words = shown ? buildargv(shown) : NULL;
    free(shown);
    if (words && *words) {
        struct build_command wrapped = read_build_command(countargv(words), words);
        toolchain = (struct toolchain){arrlast(wrapped.prefix), .added = wrapped.expanded};
        toolchain.prefers_few_words =
            arrlen(command->prefix) == 1 && HAS_ARGUMENT(&wrapped, "-lmpich", "*/libmpich.so*", "-I*mpich*");
    }
    toolchain.prefers_few_words &= !command->is_nvcc;
    toolchain.family = find_compiler_family(toolchain.compiler);
    return toolchain;
}

/* The value of an option such as -L at `words[i]`, attached or separate; else NULL. */
static const char *value_of(const char *option, char **words, size_t i)
{
    if (strncmp(words[i], option, 2) != 0)
        return NULL;
    return words[i][2] ? words[i] + 2 : i + 1 < arrlenu(words) ? words[i + 1] : NULL;
}

static char *search_for_library(char **words, const char *compiler, const char *file)
{
    for (size_t i = 0; i < arrlenu(words); i++) {
        const char *directory = value_of("-L", words, i);
        char *path = directory ? format_text("%s/%s", directory, file) : NULL;
        if (path && access(path, R_OK) == 0)
            return path;
        free(path);
    }
    char *question = format_text("-print-file-name=%s", file), *path = ask(compiler, question);
    free(question);
    if (path)
        path[strcspn(path, "\n")] = '\0';
    return path;
}

char *find_linked_library(const struct build_command *command, const struct toolchain *toolchain, const char *name)
{
    char **words = NULL, *file = format_text("lib%s.so", name), *path = NULL;
    for_each (word, command->expanded)
        arrput(words, *word);
    for_each (word, toolchain->added)
        arrput(words, *word);
    for (size_t i = 0; i < arrlenu(words) && !path; i++) {
        const char *linked = value_of("-l", words, i);
        bool is_output = i > 0 && strcmp(words[i - 1], "-o") == 0;
        if (linked && strcmp(linked, name) == 0)
            path = search_for_library(words, toolchain->compiler, file);
        else if (*words[i] != '-' && !is_output && starts_with(base_name(words[i]), file))
            path = copy_text(words[i]);
    }
    arrfree(words);
    free(file);
    return path;
}
