/* The symbols and debug information that were split off from a binary. */
#pragma once

#include <libelf.h>

/* Keeps no descriptor open. NULL if the file cannot be read, and then errno says why. */
Elf *open_elf_file(const char *path);

/* Looks where debuggers do: by build id in /usr/lib/debug, and for the file that .gnu_debuglink names. NULL if there is
 * none of the same build. */
Elf *open_debug_file(Elf *binary, const char *path);
