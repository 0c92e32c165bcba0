#include "cli/instrument/pomp.h"

#include <string.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "base/text.h"
#include "base/text_list.h"
#include "cli/installation.h"
#include "cli/instrument/pomp_text.h"

#define DECLARATIONS_SUFFIX ".opari.inc"

/* With a file's number, this names its copy. OPARI2 sees it in the place of the file's folder, which may have blanks.
 */
#define STAND_IN "pomp-file-"

bool may_have_pomp_directives(const struct build_command *command, const struct input *input)
{
    struct pomp_files tree = find_pomp_files(command, command->expanded[input->index]);
    bool is_found = tree.files && tree.files[0].is_rewritten;
    pomp_files_free(&tree);
    return is_found;
}

struct pomp_source describe_pomp_source(const struct build_command *command, const struct input *input,
                                        const char *folder)
{
    const char *original = command->expanded[input->index];
    struct pomp_source source = {original, folder, format_text("%s/%s", folder, base_name(original))};
    source.tree = find_pomp_files(command, original);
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

typedef void text_editor(const struct pomp_source *source, char *text, FILE *stream);

static bool edit_file(const struct pomp_source *source, const char *path, text_editor *edit, struct error *error)
{
    size_t size;
    char *text = read_file(path, SIZE_MAX, &size, error);
    struct output_file file;
    bool is_open = text && output_open(&file, path, error);
    if (is_open)
        edit(source, text, file.stream);
    free(text);
    return is_open && output_commit(&file, error);
}

/* A copy lies in another folder, and must find the other copies and what lay beside its original. */
static bool redirect_include(struct pomp_source *source, uint32_t file, const char *line, FILE *stream)
{
    struct include_line include = read_include_line(&source->tree, file, line);
    if (include.file == NO_ID)
        return false;
    if (include.file > 0 && source->tree.files[include.file].is_rewritten)
        fprintf(stream, "%sinclude \"" STAND_IN "%u\"", include.is_for_preprocessor ? "#" : "      ", include.file);
    else if (include.is_for_preprocessor && file > 0)
        fprintf(stream, "#include \"%s\"", source->tree.real_paths.entries[include.file].key);
    else
        return false;
    /* A comment may begin after the name. */
    const char *closing = strpbrk(strpbrk(line, "\"'<") + 1, "\"'>");
    fprintf(stream, "%s\n", closing ? closing + 1 : "");
    return true;
}

static void print_for_opari(struct pomp_source *source, uint32_t file, char *text, FILE *stream)
{
    char *name = copy_text(base_name(source->tree.files[file].path));
    for (char *odd; (odd = strpbrk(name, " \"\\"));)
        *odd = '_';
    bool needs_mark = true;
    for (size_t number = 1; text; number++) {
        if (needs_mark)
            fprintf(stream, "#line %zu \"/" STAND_IN "%u/%s\"\n", number, file, name);
        char *line = strsep(&text, "\n");
        size_t length = strlen(line);
        line[length - (length && line[length - 1] == '\r')] = '\0';
        if (!redirect_include(source, file, line, stream))
            fprintf(stream, "%s\n", line);
        /* In fixed form, OPARI2 would swallow a comment after a directive as its continuation. */
        needs_mark = source->is_fortran && source->is_fixed_form && has_pomp_directive(line);
    }
    free(name);
}

/* One text for all files gives their regions distinct variables. OPARI2 appends to it, so the source comes last. */
static bool write_input(struct pomp_source *source, const char *path, struct error *error)
{
    char *joined;
    size_t size;
    FILE *stream = open_memstream(&joined, &size);
    bool is_read = true;
    for (uint32_t file = (uint32_t)arrlenu(source->tree.files); is_read && file-- > 0;) {
        if (!source->tree.files[file].is_rewritten)
            continue;
        char *text = read_file(source->tree.files[file].path, SIZE_MAX, &(size_t){0}, error);
        if ((is_read = text != NULL))
            print_for_opari(source, file, after_byte_order_mark(text), stream);
        free(text);
    }
    fclose(stream);
    hide_from_opari(joined, source->is_fortran);
    bool is_written = is_read && write_file(path, joined, size, error);
    free(joined);
    return is_written;
}

/* The number in a name of ours; 0, the source's, in any other. */
static uint32_t file_named(const struct pomp_source *source, const char *name)
{
    const char *stand_in = strstr(name, "/" STAND_IN);
    unsigned long file = stand_in ? strtoul(stand_in + strlen("/" STAND_IN), NULL, 10) : 0;
    return file < arrlenu(source->tree.files) ? (uint32_t)file : 0;
}

/* Prints the part of OPARI2's output that belongs to the file. Messages and __FILE__ are to show the name that the user
 * gave. Fortran without a preprocessor knows only `# 1`. */
static void print_part(const struct pomp_source *source, uint32_t file, char *text, FILE *stream)
{
    uint32_t current = 0;
    for (const char *line; (line = strsep(&text, "\n"));) {
        char *name = NULL;
        long number = starts_with(line, "#line ") ? strtol(line + strlen("#line "), &name, 10) : 0;
        bool is_ours = number && (strstr(name, source->folder) || strstr(name, "/" STAND_IN));
        if (is_ours)
            current = file_named(source, name);
        if (current != file)
            continue;
        if (!number) {
            fprintf(stream, "%s\n", line);
            continue;
        }
        fprintf(stream, "%s %ld", source->is_fortran ? "#" : "#line", number);
        if (is_ours) {
            fputs(" \"", stream);
            print_escaped(stream, source->tree.files[file].path, "\\\"");
            name = "\"";
        }
        fprintf(stream, "%s\n", name);
    }
}

static bool split_output(const struct pomp_source *source, struct error *error)
{
    char *text = read_file(source->path, SIZE_MAX, &(size_t){0}, error);
    bool is_written = text != NULL;
    if (text)
        reveal_hidden(text);
    for (uint32_t file = 0; is_written && file < arrlenu(source->tree.files); file++) {
        if (!source->tree.files[file].is_rewritten)
            continue;
        char *path = file ? format_text("%s/" STAND_IN "%u", source->folder, file) : copy_text(source->path);
        char *copy = copy_text(text);
        struct output_file output;
        if ((is_written = output_open(&output, path, error))) {
            print_part(source, file, copy, output.stream);
            is_written = output_commit(&output, error);
        }
        free(copy);
        free(path);
    }
    free(text);
    return is_written;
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
    append_parts(&words, copy, BLANKS);
    arrput(words, input);
    arrput(words, source->path);
    arrput(words, NULL);
    int status = run_and_wait(runner, words);
    arrfree(words);
    free(copy);
    return status;
}

int rewrite_pomp_source(struct pomp_source *source, const char *opari_options, const struct runner *runner,
                        struct error *error)
{
    char *input = format_text("%s/input", source->folder);
    char *declarations = format_text("%s/input" DECLARATIONS_SUFFIX, source->folder);
    int status = EXIT_FAILURE;
    if (write_input(source, input, error) && (status = run_opari(source, input, opari_options, runner)) != EXIT_SUCCESS)
        error_format(error, "--pomp: OPARI2 (Debian's package opari2) could not translate %s", source->original);
    if (status == EXIT_SUCCESS && !runner->is_dry_run &&
        !(split_output(source, error) && edit_file(source, declarations, silence_declarations, error)))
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
        name += strlen(source->folder);
        uint32_t file = starts_with(name, "/" STAND_IN) ? file_named(source, name) : 0;
        print_escaped(stream, source->tree.files[file].path, " #");
        for (; *name && !strchr(" :\n", *name); name++)
            name += *name == '\\' && name[1];
    }
    fputs(text, stream);
}

bool restore_dependencies(const struct pomp_source *source, const char *path, struct error *error)
{
    struct stat status;
    return stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
           edit_file(source, path, replace_temporary_names, error);
}
