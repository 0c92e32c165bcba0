/* nvcc leaves the host's code to another compiler, which is the one that instruments it. */
#pragma once

#include "cli/instrument/build_command.h"

const char *host_compiler_of_nvcc(const struct build_command *command);

/* Makes nvcc pass the words from `first` on, which are meant for that compiler, to it or to the linker. */
void rephrase_for_nvcc(char ***words, size_t first);
