#include "format/dropped_filter.h"

#include "base/containers.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/printable.h"
#include "format/filter_syntax.h"
#include "format/signature.h"
#include "model/dropping.h"

static uint32_t symbol_id(struct string_pool *symbols, const struct region *region)
{
    char *symbol = canonical_symbol(region->mangled_name);
    uint32_t id = string_pool_id(symbols, symbol);
    free(symbol);
    return id;
}

void drop_namesakes(struct definitions *definitions)
{
    struct string_pool symbols = {0};
    for_each (region, definitions->regions)
        if (region->is_dropped)
            symbol_id(&symbols, region);
    uint32_t dropped_symbols = string_pool_count(&symbols);
    for_each (region, definitions->regions)
        if (dropped_symbols && region->paradigm == PARADIGM_COMPILER)
            region->is_dropped = symbol_id(&symbols, region) < dropped_symbols;
    string_pool_free(&symbols);
}

/* A filter may end in the middle of a block. */
static const char *missing_end(const char *filter)
{
    static const char *const ends[] = {"SCOREP_REGION_NAMES_END\n", "SCOREP_FILE_NAMES_END\n"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        char *text = format_text("%s\n%s", filter, ends[i]);
        struct filter_rule *rules = NULL;
        bool fits = filter_parse("", text, &rules, &(struct error){0});
        arrfree(rules);
        free(text);
        if (fits)
            return ends[i];
    }
    return "";
}

static void copy_user_filter(const char *directory, FILE *stream)
{
    char *path = format_text("%s/" USER_FILTER_FILE, directory);
    char *filter = read_file(path, SIZE_MAX, &(size_t){0}, &(struct error){0});
    if (filter)
        fprintf(stream, "%s\n%s\n", filter, missing_end(filter));
    free(filter);
    free(path);
}

static void write_rule(const struct region *region, FILE *stream)
{
    char *symbol = printable_copy(region->mangled_name), *pattern = filter_quote(symbol);
    char *name = printable_copy(region->name);
    fprintf(stream, "    %s # %s\n", pattern, name);
    free(name);
    free(pattern);
    free(symbol);
}

bool write_dropped_filter(const char *directory, const struct definitions *definitions, struct error *error)
{
    if (count_dropped_functions(definitions) == 0)
        return true;
    char *path = format_text("%s/" DROPPED_FILTER_FILE, directory);
    struct output_file file;
    bool is_open = output_open(&file, path, error);
    free(path);
    if (!is_open)
        return false;
    copy_user_filter(directory, file.stream);
    fputs("# Dropped to keep to the overhead budget. Their time counts as their callers'.\n", file.stream);
    fputs("SCOREP_REGION_NAMES_BEGIN\n  EXCLUDE MANGLED\n", file.stream);
    for_each (region, definitions->regions)
        if (region->is_dropped)
            write_rule(region, file.stream);
    fputs("SCOREP_REGION_NAMES_END\n", file.stream);
    return output_commit(&file, error);
}
