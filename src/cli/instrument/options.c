#include "cli/instrument/options.h"

#include "base/error.h"
#include "base/patterns.h"

// clang-format off
/* These ask for what happens anyway, or for what a setting decides at run time. */
static const char *const options_without_effect[] = {
    "--cuda", "--nocuda", "--nohip", "--openacc", "--noopenacc", "--kokkos", "--nokokkos", "--nopdt", "--noonline-access",
    "--mutex=*", "--preprocess", "--nopreprocess", "--disable-preprocessing", "--no-as-needed", "--static", "--dynamic",
    "--compiler-plugin-arg=*", "--compiler-arg=*", "--memory", "--memory=*", "--nomemory", "--io=none", "--io=posix",
    "--io=*:posix", "--noio", NULL};

/* A build file that has these still gives a program in which everything else is measured. */
static const char *const unsupported_options[] = {
    "--hip", "--mpp=shmem", "--pdt", "--pdt=*", "--online-access",
    "--libwrap=*", "--cobi", NULL};
// clang-format on

static bool read_switch(const char *option, struct instrumentation *wanted)
{
    bool is_off = MATCHES(option, "--no*", "*=none");
    if (MATCHES(option, "--compiler", "--nocompiler"))
        wanted->without_functions = is_off;
    else if (MATCHES(option, "--user", "--nouser"))
        wanted->with_user_macros = !is_off;
    else if (MATCHES(option, "--pomp", "--nopomp"))
        wanted->with_pomp = !is_off;
    else if (MATCHES(option, "--mpp=mpi", "--mpp=none", "--mpi", "--nompi"))
        wanted->mpi = is_off ? CHOICE_NO : CHOICE_YES;
    else if (MATCHES(option, "--opencl", "--opencl=*", "--noopencl"))
        wanted->opencl = is_off ? CHOICE_NO : CHOICE_YES;
    else
        return false;
    return true;
}

static bool read_score_p_option(const char *option, struct instrumentation *wanted)
{
    if (MATCHES(option, "--keep-inlining")) {
        wanted->keeps_inlining = true;
    } else if (MATCHES(option, "--thread=omp", "--thread=omp:*", "--thread=pthread", "--thread=pthread:*",
                       "--thread=none", "--openmp", "--noopenmp")) {
        wanted->openmp = MATCHES(option, "--thread=omp*", "--openmp") ? CHOICE_YES : CHOICE_NO;
        wanted->without_threads = MATCHES(option, "--thread=none");
    } else if (matches_any(option, unsupported_options)) {
        wanted->unsupported = option;
    } else {
        return read_switch(option, wanted) || matches_any(option, options_without_effect);
    }
    return true;
}

/* Scalasca's skin has other words for some options. */
static bool read_skin_option(const char *option, struct instrumentation *wanted)
{
    static const struct {
        const char *word, *options[4];
    } meanings[] = {{"-comp=all", {"--compiler"}},
                    {"-comp=none", {"--nocompiler"}},
                    {"-pomp", {"--pomp"}},
                    {"-pdt", {"--pdt"}},
                    {"-mode=auto", {NULL}},
                    {"-mode=none", {"--nocompiler", "--nompi", "--noopenmp"}},
                    {"-mode=serial", {"--nompi", "--noopenmp"}},
                    {"-mode=mpi", {"--mpi"}},
                    {"-mode=omp", {"--openmp"}},
                    {"-mode=ompi", {"--openmp", "--mpi"}}};
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (MATCHES(option, meanings[i].word)) {
            for (const char *const *meant = meanings[i].options; *meant; meant++)
                read_score_p_option(*meant, wanted);
            return true;
        }
    return false;
}

bool read_instrumentation_option(const char *option, struct instrumentation *wanted)
{
    return read_score_p_option(option, wanted) || read_skin_option(option, wanted);
}

void warn_of_unsupported_option(const struct instrumentation *wanted)
{
    if (wanted->unsupported)
        print_diagnostic("warning: %s is not supported; everything else is measured", wanted->unsupported);
}
