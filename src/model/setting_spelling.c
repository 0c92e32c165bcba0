#include "model/setting_spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/patterns.h"
#include "base/text.h"
#include "model/setting_table.h"

enum { LONGEST_NAME = 63, SHORTEST_STEM = 3, LETTERS_PER_SLIP = 4, MOST_SLIPS = 3 };

static const char metric_prefix[] = "SCOREP_METRIC_";

static const char *const known_elsewhere[] = {
    /* Removed from Score-P, or never documented. */
    "SCOREP_MPI_ONLINE_ANALYSIS", "SCOREP_ONLINEACCESS_*", "SCOREP_MPI_MAX_ACCESS_EPOCHS", "SCOREP_TRACING_COMPRESS",
    "SCOREP_TRACING_NLOCATIONS_PER_SION_FILE", "SCOREP_ENABLE_SYSTEM_TREE_SEQUENCE_DEFINITIONS", "SCOREP_NM_SYMBOLS",
    "SCOREP_DEBUG", "SCOREP_DEVELOPMENT_*", "SCOREP_THREAD_EXPERIMENTAL_*",
    /* Compiler wrappers, the Python bindings, and public plug-ins whose names resemble PAPI. */
    "SCOREP_WRAPPER*", "SCOREP_PYTHON_*", "SCOREP_LD_PRELOAD_BACKUP", "SCOREP_METRIC_APAPI*", NULL};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many letters must be added, dropped, changed or swapped with their neighbour. */
static size_t count_slips(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b);
    uint8_t slips[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t fewest = i + j;
            if (i && j)
                fewest = smaller(smaller(slips[i - 1][j], slips[i][j - 1]) + 1,
                                 slips[i - 1][j - 1] + (size_t)(a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                fewest = smaller(fewest, slips[i - 2][j - 2] + 1U);
            slips[i][j] = (uint8_t)fewest;
        }
    }
    return slips[rows][columns];
}

static const char *next_word(const char *name)
{
    name += strcspn(name, "_");
    return name + (*name == '_');
}

static bool has_all_stems_of(const char *name, const char *other)
{
    for (; *other; other = next_word(other)) {
        const char *word = name;
        while (*word && strncmp(word, other, SHORTEST_STEM) != 0)
            word = next_word(word);
        if (!*word)
            return false;
    }
    return true;
}

/* Both without their prefix. Besides slips, words may be cut short or out of order: TRACE_ENABLE. */
static bool resembles(const char *name, const char *setting, size_t slips)
{
    return slips <= smaller(strlen(setting) / LETTERS_PER_SLIP, MOST_SLIPS) ||
           (strchr(setting, '_') && has_all_stems_of(name, setting) && has_all_stems_of(setting, name));
}

/* SCOREP_METRIC_<plug-in>, and whatever that plug-in appends, may be anything. */
static bool may_be_for_plugin(const char *name, size_t slips)
{
    const char *rest = after_prefix(name, metric_prefix);
    if (!rest)
        return false;
    const char *plugins = getenv("SCOREP_METRIC_PLUGINS");
    char first_word[LONGEST_NAME + 1] = "";
    strncat(first_word, rest, strcspn(rest, "_"));
    return slips > 1 || (plugins && strcasestr(plugins, first_word));
}

const char *setting_meant_by(const char *entry)
{
    size_t length = strcspn(entry, "=");
    if (!MATCHES(entry, "SCOREP_*", "PARTITUR_*") || length > LONGEST_NAME)
        return NULL;
    char name[LONGEST_NAME + 1] = "";
    for (size_t i = 0; i < length; i++)
        name[i] = (char)toupper((unsigned char)entry[i]);

    const char *meant = NULL;
    size_t fewest = SIZE_MAX;
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        if (strlen(setting->name) == length && strncmp(setting->name, entry, length) == 0)
            return NULL;
        size_t slips = count_slips(next_word(name), next_word(setting->name));
        if (slips < fewest && resembles(next_word(name), next_word(setting->name), slips)) {
            meant = setting->name;
            fewest = slips;
        }
    }
    return matches_any(name, known_elsewhere) || may_be_for_plugin(name, fewest) ? NULL : meant;
}
