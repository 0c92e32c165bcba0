/* Score-P's filter files: rules that exclude regions by name or by source file. Not thread-safe. */
#pragma once

#include "base/error.h"

struct filter;

enum filter_verdict {
    FILTER_SILENT,   /* kept, though no rule asks for it in particular */
    FILTER_INCLUDES, /* kept because of an INCLUDE pattern other than a lone `*` */
    FILTER_EXCLUDES,
};

/* What --instrument-filter cannot say by removing hooks, it says in this section of the object file: for each function
 * a NUL, '+' if it is included or '-' if excluded, the mangled name, and a NUL. */
#define FILTER_VERDICTS_SECTION ".partitur_verdicts"

/* A syntax error names the file, line and token. */
struct filter *filter_read(const char *path, struct error *error);
void filter_free(struct filter *filter);

/* `mangled_name` and `file` may be empty. Notes each rule that matches, whether or not it decides. */
enum filter_verdict filter_apply(struct filter *filter, const char *name, const char *mangled_name, const char *file);

size_t filter_rule_count(const struct filter *filter);

/* One byte for each rule, non-zero once it has matched. Processes combine theirs with a bitwise or. */
uint8_t *filter_matched_rules(struct filter *filter);

/* Prints the rules that have matched nothing, with file and line; a long list is cut short with a count. */
void filter_report_unmatched(const struct filter *filter);
