#include "format/signature.h"

#include <sys/param.h>

#include "base/memory.h"
#include "base/text.h"

#define OPERATOR "operator"

/* Spells blanks and the anonymous namespace in one way, and drops ABI tags. */
static char *normalize(const char *text, bool is_pattern)
{
    static const char demangled[] = "(anonymous namespace)", printed[] = "{anonymous}";
    char *copy = allocate(strlen(text) + 1, 1), *next = copy;
    while (*text) {
        if (starts_with(text, demangled)) {
            next = stpcpy(next, printed);
            text += strlen(demangled);
        } else if (starts_with(text, "[abi:") && strchr(text, ']')) {
            text = strchr(text, ']') + 1;
        } else if (is_pattern && *text == '\\' && text[1]) {
            if (strchr("*?[\\", text[1]))
                *next++ = '\\';
            *next++ = text[1];
            text += 2;
        } else {
            *next++ = *text++;
        }
    }
    return copy;
}

/* Where the parameters of an operator start, if one is named at `at`: its sign must not count as a bracket. */
static const char *skip_operator(const char *text, const char *at)
{
    if (!starts_with(at, OPERATOR) || (at > text && is_identifier_character(at[-1])) ||
        is_identifier_character(at[strlen(OPERATOR)]))
        return NULL;
    at += strlen(OPERATOR);
    return strchrnul(starts_with(at, "()") ? at + 2 : at, '(');
}

/* Whether the text before a wildcard is surely a return type. */
static bool is_return_type(struct span before)
{
    struct span word = {before.end, before.end};
    while (word.start > before.start && is_identifier_character(word.start[-1]))
        word.start--;
    if (word.start == word.end)
        return before.end > before.start && strchr("&*", before.end[-1]);
    bool is_whole = word.start == before.start || word.start[-1] != ':' || span_is(word, "size_t");
    return (is_whole && (is_builtin_type_word(word) || span_is(word, "static") || span_is(word, "virtual") ||
                         span_is(word, "const"))) ||
           (word.end - word.start > 2 && starts_with(word.end - 2, "_t"));
}

/* Finds the name: it follows the last blank outside brackets, and ends at the parameters. */
static void find_head(struct signature *signature, bool is_pattern)
{
    const char *text = signature->text, *end = text + strlen(text), *at = text;
    bool looks_typed =
        strchr(text, '(') && ((*text >= 'A' && *text <= 'Z') || starts_with(text, "std::") || strstr(text, ",?"));
    signature->head.start = text;
    while (at < end) {
        const char *parameters = skip_operator(text, at);
        if (starts_with(at, "decltype (") || starts_with(at, "decltype(")) {
            at = find_outside_brackets((struct span){strchr(at, '(') + 1, end}, ")");
        } else if (parameters || *at == '(') {
            at = parameters ? parameters : at;
            const char *closing = find_outside_brackets((struct span){at + (at < end), end}, ")");
            if (closing == end || !starts_with(closing, ")::"))
                break;
            at = closing; /* A function that encloses this one. */
        } else if (*at == '<' || *at == '{') {
            at = find_outside_brackets((struct span){at + 1, end}, ">}");
        } else if (*at == '\\') {
            at++;
        } else if (*at == ' ' || (is_pattern && (*at == '?' || *at == '*'))) {
            bool is_sure = *at == ' ' || (is_return_type((struct span){text, at}) && !(*at == '*' && at[-1] == '*'));
            if (is_sure || (*at == '?' && looks_typed)) {
                signature->head.start = at + (*at != '*');
                signature->has_return_type = true;
                signature->is_guess = !is_sure || *text == '*';
            }
        }
        at += at < end;
    }
    signature->head.end = at;
}

/* An operator's sign is copied whole, but not the template arguments after it. */
static char *without_template_arguments(struct span head)
{
    char *name = allocate((size_t)(head.end - head.start) + 1, 1), *next = name;
    for (const char *at = head.start; at < head.end; at++) {
        if (skip_operator(head.start, at)) {
            size_t length = strlen(OPERATOR);
            length += strspn(at + length, "<>=-");
            next = mempcpy(next, at, length);
            at += length - 1;
        } else if (*at == '<') {
            next -= next > name && next[-1] == ' ';
            at = find_outside_brackets((struct span){at + 1, head.end - 1}, ">");
        } else {
            *next++ = *at;
        }
    }
    *next = '\0';
    return name;
}

