/* partitur recover. */
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "report/recovery/recovery.h"

static const char usage[] =
    "Usage: partitur recover DIRECTORY\n"
    "\n"
    "Makes the profile and trace of a run that crashed or was killed, and says where each thread was.\n"
    "scan, square, scout and scorep-score do this by themselves.\n";

int recover_command(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    struct error error;
    int option = next_option(argc, argv, ":h", options, &error);
    if (option == 'h') {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (option == OPTIONS_END &&
        (optind + 1 == argc || failure(&error, "expected one experiment directory; see partitur recover --help")) &&
        recover_experiment(argv[optind], stdout, &error))
        return EXIT_SUCCESS;
    print_diagnostic("%s", error.message);
    return EXIT_FAILURE;
}
