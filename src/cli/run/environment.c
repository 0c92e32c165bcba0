#include "cli/run/environment.h"

#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "base/shell_words.h"
#include "base/text_list.h"
#include "cli/launched_job.h"
#include "format/filter.h"
#include "model/launch.h"

/* Launchers pass variables on their daemons' command lines. */
enum { LONGEST_COMMAND = 4000 };

char *without_last_slashes(const char *directory)
{
    size_t length = strlen(directory);
    while (length > 1 && directory[length - 1] == '/')
        length--;
    return format_text("%.*s", (int)length, directory);
}

/* Ranks may start in another directory. */
static void set_absolute_path(const char *variable, const char *path)
{
    char *here = *path == '/' ? NULL : getcwd(NULL, 0);
    char *absolute =
        format_text("%s%s%s", here ? here : "", here ? "/" : "", path + (strncmp(path, "./", 2) == 0 ? 2 : 0));
    setenv(variable, absolute, true);
    free(here);
    free(absolute);
}

bool export_settings(const struct settings *settings, const char *directory, struct error *error)
{
    if (*settings->filter_file) {
        struct filter *filter = filter_read(settings->filter_file, error);
        if (!filter)
            return false;
        filter_free(filter);
        set_absolute_path("SCOREP_FILTERING_FILE", settings->filter_file);
    }
    set_absolute_path("SCOREP_EXPERIMENT_DIRECTORY", directory);
    setenv("SCOREP_ENABLE_PROFILING", settings->profiling ? "true" : "false", true);
    setenv("SCOREP_ENABLE_TRACING", settings->tracing ? "true" : "false", true);
    return true;
}

static bool is_private_variable(const char *name)
{
    return !MATCHES(name, "SCOREP_*", "PARTITUR_*", "OMP_*");
}

/* For a word before the program. To be freed. */
static char *without_private_value(char *const *words, size_t index)
{
    const char *word = words[index];
    if (index >= 2 && MATCHES(words[index - 2], "-env", "-genv", "--env", "--genv") && !strchr(words[index - 1], '='))
        return copy_text(is_private_variable(words[index - 1]) ? "..." : word);
    const char *list = MATCHES(word, "--export=*", "-*env=*", "-x=*") ? strchr(word, '=') + 1 : word;
    size_t name_length = strcspn(list, "=");
    /* The word may be a whole command for a shell, which is then shown up to its first variable. */
    const char *option = strstr(list, "-genv ") ?: strstr(list, "-env ");
    if (option && option < list + name_length)
        return format_text("%.*s...", (int)(option - word), word);
    bool is_private = *list != '-' && list[name_length] && (is_private_variable(list) || strpbrk(list, ",; \t\n"));
    return is_private ? format_text("%.*s=...", (int)(list - word) + (int)name_length, word) : copy_text(word);
}

/* Where the line names only env, a shell or the like, the program is somewhere in their arguments. */
static bool is_before_program(const struct launch_line *line, size_t index)
{
    const struct launch_part *part = line->parts;
    while (part < &arrlast(line->parts) && part[1].options_start <= index)
        part++;
    const char *target = line->words[part->target_index];
    return index < part->target_index || !target || is_wrapper_program(base_name(target));
}

void export_command(const struct launch_line *line)
{
    char **words = NULL, *text;
    for (size_t i = 0; line->words[i]; i++)
        arrput(words, is_before_program(line, i) ? without_private_value(line->words, i) : copy_text(line->words[i]));
    arrput(words, NULL);
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    print_command(stream, words);
    fclose(stream);
    if (size > LONGEST_COMMAND)
        memcpy(text + LONGEST_COMMAND - sizeof "...", "...", sizeof "...");
    text[size - 1] = '\0';
    setenv(COMMAND_VARIABLE, text, true);
    free_texts(words);
    free(text);
}

bool check_launcher_order(const struct launch_line *line, const char *command, struct error *error)
{
    const struct target *target = &line->parts->target;
    return line->launcher != NO_LAUNCHER || !(target->uses_open_mpi || target->uses_mpich) ||
           !is_one_of_several_ranks() ||
           failure(error, "%s goes before the launcher, as in: %s mpirun -np 4 %s", command, command,
                   line->parts->target_word);
}
