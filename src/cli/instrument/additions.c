#include "cli/instrument/additions.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HAVE_DECL_BASENAME 1 /* libiberty.h would declare it differently */
#include <libiberty/libiberty.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "base/text_list.h"
#include "cli/installation.h"
#include "cli/instrument/nvcc.h"
#include "machine/conventions.h"
#include "symbols/binary.h"

/* Tail calls would falsify call paths, and folding would merge identical functions. */
#define GCC_HOOKS GCC_HOOK_FLAGS " -fno-optimize-sibling-calls -fno-ipa-icf -fno-partial-inlining"

/* Every call of a function that is not declared inline stays a call, also where it has no effect. GCC would have
 * inlined large `inline` functions because they are called once; the two limits make up for that. With the first alone,
 * they would crowd out the small ones. */
#define GCC_EXACT_VISITS                                                                                       \
    "-fno-inline-functions -fno-inline-functions-called-once -fno-inline-small-functions -fno-ipa-pure-const " \
    "-fno-ipa-modref --param=max-inline-insns-single=1000 --param=large-function-insns=100000"

/* Its hooks find the function's return address through the frame pointer. */
#define CLANG_HOOKS "-finstrument-functions-after-inlining -fno-omit-frame-pointer -fno-optimize-sibling-calls"
#define CLANG_EXACT_VISITS "-finline-hint-functions"

/* See the runtime's unwinding.c. */
#define WRAPPED_JUMPS \
    "-Wl,--wrap=longjmp,--wrap=_longjmp,--wrap=siglongjmp,--wrap=__longjmp_chk,--wrap=__cxa_begin_catch"

/* Once a static program has some Pthread functions, as ours does, GCC's libraries call these through weak references.
 */
#define WEAKLY_USED_FUNCTIONS                                                                                          \
    "-upthread_mutex_init -upthread_mutex_destroy -upthread_mutex_trylock -upthread_cond_init -upthread_cond_destroy " \
    "-upthread_cond_wait -upthread_cond_signal -upthread_cond_broadcast -upthread_create -upthread_join "              \
    "-upthread_key_delete -upthread_getspecific -upthread_once -upthread_self"

static void add_words(char ***words, const char *text)
{
    append_parts(words, copy_text(text), BLANKS);
}

/* A file given this way is safe from an earlier -x, and may have commas in its name. */
static void add_for_linker(char ***words, char *word)
{
    arrput(*words, "-Xlinker");
    arrput(*words, word);
}

void add_preprocessor_flags(char ***words, const struct instrumentation *wanted)
{
    char *headers = installed_path("include");
    arrput(*words, format_text("-I%s", headers));
    arrput(*words, format_text("-I%s/scorep", headers));
    if (wanted->with_user_macros)
        arrput(*words, "-DSCOREP_USER_ENABLE");
    free(headers);
}

bool add_compile_flags(char ***words, const struct build_command *command, const struct toolchain *toolchain,
                       const struct instrumentation *wanted, struct error *error)
{
    if (wanted->without_functions)
        return true;
    enum compiler_family family = toolchain->family;
    if (family == COMPILER_OTHER)
        return !command->compiles ||
               failure(error,
                       "%s cannot be run, or is neither GCC nor Clang. With --nocompiler, any compiler works and "
                       "MPI calls are still measured.",
                       toolchain->compiler);
    /* GCC needs them when linking too, for -flto. */
    if (family == COMPILER_CLANG && !command->compiles)
        return true;
    add_words(words, family == COMPILER_GCC ? GCC_HOOKS : CLANG_HOOKS);
    if (family == COMPILER_GCC && HAS_ARGUMENT(command, "-masm=intel")) {
        arrput(*words, "-Xassembler");
        arrput(*words, installed_path("lib/partitur_intel_syntax.s"));
    }
    if (!wanted->keeps_inlining)
        add_words(words, family == COMPILER_GCC ? GCC_EXACT_VISITS : CLANG_EXACT_VISITS);
    if (command->compiles && !command->has_debug_info)
        add_words(words, "-g1");
    return true;
}

