#include "format/selection.h"

#include <ctype.h>
#include <string.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/printable.h"
#include "base/text.h"

enum { LARGEST_FILE = 16 << 20 };

struct selection {
    struct {
        char *key;
        struct visit_range *value;
    } * regions;
};

static bool parse_range(const char *token, struct visit_range *range)
{
    char *end;
    range->first = range->last = strtoull(token, &end, 10);
    if (*end == ':' && isdigit((unsigned char)end[1]))
        range->last = strtoull(end + 1, &end, 10);
    return isdigit((unsigned char)*token) && *end == '\0' && range->first <= range->last;
}

static bool parse_line(struct selection *selection, char *line, struct error *error)
{
    static const char separators[] = " \t\r,";
    char *rest;
    line[strcspn(line, "#")] = '\0';
    const char *name = strtok_r(line, " \t\r", &rest), *token = name ? strtok_r(NULL, separators, &rest) : NULL;
    if (!name)
        return true;
    struct visit_range *ranges = shget(selection->regions, name), range = {0, UINT64_MAX};
    if (!token)
        arrput(ranges, range);
    for (; token && parse_range(token, &range); token = strtok_r(NULL, separators, &rest))
        arrput(ranges, range);
    shput(selection->regions, name, ranges);
    if (!token)
        return true;
    char *shown = printable_copy(token);
    error_format(error, "'%.200s' is neither a visit's number nor a range such as 3:5", shown);
    free(shown);
    return false;
}

struct selection *selection_read(const char *path, struct error *error)
{
    size_t size;
    char *text = read_file(path, LARGEST_FILE, &size, error);
    if (!text)
        return NULL;
    char *rest = after_byte_order_mark(text);
    struct selection *selection = allocate(1, sizeof *selection);
    sh_new_arena(selection->regions);
    bool is_valid = strlen(text) == size || failure(error, "%s is not a text file in UTF-8", path);
    for (int number = 1; rest && is_valid; number++)
        is_valid = parse_line(selection, strsep(&rest, "\n"), error) || failure_in(error, "%s:%d", path, number);
    free(text);
    if (is_valid)
        return selection;
    selection_free(selection);
    return NULL;
}

void selection_free(struct selection *selection)
{
    for (ptrdiff_t i = 0; i < shlen(selection->regions); i++)
        arrfree(selection->regions[i].value);
    shfree(selection->regions);
    free(selection);
}

const struct visit_range *selection_find(struct selection *selection, const char *region)
{
    return shget(selection->regions, region);
}
