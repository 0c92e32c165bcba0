#include "symbols/names.h"

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* libiberty.h would declare it differently */
#include <libiberty/demangle.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "base/text.h"
#include "symbols/binary.h"

/* GCC names a coroutine's body after a parameter of the type "<length><symbol of the coroutine>.Frame". */
static const char *coroutine_symbol(const char *symbol)
{
    const char *frame = starts_with(symbol, "_Z") ? strstr(symbol, ".Frame") : NULL;
    for (const char *at = symbol; frame && at < frame; at++) {
        char *name;
        if (*at == 'E' && strtol(at + 1, &name, 10) == frame + strlen(".Frame") - name)
            return name;
    }
    return NULL;
}

char *original_symbol_name(const char *symbol)
{
    const char *coroutine = coroutine_symbol(symbol);
    if (coroutine)
        symbol = coroutine;
    const char *procedure = strstr(symbol, "_MOD_"), *rest = procedure ? procedure : symbol + (*symbol != '\0');
    return format_text("%.*s", (int)(rest - symbol + (ptrdiff_t)strcspn(rest, ".@")), symbol);
}

static void append_text(const char *part, size_t length, void *text)
{
    if (length)
        memcpy(arraddnptr(*(char **)text, length), part, length);
}

/* gfortran names a module's procedure __module_MOD_name, or __module.submodule_MOD_name. */
static char *module_procedure_name(const char *symbol)
{
    const char *separator = starts_with(symbol, "__") ? strstr(symbol, "_MOD_") : NULL;
    if (!separator || separator < symbol + 3)
        return NULL;
    return format_text("%.*s::%s", (int)(separator - symbol - 2), symbol + 2, separator + strlen("_MOD_"));
}

char *display_name(const char *symbol, const char *source_name)
{
    char *demangled = NULL, *name;
    if (cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append_text, &demangled))
        name = format_text("%.*s", (int)arrlen(demangled), demangled);
    else
        name = module_procedure_name(symbol);
    arrfree(demangled);
    return name ? name : copy_text(source_name ? source_name : symbol);
}

bool is_thunk_name(const char *symbol)
{
    return starts_with(symbol, "_ZT") && symbol[3] && strchr("hvc", symbol[3]);
}

bool is_generated_name(const char *symbol)
{
    /* Every pattern needs one of these, and most names have neither. */
    if (*symbol != '_' && !strchr(symbol, '.'))
        return false;
    static const char *const patterns[] = {"_GLOBAL__*",        "_Z*__static_initialization_and_destruction_*",
                                           "__cxx_global_*",    "__clang_call_terminate",
                                           "__tcf_*",           "__tls_init",
                                           "_ZT[HW]*",          "_sub_[ID]_*",
                                           "*._omp_fn.*",       "*._omp_cpyfn.*",
                                           "*.omp_outlined*",   ".omp*",
                                           "*.resolver",        "_Z*.Frame*.destroy*",
                                           "master.[0-9]*",     "__*_MOD___copy_*",
                                           "__*_MOD___final_*", NULL};
    static const char *const of_nvcc[] = {"_Z*__device_stub__*", "_Z*__sti____cudaRegisterAll*",
                                          "_Z*__cudaUnregisterBinaryUtil*", "_ZL[0-9]*__nv_*", NULL};
    return matches_any(symbol, patterns) || (strstr(symbol, "__") && matches_any(symbol, of_nvcc));
}

bool is_library_function(const struct function *function)
{
    /* A range would end with NVTX's function that begins it. */
    if (*function->file && MATCHES(function->file, "*/nvtx3/*", "*/targets/*-linux/include/*", "/usr/local/cuda*"))
        return true;
    if (*function->file)
        return MATCHES(function->file, "/usr/include/*", "*/include/c++/*", "*/lib/gcc/*/include/*",
                       "*/lib/clang/*/include/*");
    return MATCHES(function->mangled_name, "_ZS[tabsiod]*", "_ZNS[tabsiod]*", "_ZN[KRO]S[tabsiod]*", "_ZN9__gnu_cxx*",
                   "_ZNK9__gnu_cxx*", "nvtx[A-Z]*", "_ZN5nvtx3*");
}
