#include "cli/instrument/pomp.h"

#include <string.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "cli/installation.h"
#include "cli/instrument/pomp_text.h"

#define DECLARATIONS_SUFFIX ".opari.inc"

static const char byte_order_mark[] = "\xef\xbb\xbf";

bool may_have_pomp_directives(const char *path)
{
    struct stat status;
    struct error left_to_compiler;
    size_t size;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    char *text = is_file ? read_file(path, SIZE_MAX, &size, &left_to_compiler) : NULL;
    bool is_found = text && has_pomp_directive(text);
    free(text);
    return is_found;
}

struct pomp_source describe_pomp_source(const struct build_command *command, const struct input *input,
                                        const char *folder)
{
    const char *original = command->expanded[input->index];
    struct pomp_source source = {original, folder, format_text("%s/%s", folder, base_name(original))};
    source.stand_in = format_text("\"/%s\"", base_name(original));
    for (char *blank; (blank = strchr(source.stand_in, ' '));)
        *blank = '_';
    const char *suffix = strrchr(base_name(original), '.') ?: "";
    source.is_fortran = MATCHES(input->language, "none") ? MATCHES(suffix, ".[fF]*") : MATCHES(input->language, "f*");
    source.is_fixed_form = !MATCHES(suffix, ".[fF][09]?");
    for_each (word, command->expanded)
        if (MATCHES(*word, "-ffixed-form", "-ffree-form"))
            source.is_fixed_form = MATCHES(*word, "-ffixed-form");
    return source;
}

static void print_escaped(FILE *stream, const char *text, const char *special)
{
    for (; *text; text++)
        fprintf(stream, "%s%c", strchr(special, *text) ? "\\" : "", *text);
}

/* Writes `target` from the text of `path`, which may be the same file. */
typedef void text_editor(const struct pomp_source *source, char *text, FILE *stream);

static bool edit_file(const struct pomp_source *source, const char *path, text_editor *edit, const char *target,
                      struct error *error)
{
    size_t size;
    char *text = read_file(path, SIZE_MAX, &size, error);
    struct output_file file;
    bool is_open = text && output_open(&file, target, error);
    if (is_open)
        edit(source, text, file.stream);
    free(text);
    return is_open && output_commit(&file, error);
}

static void prepare_input(const struct pomp_source *source, char *text, FILE *stream)
{
    hide_from_opari(text, source->is_fortran);
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    bool needs_mark = true;
    for (size_t number = 1; text; number++) {
        if (needs_mark)
            fprintf(stream, "#line %zu %s\n", number, source->stand_in);
        const char *line = strsep(&text, "\n");
        size_t length = strlen(line);
        fprintf(stream, "%.*s\n", (int)(length - (length && line[length - 1] == '\r')), line);
        /* In fixed form, OPARI2 would swallow a comment after a directive as its continuation. */
        needs_mark = source->is_fortran && source->is_fixed_form && has_pomp_directive(line);
    }
}

/* Messages and __FILE__ are to show the name that the user gave. Fortran without a preprocessor knows only `# 1`. */
static void repair_output(const struct pomp_source *source, char *text, FILE *stream)
{
    reveal_hidden(text);
    for (const char *line; (line = strsep(&text, "\n"));) {
        char *name = NULL;
        long number = strncmp(line, "#line ", strlen("#line ")) == 0 ? strtol(line + strlen("#line "), &name, 10) : 0;
        if (!number) {
            fprintf(stream, "%s\n", line);
            continue;
        }
        fprintf(stream, "%s %ld", source->is_fortran ? "#" : "#line", number);
        if (strstr(name, source->folder) || strstr(name, source->stand_in)) {
            fputs(" \"", stream);
            print_escaped(stream, source->original, "\\\"");
            name = "\"";
        }
        fprintf(stream, "%s\n", name);
    }
}

/* The user's warning options are not meant for generated code. Fortran's variables for OpenMP would be unused. */
static void silence_declarations(const struct pomp_source *source, char *text, FILE *stream)
{
    if (!source->is_fortran)
        fputs("#pragma GCC system_header\n", stream);
    for (const char *line; (line = strsep(&text, "\n"));)
        if (!source->is_fortran || !MATCHES(line, "*integer*pomp2_*", "*logical*pomp2_*"))
            fprintf(stream, "%s\n", line);
}

static int run_opari(const struct pomp_source *source, char *input, const char *options, const struct runner *runner)
{
    char **words = NULL, *copy = copy_text(options);
    arrput(words, "opari2");
    arrput(words, "--disable=omp");
    arrput(words, !source->is_fortran ? "--c" : source->is_fixed_form ? "--f77" : "--f90");
    if (source->is_fortran)
        arrput(words, source->is_fixed_form ? "--fix-form" : "--free-form");
    for (char *rest = copy, *word; (word = strsep(&rest, " \t"));)
        if (*word)
            arrput(words, word);
    arrput(words, input);
    arrput(words, source->path);
    arrput(words, NULL);
    int status = run_and_wait(runner, words);
    arrfree(words);
    free(copy);
    return status;
}

int rewrite_pomp_source(const struct pomp_source *source, const char *opari_options, const struct runner *runner,
                        struct error *error)
{
    char *input = format_text("%s/input", source->folder);
    char *declarations = format_text("%s/input" DECLARATIONS_SUFFIX, source->folder);
    int status = EXIT_FAILURE;
    if (edit_file(source, source->original, prepare_input, input, error) &&
        (status = run_opari(source, input, opari_options, runner)) != EXIT_SUCCESS)
        error_format(error, "--pomp: OPARI2 (Debian's package opari2) could not translate %s", source->original);
    if (status == EXIT_SUCCESS && !runner->is_dry_run &&
        !(edit_file(source, source->path, repair_output, source->path, error) &&
          edit_file(source, declarations, silence_declarations, declarations, error)))
        status = EXIT_FAILURE;
    free(declarations);
    free(input);
    return status;
}

void add_pomp_flags(char ***words, const struct pomp_source *source)
{
    arrput(*words, source->is_fortran ? "-I" : "-iquote");
    arrput(*words, directory_name(source->original));
    arrput(*words, "-I");
    arrput(*words, source->is_fortran ? (char *)source->folder : installed_path("include/partitur"));
    if (source->is_fortran)
        arrput(*words, "-Wno-unused-parameter");
}

static void replace_temporary_names(const struct pomp_source *source, char *text, FILE *stream)
{
    for (char *name; (name = strstr(text, source->folder)); text = name) {
        fwrite(text, 1, (size_t)(name - text), stream);
        print_escaped(stream, source->original, " #");
        for (name += strlen(source->folder); *name && !strchr(" :\n", *name); name++)
            name += *name == '\\' && name[1];
    }
    fputs(text, stream);
}

bool restore_dependencies(const struct pomp_source *source, const char *path, struct error *error)
{
    struct stat status;
    return stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
           edit_file(source, path, replace_temporary_names, path, error);
}
