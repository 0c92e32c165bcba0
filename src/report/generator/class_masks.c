#include "report/generator/class_masks.h"

#include <ctype.h>
#include <string.h>

#include "format/cube/layout.h"

static void print_as_regex(FILE *stream, const char *pattern, const char *end_of_word)
{
    for (; *pattern; pattern++) {
        if (*pattern == '*')
            fputs(".*", stream);
        else if (strchr(end_of_word, *pattern))
            fputc('|', stream);
        else
            fprintf(stream, isalnum((unsigned char)*pattern) || *pattern == '_' ? "%c" : "[%c]", *pattern);
    }
}

static void print_match(FILE *stream, const char *variable, const char *prefix, const char *patterns,
                        const char *end_of_word)
{
    fprintf(stream, "(${%s} =~ /^", variable);
    print_as_regex(stream, prefix, "");
    fputc('(', stream);
    print_as_regex(stream, patterns, end_of_word);
    fputs(")$/)", stream);
}

/* How many of these classes the region is in so far. */
static void print_class_count(FILE *stream, uint64_t classes)
{
    fputs("(0", stream);
    for (; classes; classes &= classes - 1)
        fprintf(stream, " + ${in_%d}[${r}]", __builtin_ctzll(classes));
    fputc(')', stream);
}

static void print_roles_or_names(FILE *stream, const struct class_rule *rule)
{
    const char *joint = "(";
    for (uint64_t roles = rule->roles; roles; roles &= roles - 1, joint = " or ")
        fprintf(stream, "%s(${role} eq \"%s\")", joint, cube_role_word((enum role)__builtin_ctzll(roles)));
    if (rule->names) {
        fputs(joint, stream);
        print_match(stream, "name", rule->prefix, rule->names, " ");
    }
    fputc(')', stream);
}

static void print_conditions(FILE *stream, const struct class_rule *rule)
{
    fputc('(', stream);
    print_class_count(stream, rule->without);
    fputs(" == 0)", stream);
    if (rule->with_any) {
        fputs(" and (", stream);
        print_class_count(stream, rule->with_any);
        fputs(" > 0)", stream);
    }
    if (rule->paradigm)
        fprintf(stream, " and (${paradigm} eq \"%s\")", cube_paradigm_word(rule->paradigm));
    const struct {
        const char *variable, *patterns, *end_of_word;
    } matches[] = {
        {"name", rule->name_pattern, ""}, {"paradigm", rule->paradigm_words, " "}, {"role", rule->role_words, " "}};
    for (size_t i = 0; i < COUNT_OF(matches); i++) {
        if (matches[i].patterns) {
            fputs(" and ", stream);
            print_match(stream, matches[i].variable, "", matches[i].patterns, matches[i].end_of_word);
        }
    }
    if (rule->roles || rule->names) {
        fputs(" and ", stream);
        print_roles_or_names(stream, rule);
    }
}

static void print_for_each_class(FILE *stream, const char *statement)
{
    for (int region_class = ANY_REGION + 1; region_class < REGION_CLASS_COUNT; region_class++) {
        for (const char *at = statement; *at; at++)
            if (*at == 'N')
                fprintf(stream, "%d", region_class);
            else
                fputc(*at, stream);
        fputc('\n', stream);
    }
}

void print_class_masks(FILE *stream, enum input_kind kind)
{
    print_for_each_class(stream, "global(class_N); ${has_class_N} = 0;");
    fputs("${r} = 0;\nwhile (${r} < ${cube::#regions}) {\n"
          "${name} = ${cube::region::name}[${r}];\n"
          "${paradigm} = ${cube::region::paradigm}[${r}];\n"
          "${role} = ${cube::region::role}[${r}];\n",
          stream);
    print_for_each_class(stream, "${in_N}[${r}] = 0;");
    for (const struct class_rule *rule = class_rules; rule->region_class; rule++) {
        if (!rule->only_for || rule->only_for == kind) {
            fputs("if (", stream);
            print_conditions(stream, rule);
            fprintf(stream, ") { ${in_%d}[${r}] = 1; };\n", rule->region_class);
        }
    }
    fputs("${r} = ${r} + 1;\n};\n"
          "${c} = 0;\nwhile (${c} < ${cube::#callpaths}) {\n"
          "${r} = ${cube::callpath::calleeid}[${c}];\n",
          stream);
    print_for_each_class(stream, "${class_N}[${c}] = ${in_N}[${r}]; ${has_class_N} = ${has_class_N} + ${in_N}[${r}];");
    fputs("${c} = ${c} + 1;\n};\n", stream);
}
