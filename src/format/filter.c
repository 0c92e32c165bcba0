#include "format/filter.h"

#include <fnmatch.h>
#include <locale.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/printable.h"
#include "format/filter_syntax.h"
#include "format/signature.h"

enum { LARGEST_FILE = 256 << 20, REPORTED_RULES = 10 };

/* A rule made ready for matching. */
struct matcher {
    char *pattern;
    char *fragment;             /* plain text that every direct match contains */
    struct signature signature; /* NULL text unless the pattern is one */
    uint32_t next;              /* rule with the same key, or NO_ID */
};

struct keyed_rule {
    char *key;
    uint32_t value;
};

struct filter {
    char *path, *text;
    struct filter_rule *rules; /* growable array */
    struct matcher *matchers;
    uint8_t *matched;
    /* Most rules can match one name only, and are found by it. The others are tried in turn. */
    struct keyed_rule *by_text[RULE_SUBJECT_COUNT], *by_function_name;
    uint32_t *unkeyed; /* growable array */
    locale_t plain_locale;
};

/* The texts are spelled as a profile spells them, so that a measurement and scorep-score see the same. */
struct candidate {
    char *texts[RULE_SUBJECT_COUNT];
    struct signature function;
    /* For files and for regions, one more than the id of the last rule that matched. */
    struct {
        size_t exclusion, inclusion, particular_inclusion;
    } last[2];
};

/* The longest run of plain characters, to be freed. */
static char *plain_fragment(const char *pattern, bool *is_whole)
{
    char *run = allocate(strlen(pattern) + 1, 1);
    size_t length = 0, best_start = 0, best_length = 0, start = 0;
    *is_whole = true;
    for (const char *at = pattern; *at; at++) {
        if (*at == '*' || *at == '?' || *at == '[') {
            *is_whole = false;
            start = length;
            if (*at == '[')
                break;
            continue;
        }
        at += *at == '\\' && at[1];
        run[length++] = *at;
        if (length - start > best_length) {
            best_start = start;
            best_length = length - start;
        }
    }
    memmove(run, run + best_start, best_length);
    run[best_length] = '\0';
    return run;
}

/* Spells unprintable bytes as names have them, with the backslash escaped. */
static char *printable_pattern(const char *pattern)
{
    char *result = allocate(strlen(pattern) + 1, SPELLED_BYTE_SIZE + 1), *next = result;
    for (const char *end = pattern + strlen(pattern);; next += SPELLED_BYTE_SIZE) {
        size_t span = printable_span(pattern, (size_t)(end - pattern));
        next = mempcpy(next, pattern, span);
        pattern += span;
        if (pattern == end)
            return reallocate(result, (size_t)(next - result) + 1);
        if (next == result || next[-1] != '\\')
            *next++ = '\\';
        spell_byte(*pattern++, next);
    }
}

static void add_key(struct filter *filter, struct keyed_rule **map, const char *key, uint32_t id)
{
    if (!*map) {
        sh_new_arena(*map);
        shdefault(*map, NO_ID);
    }
    filter->matchers[id].next = shget(*map, key);
    shput(*map, key, id);
}

static void prepare_rule(struct filter *filter, uint32_t id)
{
    struct matcher *matcher = &filter->matchers[id];
    enum rule_subject subject = filter->rules[id].subject;
    bool is_plain, name_is_plain = false;
    matcher->pattern = printable_pattern(filter->rules[id].pattern);
    matcher->fragment = plain_fragment(matcher->pattern, &is_plain);

    char *key = NULL;
    if (subject == RULE_NAME && signature_of_pattern(&matcher->signature, matcher->pattern)) {
        key = plain_fragment(matcher->signature.name, &name_is_plain);
        if (name_is_plain && !matcher->signature.is_guess)
            add_key(filter, &filter->by_function_name, key, id);
        else
            arrput(filter->unkeyed, id);
    } else if (is_plain) {
        key = (subject == RULE_SYMBOL ? canonical_symbol : copy_text)(matcher->fragment);
        add_key(filter, &filter->by_text[subject], key, id);
    } else {
        arrput(filter->unkeyed, id);
    }
    free(key);
}

struct filter *filter_read(const char *path, struct error *error)
{
    size_t size;
    char *text = read_file(path, LARGEST_FILE, &size, error);
    if (!text)
        return NULL;
    struct filter *filter = allocate(1, sizeof *filter);
    *filter = (struct filter){.path = copy_text(path), .text = text};
    bool is_text = strlen(text) == size ||
                   failure(error, "%s is not a filter file: it holds NUL bytes. Save it as ASCII or UTF-8 text.", path);
    if (!is_text || !filter_parse(path, text, &filter->rules, error)) {
        filter_free(filter);
        return NULL;
    }
    filter->plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
    filter->matchers = allocate(arrlenu(filter->rules), sizeof *filter->matchers);
    filter->matched = allocate(arrlenu(filter->rules), sizeof *filter->matched);
    for (uint32_t id = 0; id < arrlenu(filter->rules); id++)
        prepare_rule(filter, id);
    return filter;
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    for (size_t id = 0; filter->matchers && id < arrlenu(filter->rules); id++) {
        free(filter->matchers[id].pattern);
        free(filter->matchers[id].fragment);
        signature_free(&filter->matchers[id].signature);
    }
    for (size_t subject = 0; subject < RULE_SUBJECT_COUNT; subject++)
        shfree(filter->by_text[subject]);
    shfree(filter->by_function_name);
    arrfree(filter->unkeyed);
    arrfree(filter->rules);
    if (filter->plain_locale)
        freelocale(filter->plain_locale);
    free(filter->matchers);
    free(filter->matched);
    free(filter->text);
    free(filter->path);
    free(filter);
}

