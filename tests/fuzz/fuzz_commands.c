/* Command lines, and the sources that they name. The first part is a command, with a word on each line. The second is
 * an environment in the same form, and also the response file, source, header and list of hosts. */
#include <fcntl.h>
#include <getopt.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/instrument/options.h"
#include "cli/instrument/pomp.h"
#include "cli/run/forwarding.h"
#include "format/cube/writer.h"
#include "model/experiment.h"
#include "runtime/adapters/openmp/directives.h"
#include "runtime/adapters/preload/gate/environment.h"
#include "support.h"

enum { LONGEST_EXPRESSION = 24, LOCATION_COUNT = 2, PATH_COUNT = 5 };

#define RESPONSE_FILE "flags"

/* Nothing is started. Programs are those words that begin with a letter from m on, and their next letter says how they
 * were built. OPARI2 copies its input. */
STAND_IN_FOR(find_program, find_by_name);
STAND_IN_FOR(inspect_target, inspect_name);
STAND_IN_FOR(run_and_wait, run_opari);

char *find_by_name(const char *word, const char *directory)
{
    return *base_name(word) >= 'm' ? format_text("%s/%s", directory, word) : NULL;
}

struct target inspect_name(const char *path)
{
    char kind = base_name(path)[1];
    return (struct target){kind == 'i', kind & 1, kind & 2, kind & 4, kind & 8, kind == 's', .mpi_library = {kind & 3}};
}

int run_opari(const struct runner *runner, char **words)
{
    (void)runner;
    size_t count = count_entries(words);
    return link(words[count - 2], "out/input.opari.inc") || rename(words[count - 2], words[count - 1]);
}

/* A growable array that ends with NULL. Each line has a block of its own, so that the sanitizer knows its end. */
static char **lines_of(struct mapped_file part)
{
    char *text = part_as_text(part), **lines = NULL;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        arrput(lines, copy_text(line));
    arrput(lines, NULL);
    free(text);
    return lines;
}

static void free_lines(char **lines)
{
    for_each (line, lines)
        free(*line);
    arrfree(lines);
}

static void try_pomp(const struct build_command *command, const struct input *input)
{
    struct error error;
    if (!MATCHES(command->expanded[input->index], "main.c", "main.f", "main.f90") || mkdir("out", S_IRWXU) != 0)
        return;
    struct pomp_source source = describe_pomp_source(command, input, "out");
    if (source.tree.files && rewrite_pomp_source(&source, "--a b", &(struct runner){0}, &error) == EXIT_SUCCESS)
        REQUIRE(restore_dependencies(&source, "main.h", &error));
    pomp_files_free(&source.tree);
    free(source.path);
}

static void try_openmp(const char *path)
{
    /* A source that is newer than the program is not read, and neither is the same one twice. */
    REQUIRE(utimensat(AT_FDCWD, path, (struct timespec[2]){0}, 0) == 0);
    REQUIRE(classify_line("", 1, "*") == LINE_IS_UNREADABLE);
    for (int32_t line = 0; line < 3; line++)
        REQUIRE(find_directive(path, line, "@(for|do)*") >= line - 1);
}

