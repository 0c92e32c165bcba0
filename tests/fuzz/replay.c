/* Stands in for libFuzzer: gives each file in a folder to the target, and fails if there is none. */
#include <glob.h>

#include "base/memory.h"
#include "support.h"

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    char *folder = realpath(argv[1], NULL);
    REQUIRE(folder);
    char *pattern = format_text("%s/*", folder);
    glob_t inputs;
    REQUIRE(glob(pattern, 0, NULL, &inputs) == 0);
    for (size_t i = 0; i < inputs.gl_pathc; i++) {
        struct mapped_file input;
        struct error error;
        fprintf(stderr, "%s\n", inputs.gl_pathv[i]);
        REQUIRE(map_file(inputs.gl_pathv[i], &input, &error));
        LLVMFuzzerTestOneInput(input.bytes, input.size);
        unmap_file(&input);
    }
    globfree(&inputs);
    free(pattern);
    free(folder);
    return 0;
}