static void note_match(struct filter *filter, struct candidate *candidate, uint32_t id)
{
    const struct filter_rule *rule = &filter->rules[id];
    __auto_type last = &candidate->last[rule->subject != RULE_FILE];
    size_t *place = rule->excludes                    ? &last->exclusion
                    : strcmp(rule->pattern, "*") == 0 ? &last->inclusion
                                                      : &last->particular_inclusion;
    if (*place <= id)
        *place = (size_t)id + 1;
    filter->matched[id] = 1;
}

static bool matches_text(const struct matcher *matcher, const char *text)
{
    return strstr(text, matcher->fragment) && fnmatch(matcher->pattern, text, 0) == 0;
}

static bool matches(const struct filter *filter, uint32_t id, const struct candidate *candidate)
{
    const struct matcher *matcher = &filter->matchers[id];
    const struct signature *function = &candidate->function;
    enum rule_subject subject = filter->rules[id].subject;
    if (matches_text(matcher, candidate->texts[subject]))
        return true;
    if (subject != RULE_NAME)
        return false;
    if (matcher->signature.text)
        return fnmatch(matcher->signature.name, function->name, 0) == 0 &&
               signature_may_agree(&matcher->signature, function);

    /* Score-P has named the procedures of Fortran modules both with and without the module. */
    const char *procedure = strstr(candidate->texts[RULE_SYMBOL], "_MOD_");
    if (procedure && *candidate->texts[RULE_SYMBOL] == '_' && !function->parameters.start)
        return matches_text(matcher, procedure + strlen("_MOD_"));
    return function->parameters.start && matches_text(matcher, function->name);
}

static uint32_t first_rule(struct keyed_rule *map, const char *key)
{
    return map ? shget(map, key) : NO_ID;
}

static void note_plain_rules(struct filter *filter, struct candidate *candidate, enum rule_subject subject,
                             const char *text)
{
    for (uint32_t id = first_rule(filter->by_text[subject], text); id != NO_ID; id = filter->matchers[id].next)
        note_match(filter, candidate, id);
}

static void note_matches(struct filter *filter, struct candidate *candidate)
{
    char *symbol = canonical_symbol(candidate->texts[RULE_SYMBOL]);
    note_plain_rules(filter, candidate, RULE_FILE, candidate->texts[RULE_FILE]);
    note_plain_rules(filter, candidate, RULE_NAME, candidate->texts[RULE_NAME]);
    note_plain_rules(filter, candidate, RULE_SYMBOL, symbol);
    free(symbol);

    /* A bare name may leave out namespaces, classes and modules. A user's region "solve phase" has no such name. */
    const struct signature *function = &candidate->function;
    if (function->parameters.start || !function->has_return_type) {
        note_plain_rules(filter, candidate, RULE_NAME, function->name);
        for (const char *colons = function->name; (colons = strstr(colons, "::")); colons += 2)
            note_plain_rules(filter, candidate, RULE_NAME, colons + 2);
    }

    for (uint32_t id = first_rule(filter->by_function_name, function->name); id != NO_ID;
         id = filter->matchers[id].next)
        if (matches(filter, id, candidate))
            note_match(filter, candidate, id);
    for_each (id, filter->unkeyed)
        if (matches(filter, *id, candidate))
            note_match(filter, candidate, *id);
}

enum filter_verdict filter_apply(struct filter *filter, const char *name, const char *mangled_name, const char *file)
{
    struct candidate candidate = {.texts = {[RULE_FILE] = printable_copy(file),
                                            [RULE_NAME] = printable_copy(name),
                                            [RULE_SYMBOL] = printable_copy(*mangled_name ? mangled_name : name)}};
    signature_of_function(&candidate.function, candidate.texts[RULE_NAME]);
    locale_t users_locale = uselocale(filter->plain_locale);
    note_matches(filter, &candidate);
    uselocale(users_locale);
    signature_free(&candidate.function);
    for (size_t subject = 0; subject < RULE_SUBJECT_COUNT; subject++)
        free(candidate.texts[subject]);

    enum filter_verdict verdict = FILTER_SILENT;
    for (size_t list = 0; list < COUNT_OF(candidate.last); list++) {
        if (candidate.last[list].particular_inclusion > candidate.last[list].exclusion)
            verdict = FILTER_INCLUDES;
        else if (candidate.last[list].exclusion > candidate.last[list].inclusion)
            return FILTER_EXCLUDES;
    }
    return verdict;
}

size_t filter_rule_count(const struct filter *filter)
{
    return arrlenu(filter->rules);
}

uint8_t *filter_matched_rules(struct filter *filter)
{
    return filter->matched;
}

void filter_report_unmatched(const struct filter *filter)
{
    size_t count = 0;
    for (size_t id = 0; id < arrlenu(filter->rules); id++)
        if (!filter->matched[id] && ++count <= REPORTED_RULES)
            print_diagnostic("%s:%u: '%.300s' matched nothing", filter->path, filter->rules[id].line,
                             filter->matchers[id].pattern);
    if (count > REPORTED_RULES)
        print_diagnostic("%s: %zu more rules matched nothing", filter->path, count - REPORTED_RULES);
}
