#include "runtime/adapters/openmp/directives.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"

enum { LARGEST_SOURCE = 64 << 20, FARTHEST_DIRECTIVE = 200 };

/* The file that was read last; constructs come in runs from one file. */
static struct {
    char *path, *text;
    char **lines;
} source;

/* A file that was edited after the program was linked has other lines. An emulator answers for the program's path only
 * when that is opened. */
static bool is_as_compiled(const char *path)
{
    struct stat file, program;
    int descriptor = open("/proc/self/exe", O_PATH | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_older = stat(path, &file) == 0 && S_ISREG(file.st_mode) && fstat(descriptor, &program) == 0 &&
                    file.st_mtime <= program.st_mtime;
    close(descriptor);
    return is_older;
}

static const char *source_line(const char *path, int32_t line)
{
    if (!source.path || strcmp(source.path, path) != 0) {
        free(source.path);
        free(source.text);
        arrfree(source.lines);
        size_t size;
        struct error ignored;
        source.path = copy_text(path);
        source.text = is_as_compiled(path) ? read_file(path, LARGEST_SOURCE, &size, &ignored) : NULL;
        for (char *rest = source.text; rest;)
            arrput(source.lines, strsep(&rest, "\n"));
    }
    return line >= 1 && line <= arrlen(source.lines) ? source.lines[line - 1] : NULL;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* The text after `word` and any blanks, or NULL if it does not begin with it. */
static const char *after(const char *text, const char *word)
{
    return text && strncasecmp(text, word, strlen(word)) == 0 ? skip_blanks(text + strlen(word)) : NULL;
}

static const char *directive_text(const char *line)
{
    line = skip_blanks(line);
    const char *pragma = after(after(after(line, "#"), "pragma"), "omp");
    return pragma ? pragma : *line && strchr("!cC*", *line) ? after(line + 1, "$omp") : NULL;
}

enum line_class classify_line(const char *file, int32_t line, const char *pattern)
{
    const char *text = source_line(file, line), *directive = text ? directive_text(text) : NULL;
    if (!directive)
        return text ? LINE_IS_CODE : LINE_IS_UNREADABLE;
    return fnmatch(pattern, directive, FNM_EXTMATCH | FNM_CASEFOLD) == 0 ? LINE_IS_THAT_DIRECTIVE
                                                                         : LINE_IS_OTHER_DIRECTIVE;
}

int32_t find_directive(const char *file, int32_t line, const char *pattern)
{
    if (classify_line(file, line, pattern) == LINE_IS_CODE &&
        classify_line(file, line - 1, pattern) == LINE_IS_THAT_DIRECTIVE)
        return line - 1;
    for (int32_t later = line; later < line + FARTHEST_DIRECTIVE; later++)
        if (classify_line(file, later, pattern) == LINE_IS_THAT_DIRECTIVE)
            return later;
    return line;
}