static char *find_mpi_adapter(const char *library, struct error *error)
{
    struct binary *binary = binary_open(library, error);
    if (!binary) {
        error_add_context(error, "cannot tell which MPI library the program uses");
        return NULL;
    }
    const char *soname = binary_soname(binary);
    char *adapter = soname ? installed_mpi_adapter(soname) : NULL;
    if (!adapter || access(adapter, R_OK) != 0) {
        error_format(error,
                     "this Partitur was not built for the MPI library %s. Build it again with that MPI's mpicc on "
                     "PATH, or use --mpp=none to leave MPI unmeasured.",
                     library);
        free(adapter);
        adapter = NULL;
    }
    binary_close(binary);
    return adapter;
}

static bool add_mpi_adapter(char ***paths, const struct build_command *command, const struct toolchain *toolchain,
                            enum choice mpi, struct error *error)
{
    if (mpi == CHOICE_NO)
        return true;
    char *library = find_linked_library(command, toolchain, "mpi");
    if (!library)
        library = find_linked_library(command, toolchain, "mpich");
    if (!library && mpi == CHOICE_AUTOMATIC)
        return true;
    if (!library) {
        /* The command brings MPI in some way that we cannot see, so assume the default one. */
        struct build_command mpicc = read_build_command(1, (char *[]){"mpicc", NULL});
        struct toolchain wrapper = find_toolchain(&mpicc);
        return wrapper.added ? add_mpi_adapter(paths, &mpicc, &wrapper, CHOICE_AUTOMATIC, error)
                             : failure(error, "--mpp=mpi: the command links no MPI library, and mpicc is not on PATH");
    }
    char *adapter = command->is_static ? NULL : find_mpi_adapter(library, error);
    free(library);
    if (command->is_static)
        return failure(error, "MPI programs must be linked dynamically; leave out -static");
    if (adapter)
        arrput(*paths, adapter);
    return adapter != NULL;
}

static bool add_openmp_adapter(char ***paths, const struct build_command *command, enum compiler_family family,
                               enum choice openmp, struct error *error)
{
    static const char *const llvm[] = {"-lomp", "-liomp5", "*libomp.so*", "*libiomp5.so*", NULL};
    static const char *const gnu[] = {"-lgomp", "-fopenacc", "*libgomp.so*", NULL};
    static const char *const either[] = {"-fopenmp",        "-fopenmp=*",    "-*[=, ]-fopenmp",
                                         "-*-fopenmp[, ]*", "-fopenmp[, ]*", NULL};
    bool is_wanted = openmp == CHOICE_YES || has_argument(command, either);
    if (openmp == CHOICE_NO || !(is_wanted || has_argument(command, llvm) || has_argument(command, gnu)))
        return true;
    bool uses_llvm = has_argument(command, llvm) || (family == COMPILER_CLANG && !has_argument(command, gnu));
    char *adapter = installed_path(uses_llvm ? "lib/libpartitur_ompt.so" : "lib/libpartitur_gomp.so");
    arrput(*paths, adapter);
    return access(adapter, R_OK) == 0 ||
           failure(error,
                   "this Partitur was built without support for %s. Install it and build Partitur again, or use "
                   "--thread=pthread to leave OpenMP unmeasured.",
                   uses_llvm ? "libomp" : "libgomp");
}

static void add_opencl_adapter(char ***paths, const struct build_command *command, enum choice opencl)
{
    if (opencl == CHOICE_NO || (opencl == CHOICE_AUTOMATIC && !HAS_ARGUMENT(command, "-lOpenCL", "*libOpenCL.so*")))
        return;
    char *adapter = installed_path("lib/libpartitur_opencl.so");
    if (access(adapter, R_OK) == 0) {
        arrput(*paths, adapter);
        return;
    }
    print_diagnostic("warning: this Partitur was built without OpenCL's headers; everything else is measured");
    free(adapter);
}

