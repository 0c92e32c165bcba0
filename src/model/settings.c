#include "model/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/shell_words.h"

enum setting_type { BOOLEAN, TEXT, NUMBER, SIZE, CHOICE, SET };

struct word {
    const char *name;
    uint64_t value;
};

static const struct word timers[] = {
    {"tsc", TIMER_CYCLE_COUNTER}, {"gettimeofday", TIMER_GETTIMEOFDAY}, {"clock_gettime", TIMER_CLOCK_GETTIME}, {0}};

static const struct word mpi_groups[] = {
    {"cg", MPI_CALLS_CG},
    {"coll", MPI_CALLS_COLL},
    {"env", MPI_CALLS_ENV},
    {"err", MPI_CALLS_ERR},
    {"ext", MPI_CALLS_EXT},
    {"io", MPI_CALLS_IO},
    {"misc", MPI_CALLS_MISC},
    {"p2p", MPI_CALLS_P2P},
    {"perf", MPI_CALLS_PERF},
    {"rma", MPI_CALLS_RMA},
    {"spawn", MPI_CALLS_SPAWN},
    {"topo", MPI_CALLS_TOPO},
    {"type", MPI_CALLS_TYPE},
    {"xreqtest", MPI_CALLS_XREQTEST},
    {"xnonblock", 0},
    {"default",
     MPI_CALLS_CG | MPI_CALLS_COLL | MPI_CALLS_ENV | MPI_CALLS_IO | MPI_CALLS_P2P | MPI_CALLS_RMA | MPI_CALLS_TOPO},
    {"all", 2 * MPI_CALLS_XREQTEST - 1},
    {"none", 0},
    {"no", 0},
    {0},
};

#define FIELD(name) offsetof(struct settings, name)

static const struct setting {
    const char *name;
    enum setting_type type;
    size_t offset;
    const char *default_text;
    const struct word *words;
} table[] = {
    {"SCOREP_ENABLE_PROFILING", BOOLEAN, FIELD(profiling), "true"},
    {"SCOREP_ENABLE_TRACING", BOOLEAN, FIELD(tracing), "false"},
    {"SCOREP_VERBOSE", BOOLEAN, FIELD(verbose), "false"},
    {"SCOREP_TOTAL_MEMORY", SIZE, FIELD(total_memory), "16000K"},
    {"SCOREP_EXPERIMENT_DIRECTORY", TEXT, FIELD(experiment_directory), ""},
    {"SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY", BOOLEAN, FIELD(overwrite_experiment), "true"},
    {"SCOREP_FORCE_CFG_FILES", BOOLEAN, FIELD(force_config_files), "true"},
    {"SCOREP_MACHINE_NAME", TEXT, FIELD(machine_name), "Linux"},
    {"SCOREP_TIMER", CHOICE, FIELD(timer), "tsc", timers},
    {"SCOREP_FILTERING_FILE", TEXT, FIELD(filter_file), ""},
    {"SCOREP_PROFILING_MAX_CALLPATH_DEPTH", NUMBER, FIELD(max_call_path_depth), "0"},
    {"SCOREP_PROFILING_BASE_NAME", TEXT, FIELD(profile_base_name), "profile"},
    {"SCOREP_MPI_ENABLE_GROUPS", SET, FIELD(mpi_groups), "default", mpi_groups},
};

static const char blanks[] = " \t\r\n";
static const char size_suffixes[] = "KMGTPE";

static bool is_blank(const char *text)
{
    return text[strspn(text, blanks)] == '\0';
}

static const struct word *find_word(const struct word *words, const char *text, size_t length)
{
    for (; words->name; words++)
        if (strlen(words->name) == length && strncasecmp(words->name, text, length) == 0)
            return words;
    return NULL;
}

static const struct word *find_only_word(const struct word *words, const char *text)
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
    static const struct word spellings[] = {{"true", 1}, {"yes", 1}, {"on", 1}, {"false"}, {"no"}, {"off"}, {0}};
    const struct word *word = find_only_word(spellings, text);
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

static bool parse_set(const char *text, const struct word *words, uint64_t *value)
{
    static const char separators[] = " \t\r\n,:;";
    *value = 0;
    while (*(text += strspn(text, separators))) {
        bool removes = *text == '~';
        text += removes;
        size_t length = strcspn(text, separators);
        const struct word *word = find_word(words, text, length);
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
    case BOOLEAN:
        return parse_boolean(start, field);
    case TEXT:
        *(const char **)field = text;
        return true;
    case NUMBER: {
        const char *end = parse_digits(start, field);
        return end && is_blank(end);
    }
    case SIZE:
        return parse_size(start, field);
    case CHOICE: {
        const struct word *word = find_only_word(setting->words, start);
        *(uint64_t *)field = word ? word->value : 0;
        return word != NULL;
    }
    default:
        return parse_set(start, setting->words, field);
    }
}

static bool reject(const struct setting *setting, const char *text, struct error *error)
{
    static const char *const accepted[] = {
        [NUMBER] = "a whole number",
        [SIZE] = "a whole number of bytes with an optional K, M or G, such as 16M",
        [CHOICE] = "one of",
        [SET] = "a comma-separated list (~name removes) of",
    };
    char names[256] = "";
    for (const struct word *word = setting->words; word && word->name; word++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s %s", *names ? "," : ":", word->name);
    return failure(error, "%s='%s' cannot be used. It accepts %s%s.", setting->name, text, accepted[setting->type],
                   names);
}

bool settings_read(struct settings *settings, bool warn, struct error *error)
{
    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
        const char *text = getenv(setting->name);
        if (!text || !*text)
            text = setting->default_text;
        if (parse(setting, text, (char *)settings + setting->offset))
            continue;
        if (setting->type != BOOLEAN)
            return reject(setting, text, error);
        if (warn)
            print_diagnostic("warning: %s='%s' counts as false. It accepts true, yes, on, false, no, off or a number.",
                             setting->name, text);
    }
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
    for (const struct word *word = setting->words; word->name; word++) {
        bool is_member = __builtin_popcountll(word->value) == 1 && value & word->value;
        if (setting->type == CHOICE ? word->value == value : is_member) {
            fprintf(stream, "%s%s", separator, word->name);
            separator = ",";
        }
    }
    if (!*separator)
        fputs("none", stream);
}

void settings_write(const struct settings *settings, FILE *stream)
{
    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
        const void *field = (const char *)settings + setting->offset;
        fprintf(stream, "%s=", setting->name);
        if (setting->type == BOOLEAN)
            fputs(*(const bool *)field ? "true" : "false", stream);
        else if (setting->type == TEXT)
            print_quoted(stream, *(const char *const *)field);
        else if (setting->type == NUMBER)
            fprintf(stream, "%" PRIu64, *(const uint64_t *)field);
        else if (setting->type == SIZE)
            write_size(*(const uint64_t *)field, stream);
        else
            write_words(setting, *(const uint64_t *)field, stream);
        fputc('\n', stream);
    }
}
