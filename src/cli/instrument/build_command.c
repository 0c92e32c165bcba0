#include "cli/instrument/build_command.h"

#include <string.h>

#define HAVE_DECL_BASENAME 1 /* libiberty.h would declare it differently */
#include <libiberty/libiberty.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"

static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc", "env", "time", "*=*", NULL};

static const char *const options_with_value[] = {
    "-[oxIDULTuelzBJA]", "-M[FTQ]",       "-X*",          "-include", "-imacros",  "-isystem",
    "-iquote",           "-idirafter",    "-iprefix",     "-iwith*",  "-isysroot", "-aux-info",
    "-dumpbase",         "-dumpbase-ext", "-dumpdir",     "-mllvm",   "--param",   "--sysroot",
    "-target",           "-wrapper",      "-include-pch", NULL};

static const char *const options_without_code[] = {"-E", "-M", "-MM", "-fsyntax-only", "--version", "--help*", NULL};

/* Besides -c and -S. */
static const char *const early_stops_of_nvcc[] = {
    "-d[cw]",    "-dlink",    "-lib",          "-cuda",         "-ptx",  "-cubin", "-fatbin",
    "-optix-ir", "--compile", "--device-[cw]", "--device-link", "--lib", "--cuda", "--ptx",
    "--cubin",   "--fatbin",  "--optix-ir",    "--preprocess",  NULL};

static const char *const source_files[] = {
    "*.[cCifF]",   "*.ii",        "*.cc",           "*.cp",           "*.[cC][pP][pP]", "*.cxx", "*.c++",
    "*.[fF]9[05]", "*.[fF]0[38]", "*.[fF][oO][rR]", "*.[fF][pP][pP]", "*.[fF][tT][nN]", "*.cu",  NULL};
static const char *const header_files[] = {"*.[hH]", "*.hh", "*.hpp", "*.hxx", NULL};

static const char *const probe_files[] = {"conftest", "conftest[.0-9]*", "*/conftest",         "*/conftest[.0-9]*",
                                          "cmTC_*",   "*/cmTC_*",        "*CMake*CompilerId*", "*/meson-private/*",
                                          NULL};

static const char *const debug_options[] = {
    "-g", "-g[1-3]", "-ggdb", "-ggdb[1-3]", "-gdwarf", "-gdwarf-[2-5]", "-gline-tables-only", "-gmlt", NULL};

/* Functions are named from symbols and debug information, and folding identical code would merge them. */
static const char *const harmful_linker_options[] = {"-[sSx]", "-*-strip-*", "--discard-all", "--icf=*", NULL};

/* Returns the -Wl option without its harmful parts, or NULL if nothing is left. */
static char *without_harmful_parts(char *option, struct string_pool *texts)
{
    char *parts = copy_text(option), *rest = parts, *kept = copy_text(strsep(&rest, ","));
    for (const char *part; (part = strsep(&rest, ","));)
        if (!matches_any(part, harmful_linker_options))
            extend_text(&kept, ",%s", part);
    free(parts);
    char *result = strcmp(kept, option) == 0 ? option : strchr(kept, ',') ? (char *)string_pool_add(texts, kept) : NULL;
    free(kept);
    return result;
}

/* Returns whether anything was harmful. */
static bool copy_harmless(char **words, int count, bool allows_pipe, struct string_pool *texts, char ***copy)
{
    bool changed = false;
    for (int i = 0; i < count; i++) {
        char *word = words[i];
        if (takes_value(word) && i + 1 < count) {
            i++;
            if (strcmp(word, "-Xlinker") == 0 && matches_any(words[i], harmful_linker_options)) {
                changed = true;
                continue;
            }
            arrput(*copy, word);
            word = words[i];
        } else if (strcmp(word, "-s") == 0 || (!allows_pipe && strcmp(word, "-pipe") == 0)) {
            word = NULL;
        } else if (strncmp(word, "-Wl,", 4) == 0) {
            word = without_harmful_parts(word, texts);
        }
        changed |= word != words[i];
        if (word)
            arrput(*copy, word);
    }
    return changed;
}

bool takes_value(const char *option)
{
    return matches_any(option, options_with_value);
}

