/* partitur info, or scorep-info: the settings, and facts about this installation. */
#include <dirent.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "model/setting_table.h"
#include "model/settings.h"
#include "report/hierarchy/metric_table.h"

static const char usage[] = "Usage: scorep-info TOPIC [OPTION]\n"
                            "\n"
                            "Describes the settings, the metrics and this installation.\n"
                            "\n"
                            "  config-vars             the environment variables that steer a measurement\n"
                            "  config-vars --full      the same, with the values that each accepts\n"
                            "  config-vars --values    their current values, as in scorep.cfg\n"
                            "  config-vars --markdown  the manual's tables of them\n"
                            "  config-summary          what this installation supports\n"
                            "  metrics                 the names of the metrics, as -m takes them\n"
                            "  open-issues             the main limits\n"
                            "  license                 the terms of use\n"
                            "  libwrap-summary, ldaudit  empty, since there are no library wrappers or auditors\n";

static const char *const type_names[] = {
    [SETTING_BOOLEAN] = "Boolean", [SETTING_TEXT] = "String",     [SETTING_NUMBER] = "Number", [SETTING_SIZE] = "Size",
    [SETTING_SECONDS] = "Seconds", [SETTING_PERCENT] = "Percent", [SETTING_CHOICE] = "Option", [SETTING_SET] = "Set",
};

static const char *const effect_names[] = {
    [SETTING_WORKS] = "In effect", [SETTING_NEEDLESS] = "Accepted without effect", [SETTING_LACKING] = "Not supported"};

static void print_setting(const struct setting *setting, bool is_full)
{
    bool works = setting->effect == SETTING_WORKS;
    printf("%s\n  Description: %s%s%s\n         Type: %s\n      Default: `%s`\n", setting->name,
           works ? "" : effect_names[setting->effect], works ? "" : ": ", setting->help, type_names[setting->type],
           setting->default_text);
    if (is_full && works) {
        char *accepted = setting_accepted_values(setting);
        printf("      Accepts: %s\n", accepted);
        free(accepted);
    }
    putchar('\n');
}

static void print_markdown_row(const struct setting *setting)
{
    const char *quote = *setting->default_text ? "`" : "";
    printf("| `%s` | %s | %s%s%s | %s", setting->name, type_names[setting->type], quote, setting->default_text, quote,
           setting->help);
    if (setting->effect == SETTING_WORKS)
        for (const struct setting_word *word = setting->words; word && word->name; word++)
            printf("%s `%s`", word == setting->words ? ". Words:" : ",", word->name);
    puts(" |");
}

static void print_markdown(void)
{
    for (size_t effect = 0; effect < COUNT_OF(effect_names); effect++) {
        printf("\n## %s\n\n| Variable | Type | Default | Meaning |\n|---|---|---|---|\n", effect_names[effect]);
        for (const struct setting *setting = setting_table; setting->name; setting++)
            if (setting->effect == effect)
                print_markdown_row(setting);
    }
}

static bool print_values(struct error *error)
{
    struct settings settings;
    if (!settings_read(&settings, true, error))
        return false;
    settings_write(&settings, stdout);
    return true;
}

static bool print_variables(char **options, struct error *error)
{
    bool is_full = false;
    for (; *options; options++) {
        if (MATCHES(*options, "--values"))
            return print_values(error);
        if (MATCHES(*options, "--markdown")) {
            print_markdown();
            return true;
        }
        if (!(is_full = MATCHES(*options, "--full")))
            return failure(error, "config-vars has no option %s; see scorep-info --help", *options);
    }
    for (const struct setting *setting = setting_table; setting->name; setting++)
        print_setting(setting, is_full);
    return true;
}

static void print_metrics(void)
{
    for (const struct metric_row *row = metric_table; row->unique_name; row++)
        printf("%*s- `%s` (%s): %s\n", 2 * row->depth, "", row->unique_name, row->display_name, row->description);
}

static void print_support(const char *feature, const char *adapter_pattern)
{
    char *directory = installed_path("lib");
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort), found = 0;
    printf("  %-18s", feature);
    for (int i = 0; i < count; i++) {
        if (MATCHES(entries[i]->d_name, adapter_pattern))
            printf("%s, %s", found++ ? "" : "yes", entries[i]->d_name);
        free(entries[i]);
    }
    puts(found ? "" : "no");
    free(entries);
    free(directory);
}

/* The Python bindings look for the line on the link mode. */
static void print_summary(void)
{
    char *prefix = installation_prefix();
    printf(VERSION_LINE "  Prefix:           %s\n  Built with:       %s\n  Link mode:        static=yes, shared=yes\n",
           prefix, BUILD_COMPILER);
    free(prefix);
    print_support("MPI support:", "libpartitur_mpi*.so");
    print_support("OpenMP support:", "libpartitur_*omp[.t]*so");
    print_support("Pthread support:", "libpartitur_pthread.so");
    print_support("CUDA support:", "libpartitur_cuda.so");
    print_support("OpenCL support:", "libpartitur_opencl.so");
    print_support("OpenACC support:", "libpartitur_openacc.so");
}

/* Prints the whole file, or only the section under `heading`. */
static bool print_document(const char *name, const char *heading, struct error *error)
{
    char *relative = format_text("share/doc/partitur/%s", name), *path = installed_path(relative);
    size_t size;
    char *text = read_file(path, SIZE_MAX, &size, error);
    bool is_read = text != NULL;
    const char *start = is_read ? strstr(text, heading) : NULL;
    if (start)
        printf("%.*s\n", (int)((strstr(start, "\n\n## ") ?: text + size - 1) - start), start);
    free(text);
    free(path);
    free(relative);
    return is_read;
}

static bool print_topic(const char *topic, char **options, struct error *error)
{
    if (MATCHES(topic, "config-vars"))
        return print_variables(options, error);
    if (MATCHES(topic, "open-issues"))
        return print_document("README.md", "## Limits", error);
    if (MATCHES(topic, "license"))
        return print_document("LICENSE", "", error);
    if (MATCHES(topic, "config-summary"))
        print_summary();
    else if (MATCHES(topic, "metrics"))
        print_metrics();
    else if (MATCHES(topic, "--help", "-h"))
        fputs(usage, stdout);
    else if (!MATCHES(topic, "libwrap-summary", "ldaudit"))
        return failure(error, "there is no topic '%s'; see scorep-info --help", topic);
    return true;
}

int info_command(int argc, char **argv)
{
    if (argc < 2) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }
    struct error error;
    if (print_topic(argc > 2 && MATCHES(argv[2], "--help", "-h") ? argv[2] : argv[1], argv + 2, &error))
        return EXIT_SUCCESS;
    print_diagnostic("%s", error.message);
    return EXIT_FAILURE;
}
