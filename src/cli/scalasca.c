/* scalasca: passes its arguments on to skin, scan or square. */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/instrument/runner.h"

static const char usage[] = "Usage: scalasca [-n] [-v] ACTION ARGUMENTS\n"
                            "\n"
                            "  -instrument COMMAND   compile or link: the same as skin and scorep\n"
                            "  -analyze COMMAND      measure and analyse: the same as scan\n"
                            "  -examine EXPERIMENT   post-process and report: the same as square\n"
                            "\n"
                            "  -v, --verbose         print that command\n"
                            "  -n, --dry-run         print it and stop\n"
                            "  -c, --show-config     say what this installation supports\n"
                            "  --remap-specfile      print the path of the recipe for cube_remap2\n"
                            "  -V, --version, -h, --help, --quickref\n";

/* `option` has one dash. */
static const char *command_for(const char *option)
{
    if (MATCHES(option, "-i", "-inst", "-instrument"))
        return "bin/skin";
    if (MATCHES(option, "-a", "-anal", "-analy[sz]e"))
        return "bin/scan";
    return MATCHES(option, "-e", "-exam", "-examine", "-explore") ? "bin/square" : NULL;
}

static int answer(const char *option)
{
    if (MATCHES(option, "-c", "-show-config"))
        return info_command(2, (char *[]){"info", "config-summary", NULL});
    if (MATCHES(option, "-remap-specfile")) {
        char *path = installed_path("share/partitur/scout.spec");
        puts(path);
        free(path);
        return EXIT_SUCCESS;
    }
    if (!MATCHES(option, "-V", "-version", "-h", "-help", "-[?]", "-quickref")) {
        print_diagnostic("there is no action %s; see scalasca --help", option);
        return EXIT_FAILURE;
    }
    fputs(MATCHES(option, "-V", "-version") ? "Scalasca 2.6 (interface), Partitur " PARTITUR_VERSION "\n" : usage,
          stdout);
    return EXIT_SUCCESS;
}

int scalasca_command(int argc, char **argv)
{
    struct runner runner = {0};
    for (int i = 1; i < argc; i++) {
        const char *option = argv[i] + MATCHES(argv[i], "--*");
        if (command_for(option)) {
            argv[i] = installed_path(command_for(option));
            return become_command(&runner, argv + i);
        }
        if (MATCHES(option, "-n", "-dry-run"))
            runner.is_dry_run = true;
        else if (MATCHES(option, "-v", "-verbose"))
            runner.is_verbose = true;
        else
            return answer(option);
    }
    fputs(usage, stderr);
    return EXIT_FAILURE;
}
