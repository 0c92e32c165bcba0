#include "report/diagnosis/source_lines.h"

#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"

enum { LARGEST_SOURCE = 16 << 20 };

static bool has_source(const struct region *region)
{
    return region->begin_line > 0 && *region->file;
}

/* In any case of letters, for Fortran. */
static bool has_call(const char *line, const char *name)
{
    for (const char *at = line; *name && (at = strcasestr(at, name)); at++) {
        const char *after = at + strlen(name);
        if ((at == line || !is_in_word(at[-1])) && after[strspn(after, " \t")] == '(')
            return true;
    }
    return false;
}

/* Where debug information gives no end, a function reaches to the next one that the run knows in its file. */
static int last_line(const struct survey *survey, const struct region *function)
{
    int last = function->end_line >= function->begin_line ? function->end_line : INT32_MAX;
    for_each (other, survey->profile->definitions.regions)
        if (function->end_line < function->begin_line && other->paradigm == function->paradigm &&
            other->begin_line > function->begin_line && other->begin_line <= last &&
            strcmp(other->file, function->file) == 0)
            last = other->begin_line - 1;
    return last;
}

/* 0 unless exactly one line of the caller has the call. */
static int only_line_calling(const struct survey *survey, const struct region *caller, const char *name)
{
    struct stat status;
    struct error error;
    size_t size;
    bool is_at_hand = stat(caller->file, &status) == 0 && S_ISREG(status.st_mode);
    char *text = is_at_hand ? read_file(caller->file, LARGEST_SOURCE, &size, &error) : NULL, *rest = text;
    int found = 0, count = 0, last = last_line(survey, caller);
    for (int number = 1; rest && number <= last; number++) {
        const char *line = strsep(&rest, "\n");
        if (number >= caller->begin_line && has_call(line, name)) {
            found = number;
            count++;
        }
    }
    free(text);
    return count == 1 ? found : 0;
}

struct source_line find_source_line(const struct survey *survey, uint32_t path)
{
    uint32_t known = path;
    while (known != NO_ID && !has_source(region_at(survey, known)) &&
           profile_path_line(survey->profile, known).line <= 0)
        known = caller_of(survey, known);
    if (known == NO_ID)
        return (struct source_line){0};
    struct path_line measured = profile_path_line(survey->profile, known);
    if (measured.line > 0 && *measured.file)
        return (struct source_line){measured.file, measured.line};
    const struct region *region = region_at(survey, known);
    int line = known == path ? 0 : only_line_calling(survey, region, region_at(survey, path)->name);
    return (struct source_line){has_source(region) ? region->file : NULL, line ?: region->begin_line};
}
