#include "cli/instrument/pomp_files.h"

#include <string.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/instrument/pomp_text.h"

static uint32_t find_file(struct pomp_files *files, const char *folder, const char *name)
{
    char *path = *name == '/' || !folder ? copy_text(name) : format_text("%s/%s", folder, name);
    struct stat status;
    char *real = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
    uint32_t file = real ? string_pool_id(&files->real_paths, real) : NO_ID;
    if (file == arrlenu(files->files))
        arrput(files->files, (struct pomp_file){copy_text(path)});
    free(real);
    free(path);
    return file;
}

static uint32_t search(struct pomp_files *files, const char **folders, const char *name)
{
    uint32_t file = NO_ID;
    for (size_t i = 0; file == NO_ID && i < arrlenu(folders); i++)
        file = find_file(files, folders[i], name);
    return file;
}

struct include_line read_include_line(struct pomp_files *files, uint32_t includer, const char *line)
{
    line += strspn(line, " \t");
    struct include_line include = {NO_ID, *line == '#'};
    line += include.is_for_preprocessor;
    char opening[2], *name = NULL;
    line += strspn(line, " \t");
    if (strncasecmp(line, "include", strlen("include")) != 0 ||
        sscanf(line + strlen("include"), " %1[\"'<]%m[^\"'>\r]", opening, &name) != 2)
        return include;
    if (*opening != '<') {
        /* Fortran's statement looks beside the source. */
        char *folder = directory_name(files->files[include.is_for_preprocessor ? includer : 0].path);
        include.file = find_file(files, folder, name);
        free(folder);
        if (include.file == NO_ID)
            include.file = search(files, files->quote_folders, name);
    }
    if (include.file == NO_ID)
        include.file = search(files, files->folders, name);
    free(name);
    return include;
}

static const char **folders_after(const struct build_command *command, const char *option)
{
    const char **folders = NULL;
    for_each (word, command->expanded) {
        if (strcmp(*word, option) == 0 && word < &arrlast(command->expanded))
            arrput(folders, word[1]);
        else if (starts_with(*word, option))
            arrput(folders, *word + strlen(option));
    }
    return folders;
}

/* A file that cannot be read is left to the compiler. */
static bool scan(struct pomp_files *files, uint32_t file)
{
    size_t size;
    char *text = read_file(files->files[file].path, SIZE_MAX, &size, &(struct error){0});
    bool has_directive = text && has_pomp_directive(text);
    for (char *rest = text ? after_byte_order_mark(text) : NULL, *line; (line = strsep(&rest, "\n"));) {
        uint32_t included = read_include_line(files, file, line).file;
        if (included != NO_ID)
            arrput(files->files[included].includers, file);
    }
    free(text);
    return has_directive;
}

struct pomp_files find_pomp_files(const struct build_command *command, const char *source)
{
    struct pomp_files files = {.quote_folders = folders_after(command, "-iquote"), folders_after(command, "-I")};
    uint32_t *pending = NULL;
    find_file(&files, NULL, source);
    for (uint32_t file = 0; file < arrlenu(files.files); file++)
        if (scan(&files, file))
            arrput(pending, file);
    while (arrlenu(pending)) {
        struct pomp_file *file = &files.files[arrpop(pending)];
        for (size_t i = 0; !file->is_rewritten && i < arrlenu(file->includers); i++)
            arrput(pending, file->includers[i]);
        file->is_rewritten = true;
    }
    arrfree(pending);
    return files;
}

void pomp_files_free(struct pomp_files *files)
{
    for_each (file, files->files) {
        free(file->path);
        arrfree(file->includers);
    }
    arrfree(files->files);
    arrfree(files->quote_folders);
    arrfree(files->folders);
    string_pool_free(&files->real_paths);
}
