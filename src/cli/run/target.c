#include "cli/run/target.h"

#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/patterns.h"
#include "cli/children.h"
#include "model/launch.h"

/* Takes over `path`. */
static char *if_executable(char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

char *find_program(const char *word, const char *directory)
{
    char *found = NULL;
    for (const char *folder = strchr(word, '/') ? NULL : getenv("PATH"), *end; folder && !found;
         folder = *end ? end + 1 : NULL) {
        end = strchrnul(folder, ':');
        found = if_executable(format_text("%.*s%s/%s", (int)(end - folder), folder, end == folder ? "." : "", word));
    }
    return found ? found : if_executable(*word == '/' ? copy_text(word) : format_text("%s/%s", directory, word));
}

static void note_library(struct target *target, const char *name)
{
    target->is_instrumented |= MATCHES(base_name(name), "libpartitur.so*", "libpartitur_mpi*");
    target->uses_open_mpi |= MATCHES(name, "libpartitur_mpi.40.*", "libmpi.so.40");
    target->uses_mpich |= MATCHES(name, "libpartitur_mpich.*", "libmpich.so.*");
    if (is_mpi_library(name))
        snprintf(target->mpi_library, sizeof target->mpi_library, "%s", name);
    target->uses_openmp |= MATCHES(name, "libgomp.so*", "libomp.so*", "libiomp5.so*");
}

static void note_symbol(struct target *target, const char *name, bool is_defined)
{
    target->is_instrumented |= is_defined && strcmp(name, "partitur_start") == 0;
    target->uses_openmp |= strcmp(name, "GOMP_parallel") == 0;
    target->uses_pthreads |= !is_defined && strcmp(name, "pthread_create") == 0;
}

static void inspect_section(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, struct target *target)
{
    Elf_Data *data = elf_getdata(section, NULL);
    const char *name;
    GElf_Dyn entry;
    for (int i = 0; header->sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_NEEDED && (name = elf_strptr(elf, header->sh_link, entry.d_un.d_val)))
            note_library(target, name);
    GElf_Sym symbol;
    for (int i = 0; header->sh_type != SHT_DYNAMIC && gelf_getsym(data, i, &symbol); i++)
        if ((name = elf_strptr(elf, header->sh_link, symbol.st_name)))
            note_symbol(target, name, symbol.st_shndx != SHN_UNDEF);
}

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++)
        if (header.p_type == PT_INTERP)
            return true;
    return false;
}

/* Only the dynamic linker knows what a program's libraries bring along. */
static void ask_dynamic_linker(const char *path, struct target *target)
{
    char *libraries = output_of((char *[]){"ldd", (char *)path, NULL});
    for (char *rest = libraries, *word; (word = strsep(&rest, " \t\n"));)
        note_library(target, word);
    free(libraries);
}

struct target inspect_target(const char *path)
{
    /* A stripped static program has no symbols, but still the runtime's table of settings. */
    static const char setting[] = "SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY";
    struct target target = {0};
    struct mapped_file file;
    struct error error;
    if (!map_file(path, &file, &error))
        return target;
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file.bytes, file.size);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
        if (header.sh_type == SHT_DYNAMIC || header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            inspect_section(elf, section, &header, &target);
    target.is_script = elf_kind(elf) != ELF_K_ELF;
    target.is_static = !target.is_script && !has_interpreter(elf);
    if (!target.is_instrumented && target.is_static)
        target.is_instrumented = memmem(file.bytes, file.size, setting, sizeof setting) != NULL;
    else if (!target.is_instrumented && !target.is_script)
        ask_dynamic_linker(path, &target);
    elf_end(elf);
    unmap_file(&file);
    return target;
}
