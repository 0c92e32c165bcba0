#include "cli/cube/selection.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

#include "base/containers.h"
#include "base/patterns.h"

static bool take_number(const char **text, unsigned long *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    *number = strtoul(*text, &end, 10);
    *text = end;
    return true;
}

static bool parse_range(const char *text, unsigned long *first, unsigned long *last)
{
    if (!take_number(&text, first))
        return false;
    *last = *first;
    return !*text || (*text++ == '-' && take_number(&text, last) && !*text && *first <= *last);
}

bool select_ids(const char *word, size_t count, uint32_t **ids, struct error *error)
{
    unsigned long first = 0, last = count;
    if (strcmp(word, "all") != 0 && !parse_range(word, &first, &last))
        return failure(error, "the selection '%s' is not supported; see --help", word);
    for (size_t id = first; id <= last && id < count; id++)
        arrput(*ids, (uint32_t)id);
    return true;
}

static bool select_by_name(const char *word, const struct arithmetic *arithmetic, uint32_t **numbers,
                           struct error *error)
{
    char *expression = copy_text(strchr(word, '/') + 1);
    *strrchr(expression, '/') = '\0';
    regex_t pattern;
    int status = regcomp(&pattern, expression, REG_EXTENDED | REG_NOSUB);
    free(expression);
    if (status != 0) {
        regerror(status, &pattern, error->message, sizeof error->message);
        return failure_in(error, "%s", word);
    }
    for (uint32_t number = 0; number < arithmetic->values.path_count; number++)
        if (regexec(&pattern, path_region(arithmetic->profile, arithmetic->outline.paths_by_number[number])->name, 0,
                    NULL, 0) == 0)
            arrput(*numbers, number);
    regfree(&pattern);
    return true;
}

bool select_paths(const char *word, const struct arithmetic *arithmetic, uint32_t **numbers, struct error *error)
{
    if (MATCHES(word, "name=/*/"))
        return select_by_name(word, arithmetic, numbers, error);
    bool wants_leaves = strcmp(word, "leafs") == 0;
    char relation = '=';
    unsigned long level = 0;
    if (MATCHES(word, "level[<=>]*")) {
        const char *rest = word + strlen("level");
        relation = *rest++;
        if (!take_number(&rest, &level) || *rest)
            return failure(error, "the level in '%s' is not a whole number", word);
    } else if (!wants_leaves && strcmp(word, "roots") != 0) {
        return select_ids(word, arithmetic->values.path_count, numbers, error);
    }
    for (uint32_t number = 0; number < arithmetic->values.path_count; number++) {
        uint32_t path = arithmetic->outline.paths_by_number[number], depth = arithmetic->outline.depths[path];
        if (wants_leaves ? is_leaf(&arithmetic->outline, path)
                         : relation == (depth < level   ? '<'
                                        : depth > level ? '>'
                                                        : '='))
            arrput(*numbers, number);
    }
    return true;
}
