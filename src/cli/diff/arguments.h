/* What partitur diff and partitur model share: options, reading the runs, and printing JSON. */
#pragma once

#include "cli/options.h"
#include "report/comparison/study.h"

/* A command's own long options count on from OPTION_OWN. An operand arrives as an option too, to keep its place. */
enum { OPTION_OPERAND = 1, OPTION_JSON = 256, OPTION_FOCUS, OPTION_SCALING, OPTION_OWN };

#define STUDY_OPTIONS                                                                                   \
    {"metric", required_argument, NULL, 'm'}, {"focus", required_argument, NULL, OPTION_FOCUS},         \
        {"scaling", required_argument, NULL, OPTION_SCALING}, {"json", no_argument, NULL, OPTION_JSON}, \
    {                                                                                                   \
        "help", no_argument, NULL, 'h'                                                                  \
    }

struct study_request {
    struct study study; /* at first, its runs have only titles and groups */
    const char *page_path;
    bool prints_json, wants_help;
};

/* Gets the operands and the command's own options. */
typedef bool option_taker(void *command, int option, char *value, struct error *error);

bool parse_study_options(struct study_request *request, int argc, char **argv, const struct option *options,
                         option_taker *take, void *command, struct error *error);

/* Writes nothing beside the inputs. */
bool read_runs(struct study *study, bool with_all_metrics, struct error *error);

/* As JSON or with `print`, as requested. */
void print_result(const struct study_request *request, const json_t *result, void (*print)(const json_t *, FILE *));