/* False when the parameter list does not end. */
static bool parse(struct signature *signature, const char *text, bool is_pattern)
{
    *signature = (struct signature){.text = normalize(text, is_pattern)};
    find_head(signature, is_pattern);
    signature->name = without_template_arguments(signature->head);
    const char *opening = signature->head.end, *end = opening + strlen(opening);
    if (opening == end)
        return true;
    const char *closing = find_outside_brackets((struct span){opening + 1, end}, ")");
    signature->parameters = (struct span){opening + 1, closing};
    signature->has_open_end = is_pattern && end[-1] == '*';
    const char *qualifier = strstr(closing, "const"), *with = strstr(closing, "with");
    signature->is_const = qualifier && (!with || qualifier < with);
    if (with)
        signature->bindings = (struct span){with + strlen("with"), end - (end[-1] == ']')};
    return closing < end || signature->has_open_end;
}

void signature_of_function(struct signature *signature, const char *name)
{
    parse(signature, name, false);
}

bool signature_of_pattern(struct signature *signature, const char *pattern)
{
    bool is_complete = parse(signature, pattern, true);
    const char *colon = strrchr(signature->name, ':'), *own_name = colon ? colon + 1 : signature->name;
    bool names_a_function = own_name[strspn(own_name, "*?")] != '\0';
    if (is_complete && (signature->has_return_type ? names_a_function : signature->parameters.start != NULL))
        return true;
    signature_free(signature);
    return false;
}

static bool has_star(struct span span)
{
    for (const char *at = span.start; at < span.end; at++)
        if (*at == '\\')
            at++;
        else if (*at == '*')
            return true;
    return false;
}

static bool parameters_may_agree(const struct signature *pattern, const struct signature *function)
{
    struct span wanted = pattern->parameters, found = function->parameters, wanted_type, found_type;
    bool in_template = pattern->bindings.start ||
                       memchr(function->head.start, '<', (size_t)(function->head.end - function->head.start));
    bool takes_more = false;
    while (take_item(&wanted, &wanted_type)) {
        bool is_last = wanted.start == wanted.end;
        if (is_last && span_is(wanted_type, "*"))
            return true;
        if (span_is(wanted_type, "void"))
            break;
        if (in_template && memmem(wanted_type.start, (size_t)(wanted_type.end - wanted_type.start), "...", 3))
            return true;
        if (!take_item(&found, &found_type) || !types_may_agree(wanted_type, found_type, in_template))
            return false;
        takes_more =
            has_star((struct span){wanted_type.end - MIN(2, wanted_type.end - wanted_type.start), wanted_type.end});
    }
    return takes_more || !take_item(&found, &found_type);
}

/* GCC lists the arguments of the enclosing classes and then the function's, in the order of the demangled name. */
static bool bindings_may_agree(struct span bindings, struct span head)
{
    while ((head.start = find_outside_brackets(head, "<")) < head.end) {
        struct span arguments = {head.start + 1, find_outside_brackets((struct span){head.start + 1, head.end}, ">")};
        if (arguments.end == head.end)
            break;
        head.start = arguments.end + 1;
        for (struct span argument, binding; take_item(&arguments, &argument) && take_item(&bindings, &binding);) {
            binding.start = find_outside_brackets(binding, "=");
            binding.start += binding.start < binding.end;
            struct span value;
            if (!take_item(&binding, &value) || *value.start == '{')
                return true;
            if (!types_may_agree(value, argument, false))
                return false;
        }
    }
    return true;
}

bool signature_may_agree(const struct signature *pattern, const struct signature *function)
{
    /* The symbols of main and of C functions have no parameters. */
    if (!pattern->parameters.start || !function->parameters.start)
        return true;
    if (pattern->is_const != function->is_const && (pattern->is_const || !pattern->has_open_end))
        return false;
    return parameters_may_agree(pattern, function) && bindings_may_agree(pattern->bindings, function->head);
}

void signature_free(struct signature *signature)
{
    free(signature->text);
    free(signature->name);
    *signature = (struct signature){0};
}

char *canonical_symbol(const char *symbol)
{
    char *copy = copy_text(symbol);
    if (!starts_with(copy, "_ZN"))
        return copy;
    /* Identifiers come with their length before them, and are skipped. */
    for (char *at = copy, *end = copy + strlen(copy); at < end;) {
        if ((*at == 'C' || *at == 'D') && at[1] == '1' && at[2] && strchr("EIB", at[2])) {
            at[1] = '2';
            break;
        }
        bool is_length = *at >= '1' && *at <= '9' && !strchr("CD", at[-1]);
        size_t length = is_length ? strtoul(at, &at, 10) : 1;
        at += length < (size_t)(end - at) ? length : (size_t)(end - at);
    }
    return copy;
}