/* libiberty ends the process, with a message, for a response file that is a folder or names itself. */
static void try_compiler(char **words, struct mapped_file contents)
{
    static const char *const sources[] = {"main.c", "main.f", "main.f90", "main.h"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        put_file(sources[i], contents);
    put_file(RESPONSE_FILE,
             (struct mapped_file){contents.bytes, memchr(contents.bytes, '@', contents.size) ? 0 : contents.size});
    try_openmp(*sources);
    for (char **word = words; *word; word++)
        if (**word == '@' && strcmp(*word + 1, RESPONSE_FILE) != 0)
            return;
    struct instrumentation wanted = {0};
    while (words[1] && read_instrumentation_option(*words, &wanted))
        words++;
    struct build_command command = read_build_command((int)count_entries(words), words);
    for_each (word, command.arguments)
        touch_text(*word);
    for_each (input, command.inputs)
        try_pomp(&command, input);
    build_command_free(&command);
}

static void try_launcher(char **words, enum accepted_programs accepted, struct mapped_file contents)
{
    char **variables = lines_of(contents), **own_environment = environ;
    environ =
        memcpy(allocate(arrlenu(variables), sizeof *variables), variables, arrlenu(variables) * sizeof *variables);
    char **environment = environ;
    put_file("hosts", contents);
    if (getenv("PBS_NODEFILE"))
        setenv("PBS_NODEFILE", "hosts", true);
    struct launch_line line;
    if (launch_line_parse(&line, words, accepted, &(struct error){0})) {
        free(experiment_name(&line, false));
        struct string_pool texts = {0};
        char **command = command_with_forwarding(&line, accepted == ANY_PROGRAM ? "libpartitur.so" : NULL, &texts);
        for (char **word = command; *word; word++)
            touch_text(*word);
        arrfree(command);
        string_pool_free(&texts);
    }
    launch_line_free(&line);
    environ = own_environment;
    memcpy(environment, variables, arrlenu(variables) * sizeof *variables);
    stop_preloading(environment, accepted == ANY_PROGRAM);
    free(environment);
    free_lines(variables);
}

static bool fetch_values(void *context, uint32_t metric, const uint32_t *paths, size_t count, union value *rows,
                         struct error *error)
{
    (void)context, (void)error;
    for (size_t i = 0; i < count * LOCATION_COUNT; i++) {
        uint64_t value = (PATH_COUNT - paths[i / LOCATION_COUNT]) * (1 + i % LOCATION_COUNT);
        bool is_count = measured_value_type(metric) == VALUE_UINT64;
        rows[i] = is_count ? (union value){.count = value} : (union value){.real = (double)value};
    }
    return true;
}

static void put_profile(void)
{
    struct experiment experiment = {.summary.used_metrics = UINT64_MAX};
    struct definitions *definitions = &experiment.profile.definitions;
    uint32_t node = add_system_node(definitions, (struct system_node){"here", "node", NO_ID});
    for (uint32_t rank = 0; rank < LOCATION_COUNT; rank++) {
        uint32_t process =
            add_process(definitions, (struct process){.name = "rank", .rank = rank, .system_node = node});
        add_location(definitions, (struct location){.name = "thread", .process = process});
    }
    static const char *const names[PATH_COUNT] = {"main", "solve", "step", "solve", "print"};
    for (uint32_t path = 0; path < PATH_COUNT; path++)
        call_tree_child(&experiment.profile.tree, path ? (path - 1) / 2 : NO_ID,
                        intern_region(definitions, (struct region){names[path]}));
    experiment_complete_profile(&experiment);
    REQUIRE(cube_write("profile.cubex", &experiment.profile, (struct row_source){fetch_values}, &(struct error){0}));
    experiment_free(&experiment);
}

/* Files stay in the scratch folder. The C library's regular expressions can take exponential time. */
static bool is_harmless(const char *word)
{
    if (MATCHES(word, "name=/*") && strlen(word) <= LONGEST_EXPRESSION && !strpbrk(word, "{\\") && !strstr(word, "++"))
        return true;
    return !strchr(word, '/') && !strstr(word, "..");
}

static void try_tool(int (*tool)(int, char **), char **words)
{
    for (char **word = words; *word; word++)
        if (!is_harmless(*word))
            return;
    put_profile();
    optind = 0;
    int status = tool((int)count_entries(words), words);
    REQUIRE(status == EXIT_SUCCESS || status == EXIT_FAILURE || tool == diff_command);
    fflush(stdout);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct {
        const char *name;
        int (*run)(int, char **);
    } tools[] = {{"cube_stat", cube_stat_command},
                 {"cube_dump", cube_dump_command},
                 {"cube_cut", cube_cut_command},
                 {"cube_calltree", cube_calltree_command},
                 {"cube_diff", cube_diff_command},
                 {"cube_mean", cube_mean_command},
                 {"cube_merge", cube_merge_command},
                 {"scorep-score", score_command},
                 {"export", export_data_command},
                 {"diff", diff_command},
                 {"model", model_command}};
    struct mapped_file rest = {bytes, size};
    char **words = lines_of(take_part(&rest));
    enter_empty_folder();
    if (words[1] && strcmp(*words, "scorep") == 0)
        try_compiler(words + 1, rest);
    else if (words[1] && MATCHES(*words, "scan", "run"))
        try_launcher(words + 1, **words == 'r' ? ANY_PROGRAM : ONLY_INSTRUMENTED, rest);
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (strcmp(*words, tools[i].name) == 0)
            try_tool(tools[i].run, words);
    free_lines(words);
    return 0;
}
