#include "cli/instrument/stages.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "cli/instrument/object_filter.h"
#include "cli/instrument/pomp.h"

struct stages {
    const struct build *build;
    struct filter *filter; /* or NULL */
    char *scratch;
    bool has_link_stage;
    struct error *error;
};

static bool is_filtered(const struct build *build)
{
    return build->filter_file && !build->wanted.without_functions && !HAS_ARGUMENT(&build->command, "-S");
}

static bool is_rewritten(const struct build *build, const struct input *input)
{
    return build->wanted.with_pomp && input->is_source && may_have_pomp_directives(&build->command, input);
}

bool needs_stages(const struct build *build)
{
    /* One output for several objects is a mistake that the compiler will explain. */
    const struct build_command *command = &build->command;
    if (!command->compiles || (command->output && arrlen(command->inputs) > 1 && HAS_ARGUMENT(command, "-[cS]")))
        return false;
    for_each (input, command->inputs)
        if ((input->is_source && is_filtered(build)) || is_rewritten(build, input))
            return true;
    return false;
}

static char *with_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(base_name(path), '.');
    return format_text("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, suffix);
}

/* Where the compiler lists what the source depends on; NULL if it is not asked to. */
static char *dependency_file(const struct build_command *command, const char *source)
{
    for_each (word, command->expanded) {
        if (MATCHES(*word, "-MF?*"))
            return *word + strlen("-MF");
        if (MATCHES(*word, "-MF") && word < &arrlast(command->expanded))
            return word[1];
        if (MATCHES(*word, "-Wp,-MD,*", "-Wp,-MMD,*"))
            return strchr(*word + strlen("-Wp,"), ',') + 1;
    }
    return HAS_ARGUMENT(command, "-MD", "-MMD") ? with_suffix(command->output ?: base_name(source), ".d") : NULL;
}

static void add_input(char ***words, const char *language, char *file)
{
    arrput(*words, "-x");
    arrput(*words, (char *)language);
    arrput(*words, file);
}

/* Copies the arguments but -x, and puts `files[i]` in the place of input i, or nothing for NULL. */
static void add_arguments(char ***words, const struct build_command *command, char **files, bool keeps_output)
{
    const struct input *input = command->inputs;
    for (size_t i = 0, count = arrlenu(command->expanded); i < count; i++) {
        char *word = command->expanded[i];
        if (input < command->inputs + arrlen(command->inputs) && input->index == i) {
            char *file = files ? files[input - command->inputs] : NULL;
            if (file)
                add_input(words, input->is_source ? "none" : input->language, file);
            input++;
            continue;
        }
        size_t last = i + (takes_value(word) && i + 1 < count);
        if (!MATCHES(word, "-x*") && (keeps_output || !MATCHES(word, "-o*")))
            for (size_t part = i; part <= last; part++)
                arrput(*words, command->expanded[part]);
        i = last;
    }
}

/* Each stage gets flags that are meant for the other. */
static int run_stage(const struct stages *stages, char **arguments)
{
    const struct build *build = stages->build;
    if (stages->has_link_stage && build->toolchain.family == COMPILER_CLANG)
        arrput(arguments, "-Qunused-arguments");
    for (size_t i = arrlenu(build->command.prefix); i-- > 0;)
        arrins(arguments, 0, build->command.prefix[i]);
    int count = (int)arrlen(arguments);
    arrput(arguments, NULL);
    struct build_command stage = read_build_command(count, arguments);
    char **words = instrumented_command(&stage, &build->toolchain, &build->wanted, stages->error);
    return words ? run_and_wait(&build->runner, words) : EXIT_FAILURE;
}

/* The object is temporary, so the dependencies are those of the final output. */
static void add_temporary_output(char ***words, const struct build_command *command, char *source, char *object)
{
    arrput(*words, "-c");
    arrput(*words, format_text("-o%s", object));
    if (!HAS_ARGUMENT(command, "-MD", "-MMD"))
        return;
    arrput(*words, format_text("-MF%s", dependency_file(command, source)));
    if (!HAS_ARGUMENT(command, "-M[TQ]*")) {
        arrput(*words, "-MQ");
        arrput(*words, (char *)command->output ?: with_suffix(base_name(source), ".o"));
    }
}

