#include "model/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/printable.h"
#include "base/shell_words.h"
#include "model/setting_spelling.h"
#include "model/setting_table.h"

static const char blanks[] = " \t\r\n";
static const char size_suffixes[] = "KMGTPE";

static bool is_blank(const char *text)
{
    return text[strspn(text, blanks)] == '\0';
}

static const struct setting_word *find_word(const struct setting_word *words, const char *text, size_t length)
{
    for (; words->name; words++)
        if (strlen(words->name) == length && strncasecmp(words->name, text, length) == 0)
            return words;
    return NULL;
}

static const struct setting_word *find_only_word(const struct setting_word *words, const char *text)
{
    size_t length = strcspn(text, blanks);
    return is_blank(text + length) ? find_word(words, text, length) : NULL;
}

/* Returns the first character after the digits, or NULL. */
static const char *parse_digits(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && errno == 0 ? end : NULL;
}

static bool parse_boolean(const char *text, bool *value)
{
    static const struct setting_word spellings[] = {{"true", 1}, {"yes", 1}, {"on", 1}, {"false"},
                                                    {"no"},      {"off"},    {0}};
    const struct setting_word *word = find_only_word(spellings, text);
    uint64_t number;
    const char *end = parse_digits(text + (*text == '-' || *text == '+'), &number);
    bool is_number = end && is_blank(end);
    *value = word ? word->value : is_number && number != 0;
    return word || is_number;
}

static bool parse_size(const char *text, uint64_t *value)
{
    const char *rest = parse_digits(text, value);
    if (!rest)
        return false;
    rest += strspn(rest, blanks);
    const char *suffix = *rest ? strchr(size_suffixes, toupper((unsigned char)*rest)) : NULL;
    if (suffix && __builtin_mul_overflow(*value, 1ULL << 10 * (suffix - size_suffixes + 1), value))
        return false;
    rest += suffix != NULL;
    return is_blank(rest + (toupper((unsigned char)*rest) == 'B'));
}

/* Returns the first character after the number, or NULL. */
static const char *parse_decimal(const char *text, double *value)
{
    char *end;
    locale_t with_decimal_point = newlocale(LC_ALL_MASK, "C", NULL);
    *value = strtod_l(text, &end, with_decimal_point);
    freelocale(with_decimal_point);
    return end != text && end == text + strspn(text, "0123456789.") && isfinite(*value) ? end : NULL;
}

static bool parse_seconds(const char *text, double *value)
{
    static const struct setting_word automatic[] = {{"auto"}, {0}};
    *value = AUTOMATIC_SECONDS;
    if (find_only_word(automatic, text))
        return true;
    const char *end = parse_decimal(text, value);
    return end && is_blank(end);
}

static bool parse_percent(const char *text, double *value)
{
    const char *end = parse_decimal(text, value);
    return end && is_blank(end + (*end == '%')) && *value <= 100;
}

static bool parse_set(const char *text, const struct setting_word *words, uint64_t *value)
{
    static const char separators[] = " \t\r\n,:;";
    *value = 0;
    while (*(text += strspn(text, separators))) {
        bool removes = *text == '~';
        text += removes;
        size_t length = strcspn(text, separators);
        const struct setting_word *word = find_word(words, text, length);
        if (!word)
            return false;
        *value = removes ? *value & ~word->value : *value | word->value;
        text += length;
    }
    return true;
}

static bool parse(const struct setting *setting, const char *text, void *field)
{
    const char *start = text + strspn(text, blanks);
    switch (setting->type) {
    case SETTING_BOOLEAN:
        return parse_boolean(start, field);
    case SETTING_TEXT:
        *(const char **)field = text;
        return true;
    case SETTING_NUMBER: {
        const char *end = parse_digits(start, field);
        return end && is_blank(end);
    }
    case SETTING_SIZE:
        return parse_size(start, field);
    case SETTING_SECONDS:
        return parse_seconds(start, field);
    case SETTING_PERCENT:
        return parse_percent(start, field);
    case SETTING_CHOICE: {
        const struct setting_word *word = find_only_word(setting->words, start);
        *(uint64_t *)field = word ? word->value : 0;
        return word != NULL;
    }
    default:
        return parse_set(start, setting->words, field);
    }
}

