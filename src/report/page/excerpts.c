#include "report/page/excerpts.h"

#include <string.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "base/text.h"
#include "report/json_values.h"
#include "report/page/sites.h"

enum { LINES_BEFORE = 5, LINES_AFTER = 12, LONGEST_LINE = 200, TAB_WIDTH = 8, LARGEST_FILE = 32 << 20 };

/* An experiment may come from anyone and name any file, and the page is made to be passed on. */
static bool is_source_file(const char *path)
{
    struct stat status;
    return MATCHES(path, "*.[cChHfF]", "*.[ch]pp", "*.[ch]xx", "*.[ch]++", "*.cc", "*.hh", "*.[it]pp", "*.tcc",
                   "*.in[cl]", "*.[fF][0-9][0-9]", "*.for", "*.FOR", "*.fpp", "*.FPP", "*.ftn", "*.cu", "*.cuh",
                   "*.cuf", "*.hip", "*.py") &&
           lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* NULL if it is no source file, after following links. */
static char *read_source(const char *name)
{
    char *path = realpath(name, NULL);
    size_t size;
    struct error error;
    char *text = path && is_source_file(path) ? read_file(path, LARGEST_FILE, &size, &error) : NULL;
    free(path);
    return text;
}

static json_t *shown_line(const char *line)
{
    char expanded[LONGEST_LINE + TAB_WIDTH + sizeof "…"];
    size_t length = 0;
    for (; *line && *line != '\r' && length < LONGEST_LINE; line++)
        do
            expanded[length++] = *line == '\t' ? ' ' : *line;
        while (*line == '\t' && length % TAB_WIDTH);
    snprintf(expanded + length, sizeof expanded - length, "%s", *line && *line != '\r' ? "…" : "");
    return json_text(expanded);
}

/* NULL if the file is not at hand, or lacks that line. */
static json_t *read_excerpt(const char *file, json_int_t line)
{
    char *text = read_source(file);
    if (!text)
        return NULL;
    char *rest = after_byte_order_mark(text);
    json_int_t first = line > LINES_BEFORE ? line - LINES_BEFORE : 1, number = 1;
    json_t *lines = json_array();
    for (; rest && *rest && number <= line + LINES_AFTER; number++) {
        const char *next = strsep(&rest, "\n");
        if (number >= first)
            json_array_append_new(lines, shown_line(next));
    }
    free(text);
    json_t *excerpt = number > line ? json_pack("{s:I, s:O}", "first", first, "lines", lines) : NULL;
    json_decref(lines);
    return excerpt;
}

void add_excerpts(struct document *document, const struct report *report)
{
    if (!report->with_source)
        return;
    json_t **sites = sites_of_findings(report->diagnosis), *excerpts = json_object();
    for_each (site, sites) {
        const char *file = json_string_value(json_object_get(*site, "file"));
        json_int_t line = json_integer_value(json_object_get(*site, "line"));
        if (!file || line <= 0)
            continue;
        char *place = format_text("%s:%" JSON_INTEGER_FORMAT, file, line);
        json_t *excerpt = json_object_get(excerpts, place) ? NULL : read_excerpt(file, line);
        if (excerpt)
            json_object_set_new(excerpts, place, excerpt);
        free(place);
    }
    if (json_object_size(excerpts))
        document_add_json(document, "excerpts", json_incref(excerpts));
    json_decref(excerpts);
    arrfree(sites);
}
