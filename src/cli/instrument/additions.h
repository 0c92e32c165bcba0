/* The flags and libraries that turn a command into an instrumenting one. Each `add_` appends to a growable array. */
#pragma once

#include "cli/instrument/options.h"
#include "cli/instrument/toolchain.h"

void add_preprocessor_flags(char ***words, const struct instrumentation *wanted);
bool add_compile_flags(char ***words, const struct build_command *command, const struct toolchain *toolchain,
                       const struct instrumentation *wanted, struct error *error);

/* Paths of shared libraries. They must be linked even if they seem unneeded, and before those that they stand in for.
 */
bool add_libraries(char ***paths, const struct build_command *command, const struct toolchain *toolchain,
                   const struct instrumentation *wanted, struct error *error);

#define BEGIN_NEEDED_LIBRARIES "-Wl,--push-state,--no-as-needed"
#define END_NEEDED_LIBRARIES "-Wl,--pop-state"

/* Each executable and library needs this object, from the installation's lib/, and these flags. */
#define MODULE_OBJECT "partitur_module.o"
void add_module_flags(char ***words);

/* The whole command as a growable array that ends in NULL; NULL on failure. */
char **instrumented_command(const struct build_command *command, const struct toolchain *toolchain,
                            const struct instrumentation *wanted, struct error *error);