static const char *text_of(const struct setting *setting)
{
    const char *text = getenv(setting->name);
    return text && *text ? text : setting->default_text;
}

static bool asks_for_more_than_default(const struct setting *setting, const char *text)
{
    if (setting->type == SETTING_TEXT)
        return strcmp(text, setting->default_text) != 0;
    uint64_t value = 0, default_value = 0;
    parse(setting, setting->default_text, &default_value);
    return !parse(setting, text, &value) || value != default_value;
}

static void warn_of_what_has_no_effect(void)
{
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (setting->effect == SETTING_LACKING && asks_for_more_than_default(setting, text_of(setting)))
            print_diagnostic("warning: %s='%s' has no effect. Not supported: %s.", setting->name, text_of(setting),
                             setting->help);
    for (char **entry = environ; entry && *entry; entry++) {
        const char *meant = setting_meant_by(*entry);
        if (meant) {
            char *name = printable_copy(*entry);
            print_diagnostic("warning: %.*s is not a setting. Did you mean %s?", (int)strcspn(name, "="), name, meant);
            free(name);
        }
    }
}

bool settings_read(struct settings *settings, bool warn, struct error *error)
{
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        const char *text = text_of(setting);
        if (setting->effect != SETTING_WORKS || parse(setting, text, (char *)settings + setting->offset))
            continue;
        bool is_tolerated = setting->type == SETTING_BOOLEAN;
        char *accepted = setting_accepted_values(setting);
        if (!is_tolerated)
            error_format(error, "%s='%s' cannot be used. It accepts %s.", setting->name, text, accepted);
        else if (warn)
            print_diagnostic("warning: %s='%s' counts as false. It accepts %s.", setting->name, text, accepted);
        free(accepted);
        if (!is_tolerated)
            return false;
    }
    if (warn)
        warn_of_what_has_no_effect();
    return true;
}

static void write_size(uint64_t size, FILE *stream)
{
    int power = 0;
    for (; size && size % 1024 == 0; size /= 1024)
        power++;
    fprintf(stream, "%" PRIu64 "%.*s", size, power > 0, size_suffixes + (power > 0 ? power - 1 : 0));
}

static void write_words(const struct setting *setting, uint64_t value, FILE *stream)
{
    const char *separator = "";
    for (const struct setting_word *word = setting->words; word->name; word++) {
        bool is_member = __builtin_popcountll(word->value) == 1 && value & word->value;
        if (setting->type == SETTING_CHOICE ? word->value == value : is_member) {
            fprintf(stream, "%s%s", separator, word->name);
            separator = ",";
        }
    }
    if (!*separator)
        fputs("none", stream);
}

static void write_value(const struct setting *setting, const void *field, FILE *stream)
{
    if (setting->type == SETTING_BOOLEAN)
        fputs(*(const bool *)field ? "true" : "false", stream);
    else if (setting->type == SETTING_TEXT)
        print_quoted(stream, *(const char *const *)field);
    else if (setting->type == SETTING_NUMBER)
        fprintf(stream, "%" PRIu64, *(const uint64_t *)field);
    else if (setting->type == SETTING_SIZE)
        write_size(*(const uint64_t *)field, stream);
    else if (setting->type == SETTING_SECONDS && *(const double *)field < 0)
        fputs("auto", stream);
    else if (setting->type == SETTING_SECONDS || setting->type == SETTING_PERCENT)
        fprintf(stream, "%.12g", *(const double *)field);
    else
        write_words(setting, *(const uint64_t *)field, stream);
}

void settings_write(const struct settings *settings, FILE *stream)
{
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        if (setting->effect == SETTING_WORKS) {
            fprintf(stream, "%s=", setting->name);
            write_value(setting, (const char *)settings + setting->offset, stream);
            fputc('\n', stream);
        }
    }
}

char *settings_that_differ(void)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return copy_text("");
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        if (setting->effect != SETTING_WORKS || !asks_for_more_than_default(setting, text_of(setting)))
            continue;
        fprintf(stream, "%s%s=", ftell(stream) > 0 ? " " : "", setting->name);
        print_word(stream, text_of(setting));
    }
    fclose(stream);
    return text;
}