bool add_libraries(char ***paths, const struct build_command *command, const struct toolchain *toolchain,
                   const struct instrumentation *wanted, struct error *error)
{
    if (!add_mpi_adapter(paths, command, toolchain, wanted->mpi, error))
        return false;
    if (command->is_static)
        return true;
    add_opencl_adapter(paths, command, wanted->opencl);
    if (!wanted->without_threads) {
        if (!add_openmp_adapter(paths, command, toolchain->family, wanted->openmp, error))
            return false;
        arrput(*paths, installed_path("lib/libpartitur_pthread.so"));
    }
    arrput(*paths, installed_path("lib/libpartitur.so"));
    return true;
}

static bool add_needed_libraries(char ***words, const struct build_command *command, const struct toolchain *toolchain,
                                 const struct instrumentation *wanted, struct error *error)
{
    char **paths = NULL;
    bool are_found = add_libraries(&paths, command, toolchain, wanted, error);
    arrput(*words, BEGIN_NEEDED_LIBRARIES);
    for_each (path, paths)
        add_for_linker(words, *path);
    arrput(*words, END_NEEDED_LIBRARIES);
    arrfree(paths);
    return are_found;
}

void add_module_flags(char ***words)
{
    add_words(words, WRAPPED_JUMPS);
#ifdef SANITIZER_FLAG
    add_words(words, SANITIZER_FLAG);
#endif
}

static void add_link_flags(char ***words, const struct build_command *command)
{
    add_for_linker(words, installed_path("lib/" MODULE_OBJECT));
    add_module_flags(words);
    if (command->is_probe)
        add_words(words, "-Wl,--defsym=partitur_is_configure_probe=1");
    if (command->is_static) {
        add_for_linker(words, installed_path("lib/partitur_static.o"));
        add_words(words, STATIC_RUNTIME_LIBRARIES " " WEAKLY_USED_FUNCTIONS);
    } else {
        add_for_linker(words, "-rpath");
        add_for_linker(words, installed_path("lib"));
    }
}

/* Replaces the words from `first` on with a response file, which lasts as long as this process. */
static void pack_words(char ***words, size_t first)
{
    int descriptor = arrlenu(*words) > first ? memfd_create("flags", 0) : -1;
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (!stream)
        return;
    arrput(*words, NULL);
    bool is_packed = writeargv(*words + first, stream) == 0 && fflush(stream) == 0;
    arrsetlen(*words, is_packed ? first : arrlenu(*words) - 1);
    if (is_packed)
        arrput(*words, format_text("@/proc/self/fd/%d", descriptor));
}

char **instrumented_command(const struct build_command *command, const struct toolchain *toolchain,
                            const struct instrumentation *wanted, struct error *error)
{
    char **words = NULL;
    for_each (word, command->prefix)
        arrput(words, *word);
    bool is_possible = !command->links || add_needed_libraries(&words, command, toolchain, wanted, error);
    if (toolchain->prefers_few_words)
        pack_words(&words, arrlenu(command->prefix));
    if (command->is_nvcc)
        rephrase_for_nvcc(&words, arrlenu(command->prefix));
    for_each (word, command->arguments)
        arrput(words, *word);
    size_t end_of_arguments = arrlenu(words);
    /* After the user's flags, so that our code generation wins, and their headers. */
    if (command->preprocesses)
        add_preprocessor_flags(&words, wanted);
    if (command->compiles || command->links)
        is_possible = is_possible && add_compile_flags(&words, command, toolchain, wanted, error);
    if (command->links)
        add_link_flags(&words, command);
    if (toolchain->prefers_few_words)
        pack_words(&words, end_of_arguments);
    if (command->is_nvcc)
        rephrase_for_nvcc(&words, end_of_arguments);
    arrput(words, NULL);
    if (!is_possible)
        arrfree(words);
    return words;
}
