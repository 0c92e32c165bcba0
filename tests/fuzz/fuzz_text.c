/* The parsers of text. The first part is read as a filter, as a selection and as a setting. The others
 * are a region's name, symbol and file, which the filter and the selection are asked about. */
#include <unistd.h>

#include "base/containers.h"
#include "base/shell_words.h"
#include "format/filter.h"
#include "format/filter_syntax.h"
#include "format/selection.h"
#include "format/signature.h"
#include "model/settings.h"
#include "support.h"

static const char PATH[] = "input.txt";

static void try_filter(const char *name, const char *symbol, const char *file)
{
    struct error error;
    struct filter *filter = filter_read(PATH, &error);
    if (!filter) {
        require_mention(&error, PATH);
        return;
    }
    filter_apply(filter, name, symbol, file);
    filter_report_unmatched(filter);
    filter_free(filter);
}

static void try_signatures(const char *pattern, const char *name)
{
    struct signature wanted, function;
    signature_of_function(&function, name);
    if (signature_of_pattern(&wanted, pattern)) {
        signature_may_agree(&wanted, &function);
        signature_free(&wanted);
    }
    signature_free(&function);
    free(canonical_symbol(name));
    free(filter_quote(name));
}

static void try_selection(const char *name)
{
    struct error error;
    struct selection *selection = selection_read(PATH, &error);
    if (!selection) {
        require_mention(&error, PATH);
        return;
    }
    const struct visit_range *ranges = selection_find(selection, name);
    for_each (range, ranges)
        REQUIRE(range->first <= range->last);
    selection_free(selection);
}

/* The text is an entry of the environment: a name, perhaps misspelt, and a value. */
static void try_setting(char *text)
{
    char **own_environment = environ;
    environ = (char *[]){text, NULL};
    struct settings settings;
    struct error error;
    if (settings_read(&settings, true, &error))
        settings_write(&settings, discarding_stream());
    print_command(discarding_stream(), environ);
    environ = own_environment;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct mapped_file rest = {bytes, size}, contents = take_part(&rest);
    enter_empty_folder();
    put_file(PATH, contents);
    char *text = part_as_text(contents), *name = part_as_text(take_part(&rest));
    char *symbol = part_as_text(take_part(&rest)), *file = part_as_text(rest);
    try_filter(name, symbol, file);
    try_signatures(text, name);
    try_selection(name);
    try_setting(text);
    free(text);
    free(name);
    free(symbol);
    free(file);
    return 0;
}
