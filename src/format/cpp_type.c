#include "format/cpp_type.h"

#include <stdlib.h>

/* What can be compared of a type, whatever the order of its words. */
struct shape {
    unsigned builtin;      /* the sum of the words' weights; 0 for a class or typedef */
    struct span name;      /* without namespaces */
    struct span arguments; /* of a template; NULL start otherwise */
    unsigned pointers;
    bool is_reference, is_const, has_star, is_function;
};

const char *find_outside_brackets(struct span span, const char *set)
{
    size_t depth = 0;
    for (const char *at = span.start; at < span.end; at++) {
        if (depth == 0 && strchr(set, *at))
            return at;
        if (*at == '<' || *at == '(' || *at == '{')
            depth++;
        else if (depth > 0 && (*at == '>' || *at == ')' || *at == '}'))
            depth--;
    }
    return span.end;
}

bool take_item(struct span *list, struct span *item)
{
    while (list->start < list->end && (*list->start == ' ' || *list->start == '?'))
        list->start++;
    if (list->start == list->end)
        return false;
    *item = (struct span){list->start, find_outside_brackets(*list, ",;")};
    list->start = item->end + (item->end < list->end);
    return true;
}

enum { INTEGER = 1, LONG = 2, UNSIGNED = 8 };

/* Weights are such that two spellings of a type have the same sum, once INTEGER is set in both. */
static unsigned builtin_weight(struct span word)
{
    static const struct {
        const char *word;
        unsigned weight;
    } words[] = {
        {"int", INTEGER}, {"signed", INTEGER}, {"long", LONG}, {"unsigned", UNSIGNED}, {"size_t", LONG + UNSIGNED},
        {"short", 16},    {"char", 32},        {"float", 64},  {"double", 128},        {"bool", 256},
        {"void", 512}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (span_is(word, words[i].word))
            return words[i].weight;
    return 0;
}

bool is_builtin_type_word(struct span word)
{
    return builtin_weight(word) != 0;
}

static void add_word(struct shape *shape, struct span word)
{
    unsigned weight = builtin_weight(word);
    if (weight) {
        shape->builtin = (shape->builtin + (weight & ~(unsigned)INTEGER)) | INTEGER;
    } else if (span_is(word, "const")) {
        shape->is_const = true;
    } else if (!span_is(word, "volatile") && !span_is(word, "__restrict__") && !span_is(word, "restrict")) {
        shape->name = word;
        shape->arguments = (struct span){0};
    }
}

static struct shape shape_of(struct span type, bool is_pattern)
{
    struct shape shape = {.name = {type.start, type.start}};
    for (const char *at = type.start; at < type.end; at++) {
        if (is_identifier_character(*at)) {
            const char *start = at;
            while (at + 1 < type.end && is_identifier_character(at[1]))
                at++;
            add_word(&shape, (struct span){start, at + 1});
        } else if (*at == '<' || *at == '(') {
            struct span inner = {at + 1, find_outside_brackets((struct span){at + 1, type.end}, ">)")};
            shape.is_function |= *at == '(' && !span_is(inner, "anonymous namespace");
            if (*at == '<')
                shape.arguments = inner;
            at = inner.end - (inner.end == type.end);
        } else if (*at == '*' && is_pattern && (at == type.start || at[-1] != '\\')) {
            shape.has_star = true;
        } else {
            shape.pointers += *at == '*';
            shape.is_reference |= *at == '&';
        }
    }
    return shape;
}

static bool ends_with(struct span span, const char *suffix)
{
    return (size_t)(span.end - span.start) >= strlen(suffix) &&
           span_is((struct span){span.end - strlen(suffix), span.end}, suffix);
}

static bool have_same_name(const struct shape *pattern, const struct shape *type)
{
    size_t length = (size_t)(pattern->name.end - pattern->name.start),
           other = (size_t)(type->name.end - type->name.start);
    return (length == other || (pattern->has_star && length < other)) &&
           memcmp(pattern->name.start, type->name.start, length) == 0;
}

/* Two different names of plain classes are taken for two classes. */
static bool may_be_alias(const struct shape *pattern, const struct shape *type)
{
    return type->builtin || type->arguments.start || type->pointers > pattern->pointers ||
           ends_with(pattern->name, "_t") || ends_with(pattern->name, "ype");
}

static bool shapes_may_agree(const struct shape *pattern, const struct shape *type, bool in_template)
{
    if (pattern->is_function || type->is_function)
        return type->is_function && (pattern->is_function || !pattern->builtin);
    bool is_exact = pattern->builtin || pattern->arguments.start || have_same_name(pattern, type);
    if (is_exact && !pattern->has_star ? pattern->pointers != type->pointers : pattern->pointers > type->pointers)
        return false;
    if (pattern->is_reference != type->is_reference && (pattern->is_reference || !(pattern->has_star || in_template)))
        return false;
    if (pattern->is_reference && pattern->is_const != type->is_const && (pattern->is_const || is_exact))
        return false;
    if (pattern->builtin)
        return pattern->builtin == type->builtin;
    if (have_same_name(pattern, type))
        return true;
    if (pattern->arguments.start)
        return type->arguments.start && in_template;
    bool is_number = *pattern->name.start >= '0' && *pattern->name.start <= '9';
    if (is_number) /* The demangler adds a suffix, as in 3ul. */
        return strtoull(pattern->name.start, NULL, 10) == strtoull(type->name.start, NULL, 10);
    return in_template || may_be_alias(pattern, type);
}

bool types_may_agree(struct span pattern, struct span type, bool in_template)
{
    /* Of a template, only the first argument is followed: GCC leaves out the default ones. */
    for (;;) {
        struct shape wanted = shape_of(pattern, true), found = shape_of(type, false);
        if (*pattern.start == '*')
            return true;
        if (!shapes_may_agree(&wanted, &found, in_template))
            return false;
        if (wanted.is_function || !take_item(&wanted.arguments, &pattern) || !take_item(&found.arguments, &type))
            return true;
    }
}
