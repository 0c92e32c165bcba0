#include "report/score/filter_proposal.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/containers.h"
#include "base/string_pool.h"
#include "format/filter_syntax.h"
#include "format/signature.h"
#include "report/score/score_table.h"

/* Regions with the same symbol, such as static functions in two files. A rule takes all of them or none. */
struct namesakes {
    struct score_row sum;
    bool has_other_type;
    uint32_t *rows; /* growable array */
};

static bool parse_number(const char *key, const char *text, double largest, double *number, struct error *error)
{
    char *end;
    *number = strtod(text, &end);
    if (end != text && !*end && *number >= 0 && *number <= largest)
        return true;
    return failure(error, "-g %s=%s: the value must be a number %s", key, text,
                   isinf(largest) ? "that is not negative" : "from 0 to 100");
}

static bool parse_limit(struct proposal_limits *limits, char *item, struct error *error)
{
    char *value = item;
    const char *key = strsep(&value, "=");
    if (!value && strcmp(key, "all") == 0) {
        limits->takes_all = true;
        return true;
    }
    if (value && strcmp(key, "bufferpercent") == 0)
        return parse_number(key, value, 100, &limits->buffer_percent, error);
    if (value && strcmp(key, "bufferabsolute") == 0)
        return parse_number(key, value, INFINITY, &limits->buffer_mebibytes, error);
    if (value && strcmp(key, "timepervisit") == 0)
        return parse_number(key, value, INFINITY, &limits->microseconds_per_visit, error);
    if (value && strcmp(key, "visits") == 0)
        return parse_number(key, value, INFINITY, &limits->visits, error);
    if (value && strcmp(key, "type") == 0) {
        limits->takes_usr = strcmp(value, "usr") == 0 || strcmp(value, "both") == 0;
        limits->takes_com = strcmp(value, "com") == 0 || strcmp(value, "both") == 0;
        return limits->takes_usr || limits->takes_com ||
               failure(error, "-g type=%s: the type must be usr, com or both", value);
    }
    return failure(error, "-g %s: expected all, bufferpercent=, bufferabsolute=, timepervisit=, visits= or type=", key);
}

bool proposal_limits_parse(struct proposal_limits *limits, const char *list, struct error *error)
{
    char *copy = allocate(strlen(list) + 1, 1), *rest = copy;
    for (char *next = copy; *list; list++)
        if (*list != ' ')
            *next++ = (char)tolower((unsigned char)*list);
    bool parsed = true;
    for (char *item; parsed && (item = strsep(&rest, ","));)
        parsed = !*item || parse_limit(limits, item, error);
    free(copy);
    return parsed;
}

/* A growable array, in the order of the rows. */
static struct namesakes *group_by_symbol(const struct score *score, const struct proposal_limits *limits)
{
    struct namesakes *groups = NULL;
    struct string_pool symbols = {0};
    for_each (row, score->regions) {
        if (!row->is_filterable)
            continue;
        char *symbol = canonical_symbol(symbol_of(row->region));
        uint32_t id = string_pool_id(&symbols, symbol);
        free(symbol);
        while (id >= arrlenu(groups))
            arrput(groups, (struct namesakes){0});
        struct namesakes *group = &groups[id];
        arrput(group->rows, (uint32_t)(row - score->regions));
        group->has_other_type |=
            !(row->type == SCORE_USR && limits->takes_usr) && !(row->type == SCORE_COM && limits->takes_com);
        group->sum.is_removed |= row->is_removed;
        group->sum.max_bytes += row->max_bytes;
        group->sum.visits += row->visits;
        group->sum.time += row->time;
    }
    string_pool_free(&symbols);
    return groups;
}

static bool is_within_limits(const struct namesakes *group, const struct score *score,
                             const struct proposal_limits *limits)
{
    double bytes = (double)group->sum.max_bytes;
    return limits->takes_all ||
           (!group->has_other_type &&
            bytes * 100 >= limits->buffer_percent * (double)score->filtered_types[SCORE_ALL].max_bytes &&
            bytes >= limits->buffer_mebibytes * (1 << 20) && (double)group->sum.visits >= limits->visits &&
            microseconds_per_visit(&group->sum) <= limits->microseconds_per_visit);
}

static size_t write_entry(const struct namesakes *group, const struct score *score, FILE *stream)
{
    const struct region *region = score->regions[group->rows[0]].region;
    for_each (id, group->rows) {
        const struct score_row *row = &score->regions[*id];
        fprintf(stream,
                "    # type=%s max_buf=%s visits=%s, time=%.2fs, time/visit=%.2fus\n    # name='%s'\n    # file='%s'\n",
                score_types[row->type].name, with_commas(row->max_bytes).text, with_commas(row->visits).text, row->time,
                microseconds_per_visit(row), row->region->name, row->region->file);
    }
    char *pattern = filter_quote(symbol_of(region));
    fprintf(stream, "    MANGLED %s\n\n", pattern);
    free(pattern);
    return arrlenu(group->rows);
}

static void write_heading(const struct proposal_limits *limits, FILE *stream)
{
    if (limits->takes_all)
        fputs("# Excludes every region that can be filtered. Delete the entries of those that you want to see.\n",
              stream);
    else
        fprintf(
            stream,
            "# Excludes regions that are short and often called. Delete the entries of those that you want to see.\n"
            "# Chosen by scorep-score -g bufferpercent=%g,bufferabsolute=%g,timepervisit=%g,visits=%g,type=%s\n",
            limits->buffer_percent, limits->buffer_mebibytes, limits->microseconds_per_visit, limits->visits,
            !limits->takes_com  ? "usr"
            : limits->takes_usr ? "both"
                                : "com");
    fputs("SCOREP_REGION_NAMES_BEGIN\n  EXCLUDE\n", stream);
}

size_t proposal_write(const struct score *score, const struct proposal_limits *limits, FILE *stream)
{
    struct namesakes *groups = group_by_symbol(score, limits);
    size_t count = 0;
    write_heading(limits, stream);
    for_each (group, groups)
        if (!group->sum.is_removed && is_within_limits(group, score, limits))
            count += write_entry(group, score, stream);
    if (score->has_filter)
        fputs("    # Regions that the filter given with -f removes:\n\n", stream);
    for_each (group, groups) {
        if (group->sum.is_removed)
            count += write_entry(group, score, stream);
        arrfree(group->rows);
    }
    fputs("SCOREP_REGION_NAMES_END\n", stream);
    arrfree(groups);
    return count;
}