bool has_argument(const struct build_command *command, const char *const *patterns)
{
    for_each (word, command->expanded)
        if (matches_any(*word, patterns))
            return true;
    return false;
}

struct findings {
    const char *language; /* from -x */
    bool has_source, has_linker_input, makes_no_code, stops_early;
};

static void note_input(struct build_command *command, struct findings *findings, size_t index)
{
    const char *file = command->expanded[index];
    bool has_language = strcmp(findings->language, "none") != 0;
    bool is_header = has_language ? strstr(findings->language, "-header") != NULL : matches_any(file, header_files);
    bool is_source = has_language ? !strstr(findings->language, "assembler") : matches_any(file, source_files);
    bool is_preprocessed = has_language ? MATCHES(findings->language, "*cpp-output") : MATCHES(file, "*.i", "*.ii");
    /* A precompiled header is used only with the flags that it was made with. */
    findings->has_source |= is_source || is_header;
    findings->has_linker_input |= !is_header;
    command->preprocesses |= (is_source || is_header || strcmp(file, "-") == 0) && !is_preprocessed;
    command->is_probe |= matches_any(file, probe_files);
    arrput(command->inputs, ((struct input){index, findings->language, is_source && !is_header}));
}

static void classify(struct build_command *command)
{
    struct findings findings = {.language = "none"};
    for (size_t i = 0; i < arrlenu(command->expanded); i++) {
        const char *word = command->expanded[i], *value = "";
        if (takes_value(word) && i + 1 < arrlenu(command->expanded))
            value = command->expanded[++i];
        if (word[0] != '-' || word[1] == '\0')
            note_input(command, &findings, i);
        else if (MATCHES(word, "-[cSr]") || (command->is_nvcc && matches_any(word, early_stops_of_nvcc)))
            findings.stops_early = true;
        else if (strncmp(word, "-x", 2) == 0)
            findings.language = word[2] ? word + 2 : value;
        else if (strncmp(word, "-o", 2) == 0)
            command->output = word[2] ? word + 2 : value;
        else if (strncmp(word, "-l", 2) == 0)
            findings.has_linker_input = true;
        else if (matches_any(word, options_without_code))
            findings.makes_no_code = true;
        else if (MATCHES(word, "-static", "--static", "-static-pie"))
            command->is_static = true;
        else if (matches_any(word, debug_options) || MATCHES(word, "-g0", "-ggdb0"))
            command->has_debug_info = word[strlen(word) - 1] != '0';
    }
    command->compiles = findings.has_source && !findings.makes_no_code;
    command->links = findings.has_linker_input && !findings.makes_no_code && !findings.stops_early;
    command->is_probe |= command->output && matches_any(command->output, probe_files);
}

struct build_command read_build_command(int count, char **words)
{
    struct build_command command = {0};
    for (; count > 1 && matches_any(strchr(*words, '=') ? *words : base_name(*words), launchers); count--)
        arrput(command.prefix, *words++);
    arrput(command.prefix, *words);
    command.is_nvcc = MATCHES(base_name(*words), "nvcc");

    /* Response files stay as they are unless they hold something harmful: they exist to keep command lines short. */
    int expanded_count = count;
    char **expanded = words;
    expandargv(&expanded_count, &expanded);
    command.words_of_files = expanded == words ? NULL : expanded;
    /* For Intel syntax the assembler gets a file from us, and would then not read the pipe. */
    bool allows_pipe = true;
    for (int i = 1; i < expanded_count; i++)
        allows_pipe &= strcmp(expanded[i], "-masm=intel") != 0;
    bool is_harmful = copy_harmless(expanded + 1, expanded_count - 1, allows_pipe, &command.texts, &command.expanded);
    if (is_harmful)
        copy_harmless(expanded + 1, expanded_count - 1, allows_pipe, &command.texts, &command.arguments);
    else
        copy_harmless(words + 1, count - 1, allows_pipe, &command.texts, &command.arguments);
    classify(&command);
    return command;
}

void build_command_free(struct build_command *command)
{
    arrfree(command->prefix);
    arrfree(command->arguments);
    arrfree(command->expanded);
    arrfree(command->inputs);
    freeargv(command->words_of_files);
    string_pool_free(&command->texts);
}
