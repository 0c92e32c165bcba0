#include "format/filter_syntax.h"

#include <string.h>

#include "base/containers.h"
#include "base/printable.h"
#include "base/text.h"

enum keyword { FILES_BEGIN, FILES_END, REGIONS_BEGIN, REGIONS_END, EXCLUDE, INCLUDE, MANGLED, DEMANGLED, PATTERN };

static const char *const keywords[] = {"SCOREP_FILE_NAMES_BEGIN",
                                       "SCOREP_FILE_NAMES_END",
                                       "SCOREP_REGION_NAMES_BEGIN",
                                       "SCOREP_REGION_NAMES_END",
                                       "EXCLUDE",
                                       "INCLUDE",
                                       "MANGLED",
                                       "DEMANGLED"};

struct parser {
    enum { TOP_LEVEL, IN_FILES, IN_REGIONS } block;
    bool has_action;
    struct filter_rule rule;
    struct filter_rule **rules;
};

static enum keyword keyword_of(const char *token)
{
    enum keyword keyword = FILES_BEGIN;
    while (keyword < PATTERN && strcmp(token, keywords[keyword]) != 0)
        keyword++;
    return keyword;
}

/* False when the token cannot stand here. */
static bool take_token(struct parser *parser, const char *token)
{
    enum keyword keyword = keyword_of(token);
    switch (keyword) {
    case FILES_BEGIN:
    case REGIONS_BEGIN:
        if (parser->block != TOP_LEVEL)
            return false;
        parser->block = keyword == FILES_BEGIN ? IN_FILES : IN_REGIONS;
        return true;
    case FILES_END:
    case REGIONS_END:
        if (parser->block != (keyword == FILES_END ? IN_FILES : IN_REGIONS))
            return false;
        parser->block = TOP_LEVEL;
        parser->has_action = false;
        return true;
    case EXCLUDE:
    case INCLUDE:
        parser->rule.excludes = keyword == EXCLUDE;
        parser->rule.subject = parser->block == IN_FILES ? RULE_FILE : RULE_NAME;
        parser->has_action = parser->block != TOP_LEVEL;
        return parser->has_action;
    case MANGLED:
    case DEMANGLED:
        parser->rule.subject = keyword == MANGLED ? RULE_SYMBOL : RULE_NAME;
        return parser->block == IN_REGIONS && parser->has_action;
    default:
        parser->rule.pattern = token;
        arrput(*parser->rules, parser->rule);
        return parser->has_action;
    }
}

static bool reject_token(const struct parser *parser, const char *token, struct error *error)
{
    static const char *const expected[][2] = {
        [TOP_LEVEL] = {"SCOREP_REGION_NAMES_BEGIN or SCOREP_FILE_NAMES_BEGIN"},
        [IN_FILES] = {"EXCLUDE, INCLUDE or SCOREP_FILE_NAMES_END",
                      "a pattern, EXCLUDE, INCLUDE or SCOREP_FILE_NAMES_END"},
        [IN_REGIONS] = {"EXCLUDE, INCLUDE or SCOREP_REGION_NAMES_END",
                        "a pattern, EXCLUDE, INCLUDE or SCOREP_REGION_NAMES_END"},
    };
    char *shown = printable_copy(token);
    error_format(error, "unexpected '%.200s'; expected %s", shown, expected[parser->block][parser->has_action]);
    free(shown);
    return false;
}

/* The first of `set` that has no backslash before it, or the end. */
static char *find_unescaped(char *text, const char *set)
{
    char *at = text + strcspn(text, set);
    while (*at && at > text && at[-1] == '\\')
        at += 1 + strcspn(at + 1, set);
    return at;
}

static bool parse_line(struct parser *parser, char *line, struct error *error)
{
    *find_unescaped(line, "#") = '\0';
    while (*(line += strspn(line, " \t"))) {
        char *token = line, *end = find_unescaped(line, " \t");
        if (!*end && end[-1] == '\\')
            return failure(error, "a backslash cannot end a line; patterns simply go on in the next one");
        line = end + (*end != '\0');
        *end = '\0';
        if (!take_token(parser, token))
            return reject_token(parser, token, error);
    }
    return true;
}

bool filter_parse(const char *path, char *text, struct filter_rule **rules, struct error *error)
{
    struct parser parser = {.rules = rules, .rule.line = 1};
    for (char *line = text; *line; parser.rule.line++) {
        line = after_byte_order_mark(line); /* on any line, since filters get joined with cat */
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != '\0') + (*end == '\r' && end[1] == '\n');
        *end = '\0';
        if (!parse_line(&parser, line, error))
            return failure_in(error, "%s:%u", path, parser.rule.line);
        line = next;
    }
    return true;
}

char *filter_quote(const char *text)
{
    char *quoted = allocate(strlen(text) + 1, sizeof "[\\\\]"), *next = quoted;
    if (keyword_of(text) != PATTERN)
        *next++ = '\\';
    for (; *text; text++) {
        if (*text == '\\') { /* Doubled, it would still escape a blank or the end of the line. */
            next = stpcpy(next, "[\\\\]");
            continue;
        }
        if (strchr(" []*?!#", *text))
            *next++ = '\\';
        *next++ = *text;
    }
    return quoted;
}
