/* partitur recover. */
#include <stdlib.h>

#include "base/patterns.h"
#include "cli/commands.h"
#include "report/recovery.h"

static const char usage[] =
    "Usage: partitur recover DIRECTORY\n"
    "\n"
    "Makes the profile and trace of a run that crashed or was killed, and says where each thread was.\n"
    "scan, square, scout and scorep-score do this by themselves.\n";

int recover_command(int argc, char **argv)
{
    bool wants_help = argc == 2 && MATCHES(argv[1], "-h", "--help");
    if (argc != 2 || wants_help) {
        fputs(usage, wants_help ? stdout : stderr);
        return wants_help ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    struct error error;
    if (recover_experiment(argv[1], stdout, &error))
        return EXIT_SUCCESS;
    print_diagnostic("%s", error.message);
    return EXIT_FAILURE;
}
