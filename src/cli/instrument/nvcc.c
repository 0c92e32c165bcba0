#include "cli/instrument/nvcc.h"

#include <string.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "base/patterns.h"

const char *host_compiler_of_nvcc(const struct build_command *command)
{
    const char *compiler = getenv("NVCC_CCBIN") ?: "g++";
    for (size_t i = 0; i < arrlenu(command->expanded); i++) {
        const char *word = command->expanded[i];
        if (MATCHES(word, "-ccbin=*", "--compiler-bindir=*"))
            compiler = strchr(word, '=') + 1;
        else if (MATCHES(word, "-ccbin", "--compiler-bindir") && i + 1 < arrlenu(command->expanded))
            compiler = command->expanded[i + 1];
    }
    struct stat status;
    return stat(compiler, &status) == 0 && S_ISDIR(status.st_mode) ? format_text("%s/g++", compiler) : compiler;
}

void rephrase_for_nvcc(char ***words, size_t first)
{
    char **rephrased = NULL;
    for (size_t i = first; i < arrlenu(*words); i++) {
        char *word = (*words)[i];
        if (MATCHES(word, "-Xlinker", "-Wl,*")) {
            arrput(rephrased, "-Xlinker");
            word = MATCHES(word, "-Xlinker") ? (*words)[++i] : strchr(word, ',') + 1;
        } else if (!MATCHES(word, "-[ID]*")) {
            arrput(rephrased, "-Xcompiler");
        }
        arrput(rephrased, word);
    }
    arrsetlen(*words, first);
    for_each (word, rephrased)
        arrput(*words, *word);
    arrfree(rephrased);
}
