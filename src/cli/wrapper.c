/* scorep-wrapper, and the links to it such as scorep-mpicc: for build systems that want a compiler of one word. */
#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "base/text_list.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/instrument/runner.h"

#define LINK_PREFIX "scorep-"

static const char usage[] =
    "Usage: scorep-COMPILER [ARGUMENTS]\n"
    "       scorep-wrapper --create COMPILER [DIRECTORY]\n"
    "\n"
    "The first is the same as `scorep COMPILER ARGUMENTS`. The second makes such a command, beside the others or in\n"
    "DIRECTORY.\n"
    "\n"
    "  SCOREP_WRAPPER_INSTRUMENTER_FLAGS  options for scorep\n"
    "  SCOREP_WRAPPER_COMPILER_FLAGS      more options for the compiler\n"
    "  SCOREP_WRAPPER=off                 run only the compiler\n";

static int create_link(const char *compiler, const char *directory)
{
    if (!*compiler || strchr(compiler, '/')) {
        print_diagnostic("'%s' must be the name of a compiler on PATH, without a directory", compiler);
        return EXIT_FAILURE;
    }
    char *bin = installed_path("bin");
    char *target = directory ? format_text("%s/partitur", bin) : copy_text("partitur");
    char *link = format_text("%s/" LINK_PREFIX "%s", directory ?: bin, compiler);
    bool is_created = symlink(target, link) == 0;
    if (!is_created)
        print_diagnostic("cannot create %s: %m", link);
    free(link);
    free(target);
    free(bin);
    return is_created ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void add_flags_from(char ***words, const char *variable)
{
    append_parts(words, copy_text(getenv(variable) ?: ""), BLANKS);
}

static int wrap(char *compiler, int argc, char **argv)
{
    if (MATCHES(getenv("SCOREP_WRAPPER") ?: "", "off", "OFF")) {
        argv[0] = compiler;
        return become_command(&(struct runner){0}, argv);
    }
    char **words = NULL;
    arrput(words, "scorep");
    add_flags_from(&words, "SCOREP_WRAPPER_INSTRUMENTER_FLAGS");
    arrput(words, compiler);
    add_flags_from(&words, "SCOREP_WRAPPER_COMPILER_FLAGS");
    for (int i = 1; i <= argc; i++)
        arrput(words, argv[i]);
    set_message_prefix("scorep");
    int status = instrument_command((int)arrlen(words) - 1, words);
    arrfree(words);
    return status;
}

int wrapper_command(int argc, char **argv)
{
    char *name = (char *)base_name(argv[0]);
    if (!MATCHES(name, "wrapper", LINK_PREFIX "wrapper"))
        return wrap(name + strlen(LINK_PREFIX), argc, argv);
    if ((argc == 3 || argc == 4) && MATCHES(argv[1], "--create"))
        return create_link(argv[2], argv[3]);
    bool wants_help = argc == 2 && MATCHES(argv[1], "--help", "-h");
    if (argc > 1 && !MATCHES(argv[1], "--help", "-h", "--create")) {
        print_diagnostic("unknown option %s; see --help", argv[1]);
        return EXIT_FAILURE;
    }
    fputs(usage, wants_help ? stdout : stderr);
    return wants_help ? EXIT_SUCCESS : EXIT_FAILURE;
}