static int compile(const struct stages *stages, const struct input *input, const char *folder, char *object)
{
    const struct build *build = stages->build;
    const struct build_command *command = &build->command;
    char *source = command->expanded[input->index], **words = NULL;
    struct pomp_source rewritten = {0};
    if (is_rewritten(build, input)) {
        rewritten = describe_pomp_source(command, input, folder);
        int status = rewrite_pomp_source(&rewritten, build->opari_options, &build->runner, stages->error);
        if (status != EXIT_SUCCESS)
            return status;
        add_pomp_flags(&words, &rewritten);
    }
    add_arguments(&words, command, NULL, !stages->has_link_stage);
    add_input(&words, input->language, rewritten.path ?: source);
    if (stages->has_link_stage)
        add_temporary_output(&words, command, source, object);
    /* The filter works on machine code. */
    if (stages->filter)
        arrput(words, "-fno-lto");

    int status = run_stage(stages, words);
    const char *dependencies = rewritten.path ? dependency_file(command, source) : NULL;
    if (dependencies && !build->runner.is_dry_run && !restore_dependencies(&rewritten, dependencies, stages->error))
        return EXIT_FAILURE;
    if (status == EXIT_SUCCESS && stages->filter && input->is_source && !build->runner.is_dry_run &&
        !filter_object(object, stages->filter, folder, &build->runner, stages->error)) {
        unlink(object);
        return EXIT_FAILURE;
    }
    return status;
}

static int run_stages(const struct stages *stages)
{
    const struct build_command *command = &stages->build->command;
    char **link_inputs = NULL, **words = NULL;
    for_each (input, command->inputs) {
        char *file = command->expanded[input->index];
        if (stages->has_link_stage && !input->is_source) {
            arrput(link_inputs, file);
            continue;
        }
        char *folder = format_text("%s/%td", stages->scratch, input - command->inputs);
        char *object = with_suffix(base_name(file), ".o");
        if (stages->has_link_stage)
            object = format_text("%s/%s", folder, object);
        else if (command->output)
            object = (char *)command->output;
        arrput(link_inputs, object);
        mkdir(folder, S_IRWXU);
        int status = compile(stages, input, folder, object);
        free(folder);
        if (status != EXIT_SUCCESS)
            return status;
    }
    if (!stages->has_link_stage)
        return EXIT_SUCCESS;
    add_arguments(&words, command, link_inputs, true);
    return run_stage(stages, words);
}

/* A compiler cache must not take a result from before the filter changed. */
static void tell_compiler_cache(const char *filter_file)
{
    const char *earlier = getenv("CCACHE_EXTRAFILES") ?: "";
    char *files = format_text("%s%s%s", earlier, *earlier ? ":" : "", filter_file);
    setenv("CCACHE_EXTRAFILES", files, true);
    free(files);
}

int build_in_stages(const struct build *build, struct error *error)
{
    struct stages stages = {build, .has_link_stage = !HAS_ARGUMENT(&build->command, "-[cS]"), .error = error};
    if (is_filtered(build)) {
        if (!(stages.filter = filter_read(build->filter_file, error))) {
            error_add_context(error, "--instrument-filter cannot be used");
            return EXIT_FAILURE;
        }
        tell_compiler_cache(build->filter_file);
    }
    int status = EXIT_FAILURE;
    if ((stages.scratch = make_temporary_folder(error))) {
        status = run_stages(&stages);
        if (build->keeps_files)
            print_diagnostic("temporary files are in %s", stages.scratch);
        else
            remove_tree(stages.scratch, &(struct error){0});
    }
    free(stages.scratch);
    filter_free(stages.filter);
    return status;
}
