#include "cli/run/forwarding.h"

#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/patterns.h"

#define OPEN_MPI_LIST "mca_base_env_list"
#define PRELOAD "LD_PRELOAD"

struct builder {
    struct string_pool *texts;
    char **names;   /* growable array of the variables; NAME=VALUE for one that we do not have ourselves */
    char **command; /* growable array */
};

/* Takes over `text`. */
static char *keep(struct builder *builder, char *text)
{
    char *kept = (char *)string_pool_add(builder->texts, text);
    free(text);
    return kept;
}

static char *with_names(struct builder *builder, const char *list, char separator)
{
    char *result = keep(builder, copy_text(list));
    for_each (name, builder->names)
        result = keep(builder, format_text("%s%c%s", result, separator, *name));
    return result;
}

/* The index of the launcher's last word that matches, or 0. */
static size_t find_option(const struct launch_line *line, const char *pattern, const char *other_pattern)
{
    size_t found = 0;
    for_each (part, line->parts)
        for (size_t index = part->options_start; index < part->options_end; index++)
            found = MATCHES(line->words[index], pattern, other_pattern) ? index : found;
    return found;
}

/* Inserts the flag with each variable, after the launcher and perhaps after each colon. */
static void insert_flags(struct builder *builder, const struct launch_line *line, const char *flag, bool in_each_part)
{
    size_t length = strlen(flag);
    bool is_by_name = strcmp(flag, "-x") == 0, joins_value = flag[length - 1] == '=';
    for (size_t part = in_each_part ? arrlenu(line->parts) : 1; part-- > 0;) {
        size_t at = line->parts[part].options_start;
        for_each (name, builder->names) {
            char *equals = strchr(*name, '='), *value = equals ? equals + 1 : getenv(*name);
            char *bare_name = keep(builder, format_text("%.*s", (int)strcspn(*name, "="), *name));
            char *words[] = {keep(builder, format_text("%.*s", (int)(length - joins_value), flag)),
                             joins_value  ? keep(builder, format_text("%s=%s", bare_name, value))
                             : is_by_name ? *name
                                          : bare_name,
                             value};
            for (size_t i = 0; i < (is_by_name || joins_value ? 2 : 3); i++, at++)
                arrins(builder->command, at, words[i]);
        }
    }
}

/* Open MPI refuses -x beside its list of variables. */
static void forward_with_open_mpi(struct builder *builder, const struct launch_line *line)
{
    size_t key = find_option(line, OPEN_MPI_LIST, NULL);
    const char *list = getenv("OMPI_MCA_" OPEN_MPI_LIST);
    if (key && line->words[key + 1])
        builder->command[key + 1] = with_names(builder, line->words[key + 1], ';');
    else if (list)
        setenv("OMPI_MCA_" OPEN_MPI_LIST, with_names(builder, list, ';'), true);
    else
        insert_flags(builder, line, "-x", true);
}

static char *extended_export_list(struct builder *builder, const char *list)
{
    if (arrlenu(builder->names) == 0 || (strncasecmp(list, "ALL", 3) == 0 && (!list[3] || list[3] == ',')))
        return (char *)list;
    return strcasecmp(list, "NONE") == 0 ? with_names(builder, "", ',') + 1 : with_names(builder, list, ',');
}

/* srun passes everything on, unless it was told otherwise. */
static void forward_with_slurm(struct builder *builder, const struct launch_line *line)
{
    size_t index = find_option(line, "--export", "--export=*");
    const char *equals = index ? strchr(line->words[index], '=') : NULL, *inherited = getenv("SLURM_EXPORT_ENV");
    if (equals)
        builder->command[index] = keep(builder, format_text("--export=%s", extended_export_list(builder, equals + 1)));
    else if (index && line->words[index + 1])
        builder->command[index + 1] = extended_export_list(builder, line->words[index + 1]);
    else if (inherited && *inherited)
        setenv("SLURM_EXPORT_ENV", keep(builder, copy_text(extended_export_list(builder, inherited))), true);
}

/* Takes over `prefix`. */
static char *with_library(struct builder *builder, char *prefix, const char *library)
{
    bool is_first = MATCHES(prefix, "", PRELOAD "=");
    char *list = keep(builder, format_text("%s%s%s", prefix, is_first ? "" : ":", library));
    free(prefix);
    return list;
}

/* Wherever the line itself sets the variable before the program. */
static void extend_preload_lists(struct builder *builder, const struct launch_line *line, const char *library)
{
    for_each (part, line->parts) {
        for (size_t index = part->options_start; index < part->target_index; index++) {
            bool is_value = index >= 2 && MATCHES(line->words[index - 2], "-env", "-genv") &&
                            MATCHES(line->words[index - 1], PRELOAD);
            if (is_value || MATCHES(line->words[index], PRELOAD "=*"))
                builder->command[index] = with_library(builder, copy_text(line->words[index]), library);
        }
    }
}

/* Open MPI and Hydra can set a variable for the ranks alone, so that they and their daemons do not load the library. */
static void preload_in_ranks(struct builder *builder, const struct launch_line *line, const char *library)
{
    extend_preload_lists(builder, line, library);
    char *list = with_library(builder, copy_text(getenv(PRELOAD) ?: ""), library);
    bool is_set_by_line =
        find_option(line, PRELOAD "=*", NULL) || (line->launcher == HYDRA && find_option(line, PRELOAD, NULL));
    if (line->launcher == OPEN_MPI || line->launcher == HYDRA) {
        if (!is_set_by_line)
            arrput(builder->names, keep(builder, format_text(PRELOAD "=%s", list)));
        return;
    }
    setenv(PRELOAD, list, true);
    arrput(builder->names, PRELOAD);
}

char **command_with_forwarding(const struct launch_line *line, const char *preloaded, struct string_pool *texts)
{
    struct builder builder = {texts};
    /* Hydra passes all on, unless it was told otherwise. */
    const char *flag = getenv("SCAN_SETENV") ?: "";
    bool needs_names = line->launcher != HYDRA || *flag || find_option(line, "*envnone", "*envlist");
    for (char **variable = environ; needs_names && *variable; variable++)
        if (MATCHES(*variable, "SCOREP_*", "PARTITUR_*"))
            arrput(builder.names, keep(&builder, format_text("%.*s", (int)strcspn(*variable, "="), *variable)));
    for (char **word = line->words; *word; word++)
        arrput(builder.command, *word);
    arrput(builder.command, NULL);
    if (preloaded)
        preload_in_ranks(&builder, line, preloaded);

    if (line->launcher != NO_LAUNCHER && *flag)
        insert_flags(&builder, line, flag, true);
    else if (line->launcher == OPEN_MPI)
        forward_with_open_mpi(&builder, line);
    else if (line->launcher == SLURM)
        forward_with_slurm(&builder, line);
    else if (line->launcher == HYDRA)
        insert_flags(&builder, line, "-genv", false);
    arrfree(builder.names);
    return builder.command;
}
