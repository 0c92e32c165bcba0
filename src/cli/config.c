/* partitur config, or scorep-config: prints the flags that the instrumenter would add. */
#include <string.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/instrument/additions.h"
#include "cli/instrument/nvcc.h"

static const char usage[] =
    "Usage: scorep-config [OPTIONS] QUERY...\n"
    "\n"
    "Queries, each answered in one line:\n"
    "  --cflags, --cxxflags, --fflags  flags for compiling\n"
    "  --cppflags, --inc               only those for the preprocessor\n"
    "  --ldflags, --libs               flags and libraries for linking\n"
    "  --preload-libs                  the libraries, for LD_PRELOAD\n"
    "  --remap-specfile                the recipe with which cube_remap2 post-processes a profile\n"
    "  --prefix, --version, --revision, --cc, --cxx, --fc, --mpicc, --mpicxx, --mpifc, --help\n"
    "\n"
    "Options:\n"
    "  --for=COMPILER    the compiler that gets the flags, such as clang or mpicc.mpich (default: gcc)\n"
    "  --nvcc            spell the flags so that nvcc passes them on to that compiler\n" //
    INSTRUMENTATION_OPTIONS_HELP;

/* The empty answers are about parts that Score-P needs besides its libraries. */
static const struct {
    const char *query, *answer;
} fixed_answers[] = {
    {"--version", INTERFACE_VERSION},
    {"--*revision", "Partitur " PARTITUR_VERSION},
    {"--cc", "gcc"},
    {"--cxx", "g++"},
    {"--fc", "gfortran"},
    {"--mpicc", "mpicc"},
    {"--mpicxx", "mpicxx"},
    {"--mpifc", "mpif90"},
    {"--shmem*", ""},
    {"--*libtool", ""},
    {"--libwrap-support", "false"},
    {"--mgmt-libs", ""},
    {"--constructor", ""},
    {"--ldaudit", ""},
    {"--adapter-init", "/* Partitur's adapters start by themselves. */\ntypedef int partitur_needs_no_adapter_list;"},
};

struct request {
    struct instrumentation wanted;
    char *compiler;
    bool is_for_nvcc;
};

static bool add_compiler_flags(char ***words, const struct request *request, struct error *error)
{
    struct build_command command = read_build_command(2, (char *[]){request->compiler, "any.c", NULL});
    struct toolchain toolchain = find_toolchain(&command);
    add_preprocessor_flags(words, &request->wanted);
    return add_compile_flags(words, &command, &toolchain, &request->wanted, error);
}

static bool add_library_paths(char ***paths, const struct request *request, struct error *error)
{
    struct build_command command = read_build_command(2, (char *[]){request->compiler, "any.o", NULL});
    struct toolchain toolchain = find_toolchain(&command);
    return add_libraries(paths, &command, &toolchain, &request->wanted, error);
}

/* Build scripts pick out the words that start with -l. */
static bool add_library_flags(char ***words, const struct request *request, struct error *error)
{
    char **paths = NULL;
    bool are_found = add_library_paths(&paths, request, error);
    arrput(*words, "-l:" MODULE_OBJECT);
    arrput(*words, BEGIN_NEEDED_LIBRARIES);
    for_each (path, paths) {
        const char *name = base_name(*path) + strlen("lib");
        arrput(*words, format_text("-l%.*s", (int)(strlen(name) - strlen(".so")), name));
    }
    arrput(*words, END_NEEDED_LIBRARIES);
    arrfree(paths);
    return are_found;
}

static void add_linker_flags(char ***words)
{
    char *libraries = installed_path("lib");
    arrput(*words, format_text("-L%s", libraries));
    arrput(*words, format_text("-Wl,-rpath,%s", libraries));
    add_module_flags(words);
    free(libraries);
}

static bool add_answer(char ***words, const char *query, const struct request *request, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(fixed_answers); i++) {
        if (MATCHES(query, fixed_answers[i].query)) {
            arrput(*words, (char *)fixed_answers[i].answer);
            return true;
        }
    }
    if (MATCHES(query, "--cflags", "--cxxflags", "--fflags"))
        return add_compiler_flags(words, request, error);
    if (MATCHES(query, "--libs", "--event-libs"))
        return add_library_flags(words, request, error);
    if (MATCHES(query, "--preload-libs"))
        return add_library_paths(words, request, error);
    if (MATCHES(query, "--cppflags", "--cppflags=*", "--inc"))
        add_preprocessor_flags(words, &request->wanted);
    else if (MATCHES(query, "--ldflags"))
        add_linker_flags(words);
    else if (MATCHES(query, "--prefix"))
        arrput(*words, installation_prefix());
    else if (MATCHES(query, "--remap-specfile"))
        arrput(*words, installed_path("share/partitur/profile.spec"));
    else
        return failure(error, "there is no option %s; see scorep-config --help", query);
    return true;
}

static bool print_answer(const char *query, const struct request *request)
{
    char **words = NULL;
    struct error error;
    bool is_answered = add_answer(&words, query, request, &error);
    if (!is_answered)
        print_diagnostic("%s", error.message);
    if (request->is_for_nvcc && MATCHES(query, "--*flags", "--cppflags=*", "--libs", "--event-libs"))
        rephrase_for_nvcc(&words, 0);
    for (size_t i = 0; is_answered && i < arrlenu(words); i++)
        printf("%s%c", words[i], i + 1 < arrlenu(words) ? ' ' : '\n');
    arrfree(words);
    return is_answered;
}

int config_command(int argc, char **argv)
{
    /* No argument is no failure: the Python bindings check their options by leaving out the query. */
    if (argc == 1 || MATCHES(argv[1], "--help", "-h")) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    struct request request = {.compiler = "gcc"};
    char **queries = NULL;
    for (int i = 1; i < argc; i++) {
        if (MATCHES(argv[i], "--for=?*"))
            request.compiler = strchr(argv[i], '=') + 1;
        else if (MATCHES(argv[i], "--nvcc"))
            request.is_for_nvcc = true;
        else if (MATCHES(argv[i], "--target"))
            i++;
        else if (!MATCHES(argv[i], "--target=*") && !read_instrumentation_option(argv[i], &request.wanted))
            arrput(queries, argv[i]);
    }
    warn_of_unsupported_option(&request.wanted);
    bool are_answered = true;
    for_each (query, queries)
        are_answered = are_answered && print_answer(*query, &request);
    arrfree(queries);
    return are_answered ? EXIT_SUCCESS : EXIT_FAILURE;
}
